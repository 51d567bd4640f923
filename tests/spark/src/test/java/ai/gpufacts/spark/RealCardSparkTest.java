package ai.gpufacts.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.Cuda;
import ai.gpufacts.demo.Http;
import ai.gpufacts.demo.LocalCluster;
import ai.gpufacts.demo.PascalJob;
import ai.gpufacts.support.Command;
import ai.gpufacts.support.Compilers;
import ai.gpufacts.support.Daemon;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.RawCuda;
import ai.gpufacts.support.ReleaseCheck;
import com.google.gson.JsonObject;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.VoidFunction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Both plugins on a real GPU. */
@ReleaseCheck
class RealCardSparkTest {
  @BeforeEach
  void needsACard() {
    Needs.realGpu();
  }

  @Test
  void theDemoJobRuns() throws Exception {
    Outcome job =
        LocalCluster.machine("")
            .java("-cp", Places.classPath(), PascalJob.class.getName(), 1)
            .run();
    System.out.print(job.out);
    assertThat(job.succeeded().out).contains("500500", "1 executor: 1 x ").doesNotContain("simul");
  }

  @Test
  void theExecutorHoldsNoContext() throws Exception {
    Outcome driver =
        LocalCluster.machine("")
            .run(
                () -> {
                  SparkConf conf =
                      LocalCluster.conf(1)
                          .set(Settings.DISCOVERY_HEALTHY, "true")
                          .set(Settings.HEALTH_SECONDS, "1");
                  try (JavaSparkContext spark = new JavaSparkContext(conf)) {
                    System.out.println(LocalCluster.onEach(spark, 1, RealCardSparkTest::task));
                  }
                });
    System.out.print(driver.out);
    assertThat(driver.err).doesNotContain("WARN Gpu");
  }

  /** The event log is left in build/real-card-logs, as a source for tests/event-logs. */
  @Test
  void anIdleStageABusyOneAndOneThatRunsOutOfMemoryAreEachShownAsSuch() throws Exception {
    String load = Compilers.program("tests/gpu/src/test/cuda/load.cu").toString();
    String logs =
        Files.createDirectories(Places.checkout("tests/spark/build/real-card-logs"))
            .toUri()
            .toString();
    Outcome driver = LocalCluster.machine("").run(() -> runThreeStages(load, logs));
    System.out.println(driver.out);
    List<JsonObject> stages = driver.objects("stages");
    assertThat(stages.get(0).get("busyPercent").getAsDouble()).isLessThan(5);
    assertThat(stages.get(1).get("busyPercent").getAsDouble()).isGreaterThan(85);
    assertThat(stages.get(1).get("peakMemoryBytes").getAsLong())
        .as("the busy stage's 4 GiB, without what the next process takes just after it")
        .isBetween(4L << 30, 8L << 30);
    assertThat(stages.get(2).get("failures").toString())
        .contains("out of memory", "freeMemoryBytes");
  }

  private static void runThreeStages(String load, String logs) throws Exception {
    SparkConf conf =
        LocalCluster.conf(1)
            .set("spark.ui.enabled", "true")
            .set("spark.ui.port", "0")
            .set("spark.eventLog.enabled", "true")
            .set("spark.eventLog.dir", logs);
    try (JavaSparkContext spark = new JavaSparkContext(conf)) {
      Fleet.await(1, Duration.ofMinutes(1));
      stage(spark, "idle", row -> Thread.sleep(15_000));
      stage(spark, "busy", row -> new Command(load, 100, 20, 4096).run().succeeded());
      try (Daemon other = new Command(load, 0, 60, 40_000).startUntil("holding")) {
        assertThatThrownBy(() -> stage(spark, "allocate", row -> allocateUntilItFails()))
            .as(other.log())
            .hasMessageContaining("out of memory");
        String address = spark.sc().uiWebUrl().get() + "/gpus/usage/";
        // The snapshot and the busy stage's last sum reach the record within half a minute.
        Thread.sleep(30_000);
        System.out.println(Http.get(address).text());
      }
    }
  }

  private static void stage(JavaSparkContext spark, String name, VoidFunction<Integer> task) {
    spark.setCallSite(name);
    spark.parallelize(Collections.singletonList(0), 1).foreach(task);
  }

  private static void allocateUntilItFails() throws InterruptedException {
    RawCuda.setDevice(Cuda.getDevice());
    int status;
    do {
      Thread.sleep(100);
      status = RawCuda.call("cuMemAlloc_v2", new long[1], 1L << 31);
    } while (status == 0);
    throw new IllegalStateException(status == 2 ? "CUDA is out of memory" : "CUDA error " + status);
  }

  private static String task() throws InterruptedException {
    PascalJob.ROW_BY_ROW.applies();
    // This gives the background check time to run.
    Thread.sleep(3000);
    int ordinal = Cuda.getDevice();
    assertThat(RawCuda.threadHasContext()).isFalse();
    assertThat(RawCuda.hasPrimaryContext(ordinal)).isFalse();
    long free = Cuda.memGetInfo().free;
    String used = Cuda.getCurrentDevice().status().usedMemoryBytes().getAsLong() + " bytes in use";
    // The same probes do see a context.
    RawCuda.setDevice(ordinal);
    assertThat(RawCuda.hasPrimaryContext(ordinal)).isTrue();
    assertThat(Cuda.memGetInfo().free).isLessThan(free - (50 << 20));
    return used;
  }
}
