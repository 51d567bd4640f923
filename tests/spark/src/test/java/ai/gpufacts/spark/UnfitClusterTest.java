package ai.gpufacts.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import ai.gpufacts.ComputeCapability;
import ai.gpufacts.Cuda;
import ai.gpufacts.Finding;
import ai.gpufacts.demo.LocalCluster;
import ai.gpufacts.demo.PascalJob;
import ai.gpufacts.support.GpuFiles;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.StandIn;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function0;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Executors and workers that cannot do what the application asks. */
@ReleaseCheck
class UnfitClusterTest {
  /** Returns why a job fails whose only task asks the question. */
  private static String failureOf(JavaSparkContext spark, Function0<?> question) {
    return catchThrowable(
            () -> spark.parallelize(Arrays.asList(0), 1).foreach(row -> question.call()))
        .getMessage();
  }

  private static String awaitRefusal() throws InterruptedException {
    String message = "";
    while (!message.contains("unfit")) {
      message = catchThrowable(() -> Fleet.await(2, Duration.ofMillis(200))).getMessage();
    }
    return message;
  }

  @ParameterizedTest
  @ValueSource(strings = {"gpu 6.0", "gpu 9.0"})
  void anAddressThatFitsNoGpuIsReportedAndFailsEveryQuestion(String firstCard) throws Exception {
    Outcome driver =
        LocalCluster.machine("")
            .searchFirst(new StandIn(firstCard, "gpu 9.0", "figure uncorrected 2").folder)
            .run(
                () -> {
                  try (JavaSparkContext spark =
                      new JavaSparkContext(Workers.withAddresses("", "7"))) {
                    for (Function0<?> question :
                        Arrays.<Function0<?>>asList(
                            Cuda::getComputeCapabilityMajor,
                            Cuda::findComputeCapability,
                            Cuda::getDevice,
                            TaskGpus::list,
                            AnotherCopy::major)) {
                      assertThat(failureOf(spark, question))
                          .contains(
                              "IllegalStateException",
                              "address \"7\"",
                              "0 = GPU-51a70",
                              "GPU-51a70000",
                              "GPU-51a70100",
                              "CUDA_VISIBLE_DEVICES is unset");
                    }
                    // The second card has a fault, but that is not why there is no GPU.
                    Fleet fleet = Fleet.current();
                    assertThat(fleet.executors().get(0).findings().get(0))
                        .extracting(Finding::code, Finding::severity)
                        .containsExactly(Finding.GPU_MEMORY_FAULT, Finding.Severity.WARNING);
                    assertThat(fleet.toString()).contains("1 with no usable GPU (see its warning)");
                  }
                });
    assertThat(driver.err).containsPattern("WARN .*Executor 0 on .*address \"7\"");
  }

  @Test
  void anExecutorWithNoDriverSaysSoToTheFleetAndToItsTasks() throws Exception {
    LocalCluster.machine("")
        .run(
            () -> {
              try (JavaSparkContext spark =
                  new JavaSparkContext(Workers.withAddresses("sm_90,no-driver", "0"))) {
                Fleet fleet = Fleet.await(1, Duration.ofMinutes(3));
                assertThat(fleet).hasToString("1 executor: 1 with no usable GPU (NO_DRIVER).");
                assertThat(fleet.lowestCapability()).isEmpty();
                assertThat(fleet.sharedFeatures()).isEmpty();
                assertThat(failureOf(spark, Cuda::findComputeCapability))
                    .contains("address \"0\"", "no NVIDIA driver", "[simulated]");
              }
            });
  }

  @Test
  void aDriverThatHangsFailsTasksAndDoesNotHoldThem() throws Exception {
    LocalCluster.machine("")
        .searchFirst(new StandIn("gpu 9.0", "hang cuInit").folder)
        .run(
            () -> {
              SparkConf conf = Workers.withAddresses("", "0").set("spark.task.maxFailures", "1");
              conf.set(
                  "spark.executor.extraJavaOptions",
                  LocalCluster.executorsOn("") + " -Dgpufacts.timeoutSeconds=2");
              try (JavaSparkContext spark = new JavaSparkContext(conf)) {
                assertThat(failureOf(spark, Cuda::getComputeCapabilityMajor))
                    .contains("does not answer", "cuInit");
              }
            });
  }

  @Test
  void aWorkerWithNoDriverFailsDiscoveryWithTheDiagnosis() throws Exception {
    Outcome job =
        LocalCluster.machine("sm_90,no-driver")
            .java(
                "-XX:TieredStopAtLevel=1", "-cp", Places.classPath(), PascalJob.class.getName(), 1)
            .run();
    assertThat(job.exited(1).err)
        .contains("Too few GPUs: 1 needed, 0 found.", "error NO_DRIVER", "Remedy: Install");
  }

  @Test
  void anExecutorBelowTheMinimumStopsAndTheOtherWorks() throws Exception {
    Outcome driver =
        LocalCluster.machine("sm_60,sm_90")
            .run(
                () -> {
                  Path ptx =
                      Files.write(
                          Places.newFolder().resolve("the kernels.fatbin"), GpuFiles.ptx(60, 7, 0));
                  SparkConf conf =
                      LocalCluster.conf(2)
                          .set(Settings.MINIMUM, "sm_70")
                          .set(Settings.CHECK, ptx.toString());
                  try (JavaSparkContext spark = new JavaSparkContext(conf)) {
                    assertThat(awaitRefusal())
                        .contains("minComputeCapability is 7.0", "sm_60", "newer cards");
                    assertThat(
                            LocalCluster.onEach(spark, 1, Cuda::getComputeCapabilityMajor).values())
                        .containsExactly(9);
                    assertThat(Fleet.current().lowestCapability())
                        .contains(ComputeCapability.of(9, 0));
                  }
                });
    assertThat(driver.err)
        .containsOnlyOnce("stops. This executor is unfit.")
        .containsPattern("WARN .*fatbin on GPU sm_90 \\(simulated\\): .*: jit: ");
  }

  @Test
  void anExecutorThatCannotRunTheApplicationsJarStops() throws Exception {
    LocalCluster.machine("sm_90")
        .run(
            () -> {
              byte[] jar =
                  GpuFiles.jar(Collections.singletonMap("kernels.fatbin", GpuFiles.cubin(80)));
              Path file = Files.write(Places.newFolder().resolve("kernels.jar"), jar);
              SparkConf conf =
                  LocalCluster.conf(1)
                      .set("spark.jars", file.toString())
                      .set(Settings.CHECK, " kernels.jar ,");
              try (JavaSparkContext spark = new JavaSparkContext(conf)) {
                assertThat(awaitRefusal())
                    .contains("kernels.jar on GPU sm_90 (simulated): ", ": fails: ", "-gencode");
                assertThat(Fleet.current().executors()).as(spark.appName()).isEmpty();
              }
            });
  }
}
