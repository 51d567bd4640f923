package ai.gpufacts.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.Cuda;
import ai.gpufacts.CudaDevice;
import ai.gpufacts.demo.LocalCluster;
import ai.gpufacts.demo.PascalJob;
import ai.gpufacts.support.FirstRelease;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.ShadedCopy;
import ai.gpufacts.support.Shading;
import ai.gpufacts.support.StandIn;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskFailedReason;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.SparkPlugin;
import org.junit.jupiter.api.Test;

/** One executor with several GPUs, whose pooled threads run tasks on each in turn. */
@ReleaseCheck
class SharedExecutorTest {
  /** In the executor, the first task to use this pool starts its thread. */
  private static final ExecutorService POOL = Executors.newSingleThreadExecutor();

  /** Listed after gpufacts, it sees a thread as a task leaves it. */
  public static final class Witness implements SparkPlugin, ExecutorPlugin {
    static final Set<Integer> DEVICES = ConcurrentHashMap.newKeySet();

    @Override
    public DriverPlugin driverPlugin() {
      return null;
    }

    @Override
    public ExecutorPlugin executorPlugin() {
      return this;
    }

    @Override
    public void onTaskSucceeded() {
      DEVICES.add(Cuda.getDevice());
    }

    @Override
    public void onTaskFailed(TaskFailedReason reason) {
      DEVICES.add(Cuda.getDevice());
    }
  }

  @Test
  void eachTaskHasItsOwnGpusAndLeavesNoneBehind() throws Exception {
    String shaded = Shading.relocate(Places.jar()).toString();
    // Without the history, AssignmentTest skips and says so, and this test does the rest.
    Optional<Path> first = FirstRelease.jar();
    String old = first.isPresent() ? Shading.relocate(first.get()).toString() : shaded;
    LocalCluster.machine("")
        .searchFirst(new StandIn("gpu 6.0", "gpu 7.0", "gpu 8.0", "gpu 9.0").folder)
        .withoutKernelFiles()
        .run(() -> runPairs(shaded, old));
  }

  /** Runs in a task, and returns its card's major number. */
  private static int askInEveryWay(String shaded, String old) throws Exception {
    int major = 9 - Integer.parseInt(Workers.address().split(",")[0]);
    ShadedCopy copy = ShadedCopy.of(shaded);
    List<Callable<Object>> questions =
        Arrays.asList(Cuda::getComputeCapabilityMajor, () -> copy.ask("getComputeCapabilityMajor"));
    for (Callable<Object> question : questions) {
      assertThat(copy.asContext(question)).isEqualTo(major);
      assertThat(question.call()).isEqualTo(major);
      assertIsRefusedInThePool(question);
    }
    assertIsRefusedInThePool(PascalJob.ROW_BY_ROW::applies);
    assertThat(POOL.submit(Cuda::getDevice).get())
        .isEqualTo(POOL.submit(() -> copy.ask("getDevice")).get());
    assertThat(ShadedCopy.of(old).ask("getComputeCapabilityMajor")).isEqualTo(major);
    return major;
  }

  private static void assertIsRefusedInThePool(Callable<?> question) {
    assertThatThrownBy(POOL.submit(question)::get)
        .cause()
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("Ask on the task's own thread");
  }

  private static void runPairs(String shaded, String old) throws Exception {
    SparkConf conf =
        LocalCluster.conf(4)
            .set("spark.plugins", GpuFactsPlugin.class.getName() + "," + Witness.class.getName())
            .set("spark.executor.cores", "4")
            .set("spark.task.cpus", "2")
            .set("spark.executor.resource.gpu.amount", "4")
            .set("spark.task.resource.gpu.amount", "2");
    try (JavaSparkContext spark = new JavaSparkContext(conf)) {
      int executorsGpu =
          Fleet.await(1, Duration.ofMinutes(3)).executors().get(0).gpus().get(0).ordinal();
      // These are the executor's first questions, so no earlier one has found the task for them.
      JavaRDD<Integer> rows = spark.parallelize(Collections.nCopies(8, 0), 8);
      assertThat(new HashSet<>(rows.map(row -> askInEveryWay(shaded, old)).collect()))
          .hasSizeGreaterThan(1);

      List<Integer> majors =
          spark
              .parallelize(Collections.nCopies(40, 0), 40)
              .map(
                  row -> {
                    if (TaskContext.getPartitionId() % 5 == 0
                        && TaskContext.get().attemptNumber() == 0) {
                      throw new IllegalStateException("a failure on purpose");
                    }
                    List<CudaDevice> own = TaskGpus.list();
                    assertThat(own.get(0).ordinal() + "," + own.get(1).ordinal())
                        .isEqualTo(Workers.address());
                    assertThat(Cuda.getCurrentDevice()).isEqualTo(own.get(0));
                    assertThat(Cuda.getComputeCapabilityMajor())
                        .isEqualTo(9 - own.get(0).ordinal());
                    return Cuda.getComputeCapabilityMajor();
                  })
              .collect();
      assertThat(new HashSet<>(majors)).hasSizeGreaterThan(1);
      assertThat(LocalCluster.onEach(spark, 1, () -> new HashSet<>(Witness.DEVICES)).get("0"))
          .containsExactly(executorsGpu);
      assertThat(TaskGpus.list()).isEmpty();

      // Spark runs what feeds a pipe on a thread of its own.
      List<String> piped =
          rows.map(
                  row ->
                      Workers.address().charAt(0)
                          + ""
                          + Cuda.getDevice()
                          + (9 - AnotherCopy.major()))
              .pipe("cat")
              .collect();
      assertThat(piped).allMatch(line -> line.matches("(\\d)\\1\\1"));
      assertThat(new HashSet<>(piped)).hasSizeGreaterThan(1);
    }
  }
}
