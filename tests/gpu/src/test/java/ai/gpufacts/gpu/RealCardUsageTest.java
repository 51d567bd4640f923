package ai.gpufacts.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import ai.gpufacts.Cuda;
import ai.gpufacts.GpuProcesses;
import ai.gpufacts.Usage;
import ai.gpufacts.UsageMeter;
import ai.gpufacts.support.Command;
import ai.gpufacts.support.Compilers;
import ai.gpufacts.support.Daemon;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.RawCuda;
import com.sun.jna.ptr.PointerByReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The meter beside programs whose load is known. The card must have no other work. */
class RealCardUsageTest {
  private static final int SECONDS = 30;
  private static final long MEBIBYTES = 3000;

  private static String load() throws Exception {
    return Compilers.program("tests/gpu/src/test/cuda/load.cu").toString();
  }

  private static double countedJoules() {
    PointerByReference card = new PointerByReference();
    long[] millijoules = new long[1];
    RawCuda.require("nvmlInit_v2");
    RawCuda.require("nvmlDeviceGetHandleByUUID", Cuda.getCurrentDevice().uuid(), card);
    RawCuda.require("nvmlDeviceGetTotalEnergyConsumption", card.getValue(), millijoules);
    return millijoules[0] / 1e3;
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 30, 100})
  void theMeterGivesTheLoadAndTheEnergy(int percent) throws Exception {
    Machine machine = Machine.realCard();
    try (Daemon work = new Command(load(), percent, 2 * SECONDS, MEBIBYTES).startUntil("holding")) {
      long pid = Long.parseLong(work.await("as (\\d+)\\."));
      System.out.print(machine.run(() -> measure(percent, pid)).out);
    }
  }

  private static void measure(int percent, long pid) throws InterruptedException {
    double before = countedJoules();
    try (UsageMeter meter = UsageMeter.start()) {
      Thread.sleep(SECONDS * 1000);
      Usage usage = meter.read();
      double joules = countedJoules() - before;
      GpuProcesses holders = Cuda.getCurrentDevice().processes();
      Usage.Gpu gpu = usage.gpus().get(0);
      System.out.printf(
          "%s%nThe counter gave %.0f J. The load is process %d. %s%n", usage, joules, pid, holders);
      assertThat(gpu.busyPercent().getAsDouble()).isCloseTo(percent, within(5.0));
      assertThat(gpu.energyJoules().getAsDouble()).isCloseTo(joules, withinPercentage(5));
      assertThat(gpu.peakMemoryBytes().getAsLong()).isGreaterThan(MEBIBYTES << 20);
      assertThat(holders)
          .anySatisfy(
              holder -> {
                assertThat(holder.pid()).isEqualTo(pid);
                assertThat(holder.name().get()).endsWith("program");
                assertThat(holder.memoryBytes().getAsLong()).isGreaterThan(MEBIBYTES << 20);
              });
    }
    assertThat(RawCuda.hasPrimaryContext(0)).isFalse();
  }

  @Test
  void theCommandMetersAProgramAndPassesOnItsStatus() throws Exception {
    Outcome metered =
        Machine.realCard().binary("usage", "--", load(), 50, 6, MEBIBYTES).succeeded();
    System.out.print(metered.err);
    assertThat(metered.out).startsWith("holding");
    assertThat(metered.err).contains("program");
  }
}
