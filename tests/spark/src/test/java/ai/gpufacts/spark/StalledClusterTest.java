package ai.gpufacts.spark;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.Cuda;
import ai.gpufacts.demo.LocalCluster;
import ai.gpufacts.support.DeadMount;
import ai.gpufacts.support.GpuFiles;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.Scenario;
import ai.gpufacts.support.StandIn;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.commons.io.output.TeeOutputStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function0;
import org.junit.jupiter.api.Test;

/** A healthy GPU does its work, whatever else on its host hangs. */
@ReleaseCheck
class StalledClusterTest {
  /** In the driver's JVM, a copy of its log so far. No public method gives the warnings. */
  private static final ByteArrayOutputStream DRIVERS_LOG = new ByteArrayOutputStream();

  private static Machine with(String... driver) throws Exception {
    return LocalCluster.machine("").searchFirst(new StandIn(driver).folder);
  }

  private static SparkConf timingOutAfter(int seconds) {
    String options = LocalCluster.executorsOn("") + " -Dgpufacts.timeoutSeconds=" + seconds;
    return LocalCluster.conf(1).set("spark.executor.extraJavaOptions", options);
  }

  /** With a deadline of a day, a job that waited for the hang would not end. */
  private static Outcome jobFinishes(Machine machine, Scenario afterwards) throws Exception {
    return machine
        .jvmOption("-Dgpufacts.timeoutSeconds=86400")
        .run(
            () -> {
              System.setErr(new PrintStream(new TeeOutputStream(System.err, DRIVERS_LOG), true));
              SparkConf conf = timingOutAfter(86400).set(Settings.HEALTH_SECONDS, "1");
              try (JavaSparkContext spark = new JavaSparkContext(conf)) {
                assertThat(LocalCluster.onEach(spark, 1, Cuda::getComputeCapabilityMajor).values())
                    .containsExactly(9);
                assertThat(executor().gpus()).hasSize(1);
                afterwards.run();
              }
            });
  }

  private static ExecutorFacts executor() throws Exception {
    return Fleet.await(1, Duration.ofMinutes(3)).executors().get(0);
  }

  private static String findings() throws Exception {
    return executor().findings().toString();
  }

  /** The time is less than the default pause between health checks, so the setting must count. */
  private static void awaitThat(Callable<Boolean> condition) throws Exception {
    for (int tries = 0; !condition.call(); tries++) {
      assertThat(tries).as("still waiting, with %s", findings()).isLessThan(500);
      Thread.sleep(100);
    }
  }

  @Test
  void aJobFinishesWithAHungNvmlAndTheDriverIsWarnedOnce() throws Exception {
    String warning = "NVML does not give the health";
    Outcome driver =
        jobFinishes(
            with("hang nvmlInit_v2", "gpu 9.0"),
            () -> {
              awaitThat(() -> DRIVERS_LOG.toString().contains(warning));
              assertThat(findings()).contains("nvmlInit_v2");
            });
    assertThat(driver.err).containsOnlyOnce(warning);
  }

  @Test
  void aJobFinishesWithAHungTemperatureRead() throws Exception {
    jobFinishes(with("hang nvmlDeviceGetTemperature", "gpu 9.0"), () -> {});
  }

  @Test
  void aJobFinishesWithADeadMountAndTheFleetStillLearnsOfALateNvml() throws Exception {
    Machine machine =
        with("delay nvmlInit_v2 3500", "gpu 9.0").env("PYTHONPATH", "/dead-mount/lib");
    jobFinishes(
        DeadMount.on(machine, "/dead-mount"),
        () -> {
          awaitThat(() -> !findings().contains("nvmlInit_v2"));
          assertThat(findings()).contains("reading /dead-mount");
        });
  }

  @Test
  void theFleetLearnsOfADriverAndAnNvmlThatStartLate() throws Exception {
    String unfit =
        Files.write(Places.newFolder().resolve("ampere.fatbin"), GpuFiles.cubin(80)).toString();
    Outcome driver =
        with("delay cuInit 3000", "delay nvmlInit_v2 5000", "gpu 9.0")
            .run(
                () -> {
                  SparkConf conf = Gauges.sentToJmx(timingOutAfter(1)).set(Settings.CHECK, unfit);
                  try (JavaSparkContext spark = new JavaSparkContext(conf)) {
                    awaitThat(() -> !findings().contains("TIMED_OUT"));
                    assertThat(executor().gpus()).hasSize(1);
                    Function0<List<Object>> answers =
                        () ->
                            Arrays.asList(
                                Cuda.getComputeCapabilityMajor(),
                                Gauges.read("usableGpus"),
                                Gauges.read("gpu.0.freeMemoryBytes")
                                    .equals(Cuda.memGetInfo().free));
                    assertThat(LocalCluster.onEach(spark, 1, answers).values())
                        .containsExactly(Arrays.asList(9, 1, true));
                  }
                });
    assertThat(driver.err)
        .containsPattern("WARN .*Executor 0 on .*ampere.fatbin on .*: fails: ")
        .doesNotContain("stops.");
  }
}
