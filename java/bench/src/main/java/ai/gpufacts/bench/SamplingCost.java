package ai.gpufacts.bench;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.UsageMeter;
import ai.gpufacts.support.Machine;
import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/** The processor time of a JVM that sleeps with a meter open, less that of the same without. */
final class SamplingCost {
  private static final long MILLIS = 15_000;

  private SamplingCost() {}

  static void run(Report report) throws Exception {
    String[] percents = Machine.realCard().run(SamplingCost::sleepBothWays).out.trim().split("\n");
    double with = Double.parseDouble(percents[0]);
    double without = Double.parseDouble(percents[1]);
    report.figure("a sleeping JVM", without, "% of one core");
    report.atMost("what an open meter adds", with - without, "% of one core", 0.5);
  }

  private static void sleepBothWays() throws InterruptedException {
    try (UsageMeter meter = UsageMeter.start()) {
      System.out.println(percentWhileAsleep());
      assertThat(meter.read().gpus().get(0).busyPercent()).isPresent();
    }
    System.out.println(percentWhileAsleep());
  }

  private static double percentWhileAsleep() throws InterruptedException {
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    // The JVM's compiler threads are still at work just after its start.
    Thread.sleep(1000);
    long before = system.getProcessCpuTime();
    Thread.sleep(MILLIS);
    return (system.getProcessCpuTime() - before) / 1e4 / MILLIS;
  }
}
