package ai.gpufacts.bench;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.CudaDevice;
import ai.gpufacts.DeviceStatus;
import ai.gpufacts.support.Command;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Places;
import java.util.ArrayList;
import java.util.List;

/**
 * A status read from Java, against running nvidia-smi for the same fields. Most reads reuse the MIG
 * mode, so one that asks for it is timed apart.
 */
final class StatusRead {
  private static final String FIELDS =
      "memory.used,memory.free,utilization.gpu,utilization.memory,temperature.gpu,power.draw,"
          + "enforced.power.limit,clocks.sm,clocks.mem,clocks_throttle_reasons.active,"
          + "ecc.errors.corrected.volatile.total,ecc.errors.uncorrected.volatile.total,"
          + "mig.mode.current";

  private StatusRead() {}

  static void run(Report report) throws Exception {
    boolean real = Needs.hasRealGpu();
    Machine machine = real ? Machine.realCard() : Machine.simulated("gpu 9.0");
    Command probe = machine.java("-cp", Places.classPath(), StatusRead.class.getName());
    String[] printed = probe.run().succeeded().out.trim().split(" ");
    double inLoop = Double.parseDouble(printed[0]);
    double polled = Double.parseDouble(printed[1]);
    report.note(real ? "on the real driver:" : "on the stand-in, so without NVML's own cost:");
    report.figure("a read in a loop", inLoop, "ms");
    report.figure("a read once a second", polled, "ms");
    Needs.realGpu();

    Command query = new Command("nvidia-smi", "--id=0", "--query-gpu=" + FIELDS, "--format=csv");
    double baseline = Timing.inTurns(11, Timing.ofCommand(query))[0];
    report.figure("nvidia-smi --query-gpu, for the same fields", baseline, "ms");
    report.atLeast("nvidia-smi / a read in a loop", baseline / inLoop, "times", 100);
    report.figure("nvidia-smi / a read once a second", baseline / polled, "times");

    double asking = Double.parseDouble(printed[2]);
    report.figure("one read after a minute, which asks for the MIG mode", asking, "ms");
    report.figure("nvidia-smi / that read", baseline / asking, "times");
  }

  /**
   * The probe: prints the median milliseconds of a read, in a loop and then at a poller's pace. On
   * a real card it adds one read's, after the reused MIG mode has expired.
   */
  public static void main(String[] arguments) throws InterruptedException {
    CudaDevice gpu = CudaDevice.of(0);
    System.out.print(median(gpu, 3000, 0) + " " + median(gpu, 7, 1000));
    if (Needs.hasRealGpu()) {
      System.out.print(" " + median(gpu, 1, 61_000));
    }
  }

  private static double median(CudaDevice gpu, int reads, long pause) throws InterruptedException {
    List<Double> millis = new ArrayList<>();
    for (int read = 0; read < reads; read++) {
      Thread.sleep(pause);
      long start = System.nanoTime();
      DeviceStatus status = gpu.status();
      millis.add((System.nanoTime() - start) / 1e6);
      assertThat(status.temperatureCelsius()).isPresent();
    }
    return Timing.median(millis);
  }
}
