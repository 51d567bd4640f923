package ai.gpufacts.spark;

import static ai.gpufacts.demo.LocalCluster.onEach;
import static ai.gpufacts.demo.PascalJob.ROW_BY_ROW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.ComputeCapability;
import ai.gpufacts.Cuda;
import ai.gpufacts.CudaVersion;
import ai.gpufacts.DriverRelease;
import ai.gpufacts.Feature;
import ai.gpufacts.Finding;
import ai.gpufacts.demo.LocalCluster;
import ai.gpufacts.demo.PascalJob;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.Values;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.Test;

/** One worker with a Pascal and a Hopper. CUDA puts the Hopper first, and nvidia-smi the Pascal. */
class MixedClusterTest {
  private static final String CARDS = "sm_60,sm_90";
  private static final String PASCAL_UUID = "GPU-51a70000-5151-5151-5151-515151515151";
  private static final String HOPPER_UUID = "GPU-51a70100-5151-5151-5151-515151515151";

  private static String executorWith(int major) {
    return Fleet.current().executors().stream()
        .filter(executor -> executor.gpus().get(0).computeCapability().major() == major)
        .findFirst()
        .get()
        .id();
  }

  private static int majorOnAnotherThread() throws Exception {
    return CompletableFuture.supplyAsync(
            Cuda::getComputeCapabilityMajor, work -> new Thread(work).start())
        .get();
  }

  private static Object freeMemoryMetric() throws Exception {
    return Gauges.read("gpu." + Cuda.getDevice() + ".freeMemoryBytes");
  }

  @Test
  void theDemoTakesBothBranchesToOneResult() throws Exception {
    Outcome job =
        LocalCluster.machine(CARDS)
            .java(
                "-XX:TieredStopAtLevel=1", "-cp", Places.classPath(), PascalJob.class.getName(), 2)
            .run();
    Matcher pascal =
        Pattern.compile("(\\d) +GPU sm_60 \\(simulated\\) +6.0 +workaround +500500")
            .matcher(job.succeeded().out);
    assertThat(pascal.find()).as(job.out).isTrue();
    assertThat(job.out)
        .containsPattern("GPU sm_90 \\(simulated\\) +9.0 +fast +500500")
        .contains("applied on executors [" + pascal.group(1) + "]");
    assertThat(job.err)
        .contains(
            "WARN GpuFactsPlugin: 2 executors: 1 x GPU sm_60 (simulated) [6.0], 1 x GPU sm_90"
                + " (simulated) [9.0]; driver 580.178.04. The cards are mixed.")
        .as("the addresses are from the plugin's own discovery, so their order is right")
        .doesNotContain("differs from nvidia-smi's");
  }

  @Test
  @ReleaseCheck
  void everyThreadAndCopyKnowsTheExecutorsGpuAndTheFleetFollowsALoss() throws Exception {
    Outcome driver = LocalCluster.machine(CARDS).run(MixedClusterTest::askAndLoseAnExecutor);
    assertThat(driver.err).containsOnlyOnce("row-by-row was asked on the driver");
  }

  private static void askAndLoseAnExecutor() throws Exception {
    SparkConf conf = Gauges.sentToJmx(LocalCluster.conf(2));
    try (JavaSparkContext spark = new JavaSparkContext(conf)) {
      Fleet fleet = Fleet.await(2, Duration.ofMinutes(3));
      assertThat(fleet.lowestCapability()).contains(ComputeCapability.of(6, 0));
      assertThat(fleet.sharedFeatures()).contains(Feature.FP16).doesNotContain(Feature.BF16);
      assertThat(fleet.executors())
          .allSatisfy(
              executor -> {
                assertThat(executor.host()).isEqualTo("127.0.0.1");
                assertThat(executor.driverRelease()).contains(DriverRelease.parse("580.178.04"));
                assertThat(executor.driverLevel()).contains(CudaVersion.parse("13.0"));
                assertThat(executor.findings())
                    .extracting(Finding::code)
                    .containsExactly("MIXED_GPUS");
              });
      assertThat(Values.afterTravel(fleet)).isEqualTo(fleet);

      Workaround captured = ROW_BY_ROW;
      assertThat(captured.applies()).as("on the driver, whose GPU 0 is the Hopper").isFalse();
      Map<String, List<Object>> answers =
          onEach(
              spark,
              2,
              () ->
                  Arrays.asList(
                      Cuda.getComputeCapabilityMajor(),
                      majorOnAnotherThread(),
                      AnotherCopy.major(),
                      captured.applies(),
                      freeMemoryMetric().equals(Cuda.memGetInfo().free)));
      String pascal = executorWith(6);
      assertThat(answers.get(pascal)).containsExactly(6, 6, 6, true, true);
      assertThat(answers.get(executorWith(9))).containsExactly(9, 9, 9, false, true);

      onEach(
          spark,
          2,
          () -> {
            if (SparkEnv.get().executorId().equals(pascal)) {
              Runtime.getRuntime().halt(1);
            }
            return captured.applies();
          });
      while (Fleet.current().executors().stream().anyMatch(each -> each.id().equals(pascal))) {
        Thread.sleep(50);
      }
      assertThat(Fleet.current().executors()).hasSize(2);
      assertThat(Fleet.current().appliedOn(captured.name()))
          .containsExactly(pascal, executorWith(6));
    }
    assertThatThrownBy(Fleet::current).hasMessageContaining("spark.plugins");
  }

  @Test
  @ReleaseCheck
  void uuidAddressesAndOverridesWorkFromADriverWithNoGpu() throws Exception {
    Outcome driver =
        LocalCluster.machine("no-driver")
            .run(
                () -> {
                  SparkConf conf =
                      Workers.withAddresses(CARDS, PASCAL_UUID, HOPPER_UUID)
                          .set("spark.gpufacts.workaround.row-by-row", "off")
                          .set("spark.gpufacts.workaround.never", " ON ");
                  Workaround never = Workaround.of("never", "a test", (gpu, release) -> false);
                  try (JavaSparkContext spark = new JavaSparkContext(conf)) {
                    Map<String, String> answers =
                        onEach(
                            spark,
                            2,
                            () ->
                                Workers.address()
                                    + " "
                                    + Cuda.getComputeCapability()
                                    + " "
                                    + ROW_BY_ROW.applies()
                                    + " "
                                    + never.applies());
                    assertThat(answers.values())
                        .containsExactlyInAnyOrder(
                            PASCAL_UUID + " 6.0 false true", HOPPER_UUID + " 9.0 false true");
                    assertThat(Fleet.current().appliedOn("row-by-row")).isEmpty();
                    assertThat(Fleet.current().appliedOn("never")).isEqualTo(answers.keySet());
                  }
                });
    assertThat(driver.err).doesNotContain("ERROR Gpu", "NO_DRIVER", "nvidia-smi", "no task asked");
  }
}
