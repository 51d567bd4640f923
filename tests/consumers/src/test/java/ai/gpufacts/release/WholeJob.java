package ai.gpufacts.release;

import ai.gpufacts.Cuda;
import ai.gpufacts.Devices;
import ai.gpufacts.UnavailableApi;

/** Asks the questions that log, start child processes and read files. */
public final class WholeJob {
  private WholeJob() {}

  public static void main(String[] arguments) {
    System.out.println(Cuda.diagnose());
    System.out.println("capability: " + Cuda.getComputeCapability());
    Devices devices = Devices.list();
    System.out.println("first: " + devices.all().get(0));
    for (UnavailableApi api : devices.unavailable()) {
      System.out.println(api.api() + ": " + api.cause());
    }
  }
}
