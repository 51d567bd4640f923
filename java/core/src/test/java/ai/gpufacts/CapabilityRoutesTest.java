package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Race;
import ai.gpufacts.support.RawCuda;
import ai.gpufacts.support.StandIn;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Tests whether the capability comes from NVML or from libcuda, by the stand-in's record of calls.
 */
class CapabilityRoutesTest {
  private static void answers(Machine machine, int major, int minor) throws Exception {
    machine.run(
        () -> {
          assertThat(Cuda.getComputeCapabilityMajor()).isEqualTo(major);
          assertThat(Cuda.getComputeCapabilityMinor()).isEqualTo(minor);
          assertThat(Cuda.getComputeCapability()).isEqualTo(ComputeCapability.of(major, minor));
          assertThat(Cuda.findComputeCapability()).contains(ComputeCapability.of(major, minor));
        });
  }

  private static void driverAnswers(StandIn driver, Machine machine) throws Exception {
    answers(machine, 8, 6);
    assertThat(driver.calls()).containsOnlyOnce("cuInit");
  }

  @ParameterizedTest
  @CsvSource({",", "'1,0', PCI_BUS_ID", "GPU-51a70100, FASTEST_FIRST"})
  void alikeCardsAreAnsweredByNvmlAlone(String visible, String order) throws Exception {
    // Pascal has no MIG, so NVML calls the query unsupported.
    StandIn driver = new StandIn("gpu 6.1", "gpu 6.1");
    answers(
        driver.machine().env("CUDA_VISIBLE_DEVICES", visible).env("CUDA_DEVICE_ORDER", order),
        6,
        1);
    assertThat(driver.calls()).containsExactly("nvmlInit_v2");
  }

  @Test
  void repeatedCallsReturnTheSameObjects() throws Exception {
    Machine.simulated("gpu 9.0")
        .run(
            () -> {
              assertThat(Cuda.findComputeCapability()).isSameAs(Cuda.findComputeCapability());
              assertThat(Cuda.getComputeCapability()).isSameAs(Cuda.getComputeCapability());
            });
  }

  @Test
  void initialisedDriverIsAskedAndNvmlIsLeftAlone() throws Exception {
    StandIn driver = new StandIn("gpu 9.0");
    driver
        .machine()
        .run(
            () -> {
              RawCuda.require("cuInit", 0);
              assertThat(Cuda.getComputeCapabilityMajor()).isEqualTo(9);
            });
    assertThat(driver.calls()).containsOnly("cuInit");
  }

  static Stream<Arguments> doubtfulDrivers() throws IOException {
    return Stream.of(
        arguments("no NVML", new StandIn("gpu 8.6").withoutNvml()),
        arguments("NVML does not start", new StandIn("fail nvmlInit_v2 9", "gpu 8.6")),
        arguments(
            "NVML lacks a symbol", new StandIn("gpu 8.6").withoutSymbol("nvmlDeviceGetMigMode")),
        arguments("one GPU is lost", new StandIn("gpu 8.6", "gpu 8.6", "fail nvmlDevice* 15")),
        arguments("the MIG query fails", new StandIn("gpu 8.6", "fail nvmlDeviceGetMigMode 4")),
        arguments("MIG is on", new StandIn("gpu 8.6", "mig 2")),
        arguments("the cards differ", new StandIn("gpu 8.0", "gpu 8.6")),
        arguments("a compat library", new StandIn("release 535.54.03", "gpu 8.6")),
        arguments("an unreadable release", new StandIn("release soon", "gpu 8.6")),
        arguments("Jetson's file name", new StandIn("gpu 8.6").libcudaNamed("libcuda.so.1.1")));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("doubtfulDrivers")
  void doubtAboutTheDriverFallsBack(String doubt, StandIn driver) throws Exception {
    driverAnswers(driver, driver.machine());
  }

  @ParameterizedTest
  @CsvSource({
    "CUDA_VISIBLE_DEVICES, '0,-1'", "CUDA_VISIBLE_DEVICES, '0,1'", "CUDA_VISIBLE_DEVICES, ' 0'",
    "CUDA_VISIBLE_DEVICES, 0a", "CUDA_MPS_PIPE_DIRECTORY, /run/mps", "WSL_DISTRO_NAME, Ubuntu"
  })
  void doubtAboutTheEnvironmentFallsBack(String variable, String value) throws Exception {
    StandIn driver = new StandIn("gpu 8.6");
    driverAnswers(driver, driver.machine().env(variable, value));
  }

  @ParameterizedTest
  @CsvSource({
    "6.1, 9.0, , , 9, 0",
    "9.0, 6.1, , , 9, 0",
    "6.1, 9.0, PCI_BUS_ID, , 6, 1",
    "9.0, 6.1, PCI_BUS_ID, , 9, 0",
    "6.1, 9.0, , 1, 6, 1",
    "9.0, 6.1, , 1, 6, 1",
    "6.1, 9.0, , GPU-51a70000, 6, 1"
  })
  void mixedMachineGoesByCudaOrder(
      String first, String second, String order, String visible, int major, int minor)
      throws Exception {
    Machine machine = Machine.simulated("gpu " + first, "gpu " + second);
    answers(
        machine.env("CUDA_DEVICE_ORDER", order).env("CUDA_VISIBLE_DEVICES", visible), major, minor);
  }

  @Test
  void hardwareIsKnownWhereCudaWouldNotStart() throws Exception {
    Machine.simulated("fail cuInit 802", "gpu 9.0")
        .run(
            () -> {
              assertThat(Cuda.getComputeCapabilityMajor()).isEqualTo(9);
              assertThat(Cuda.isAvailable()).isFalse();
            });
  }

  @Test
  void futureGpuPassesThrough() throws Exception {
    answers(Machine.simulated("gpu 14.12"), 14, 12);
  }

  @ParameterizedTest
  @CsvSource({"gpu 9.0, nvmlInit_v2", "gpu 6.1, nvmlInit_v2 cuInit"})
  void sixtyFourThreadsRaceTheFirstCall(String secondGpu, String calls) throws Exception {
    StandIn driver = new StandIn("gpu 9.0", secondGpu);
    driver
        .machine()
        .run(
            () -> {
              AtomicInteger turn = new AtomicInteger();
              Callable<Integer> ask =
                  () ->
                      turn.getAndIncrement() % 2 == 0
                          ? Cuda.getComputeCapabilityMajor()
                          : Cuda.findComputeCapability().get().major();
              assertThat(Race.run(64, ask)).containsOnly(9);
            });
    assertThat(driver.calls()).containsExactly(calls.split(" "));
  }
}
