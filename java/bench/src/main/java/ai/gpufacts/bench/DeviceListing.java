package ai.gpufacts.bench;

import ai.gpufacts.ComputeApi;
import ai.gpufacts.Devices;
import ai.gpufacts.support.Command;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Places;

/** Listing one API in a new process, against that API's own tool, in turns. */
final class DeviceListing {
  private static final int ROUNDS = 7;

  private DeviceListing() {}

  static void opencl(Report report) throws Exception {
    compare(report, ComputeApi.OPENCL, "clinfo", new Command(Needs.program("clinfo")));
  }

  static void vulkan(Report report) throws Exception {
    Command tool = new Command(Needs.program("vulkaninfo"), "--summary");
    compare(report, ComputeApi.VULKAN, "vulkaninfo --summary", tool);
  }

  private static void compare(Report report, ComputeApi api, String name, Command tool)
      throws Exception {
    Command binary = new Command(Places.built("gpufacts"), "devices", "--api", api);
    Command probe =
        Machine.host().java("-cp", Places.classPath(), DeviceListing.class.getName(), api);
    Timing.Contender firstCall =
        () -> {
          String[] printed = probe.run().succeeded().out.trim().split(" ");
          Needs.that(!printed[0].equals("0"), "a device under " + api);
          return Double.parseDouble(printed[1]);
        };
    double[] times =
        Timing.inTurns(ROUNDS, firstCall, Timing.ofCommand(tool), Timing.ofCommand(binary));
    double inJava = times[0];
    double theirs = times[1];
    double ours = times[2];
    report.figure(name, theirs, "ms");
    report.figure("gpufacts devices --api, the whole process", ours, "ms");
    report.figure("the first Devices.list(api) in a JVM", inJava, "ms");
    report.atMost("the command / " + name, ours / theirs, "times", 1);
    report.atMost("the first call / " + name, inJava / theirs, "times", 1);
  }

  /** The probe: prints the number of devices, and the milliseconds that the first listing took. */
  public static void main(String[] arguments) {
    long start = System.nanoTime();
    int devices = Devices.list(ComputeApi.valueOf(arguments[0])).all().size();
    double millis = (System.nanoTime() - start) / 1e6;
    System.out.println(devices + " " + millis);
  }
}
