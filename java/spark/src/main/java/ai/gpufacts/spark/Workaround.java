package ai.gpufacts.spark;

import ai.gpufacts.Cuda;
import ai.gpufacts.CudaDevice;
import ai.gpufacts.DriverRelease;
import ai.gpufacts.internal.GpuAssigner;
import ai.gpufacts.spark.internal.Addresses;
import java.io.Serializable;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A branch that some GPUs or drivers need, decided anew wherever it is asked.
 *
 * <pre>{@code
 * static final Workaround ROWS_ON_CPU =
 *     Workaround.of(
 *         "rows-on-cpu",
 *         "the row kernel is wrong on Pascal",
 *         (gpu, driver) -> gpu.computeCapability().architecture() == Architecture.PASCAL);
 *
 * rdd.mapPartitions(rows -> ROWS_ON_CPU.applies() ? onCpu(rows) : onGpu(rows));
 * }</pre>
 *
 * <p>{@code spark.gpufacts.workaround.<name>} set to {@code on} or {@code off} overrides the
 * condition, and {@code auto} is the default. Without a Spark context the system property of that
 * name does. A workaround travels in a job without its answer. Two are equal if their names are.
 */
public final class Workaround implements Serializable {
  private static final long serialVersionUID = 1;
  private static final Logger LOG = LoggerFactory.getLogger(Workaround.class);
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]*");
  private static final Set<String> ASKED_ON_DRIVER = ConcurrentHashMap.newKeySet();

  /** Says which GPUs need a workaround. Its first answer for each GPU is kept. */
  @FunctionalInterface
  public interface Condition extends Serializable {
    /**
     * Judges one GPU.
     *
     * @param gpu the current device
     * @param driver the release of its NVIDIA driver
     * @return true if it needs the workaround
     */
    boolean test(CudaDevice gpu, DriverRelease driver);
  }

  /** The name in the override's key. */
  private final String name;

  /** Why it exists. */
  private final String reason;

  /** Where it applies. */
  private final Condition condition;

  private final transient Map<Integer, Boolean> byOrdinal = new ConcurrentHashMap<>();

  private Workaround(String name, String reason, Condition condition) {
    this.name = name;
    this.reason = Objects.requireNonNull(reason, "reason");
    this.condition = Objects.requireNonNull(condition, "condition");
  }

  /**
   * Makes a workaround. This asks nothing of the GPU.
   *
   * @param name letters, digits, dots, dashes and underscores
   * @param reason why it exists, for the log
   * @param condition where it applies
   * @return the workaround
   * @throws IllegalArgumentException if the name could not be part of a key
   */
  public static Workaround of(String name, String reason, Condition condition) {
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "A workaround's name has only letters, digits, '.', '-' and '_', unlike \""
              + name
              + "\"");
    }
    return new Workaround(name, reason, condition);
  }

  /**
   * Returns the name.
   *
   * @return the last part of the override's key
   */
  public String name() {
    return name;
  }

  /**
   * Returns why the workaround exists.
   *
   * @return the reason
   */
  public String reason() {
    return reason;
  }

  /**
   * Decides for the current device. In a task that is the task's GPU, even without the plugin.
   *
   * @return true if this thread needs the workaround
   * @throws ai.gpufacts.CudaException if there is no override and no usable GPU
   * @throws IllegalStateException if there is no override, the executor's GPUs differ in
   *     capability, and this thread has neither a task nor a CUDA context to tell which is meant
   * @throws IllegalArgumentException if the override is not {@code auto}, {@code on} or {@code off}
   */
  public boolean applies() {
    SparkEnv spark = SparkEnv.get();
    String key = Settings.WORKAROUND + name;
    String override =
        spark == null ? System.getProperty(key, "auto") : spark.conf().get(key, "auto");
    Optional<ExecutorSide> plugin = ExecutorSide.running();
    if (spark != null && !plugin.isPresent()) {
      warnOnDriver(spark);
    }
    boolean applies =
        Settings.forced(key, override)
            .orElseGet(() -> isNeeded(gpuToJudge(spark, plugin.isPresent())));
    if (plugin.isPresent()) {
      plugin.get().decided(this, applies);
    }
    return applies;
  }

  private boolean isNeeded(int ordinal) {
    // computeIfAbsent would wait for the driver under a monitor, and so hold a virtual thread's
    // carrier.
    if (!byOrdinal.containsKey(ordinal)) {
      byOrdinal.putIfAbsent(
          ordinal, condition.test(CudaDevice.of(ordinal), Cuda.getDriverRelease()));
    }
    return byOrdinal.get(ordinal);
  }

  private static int gpuToJudge(SparkEnv spark, boolean hasPlugin) {
    if (!hasPlugin) {
      int[] ofTask = Addresses.ordinalsOfTask();
      if (ofTask.length > 0) {
        return ofTask[0];
      }
      boolean isOnExecutor = spark != null && !spark.executorId().equals(Roles.DRIVER_ID);
      if (isOnExecutor && TaskContext.get() == null) {
        GpuAssigner.requireClearGpu(Cuda.getDeviceCount());
      }
    }
    int ordinal = Cuda.getDevice();
    // A condition is mostly about the capability, so it must fail wherever that question does.
    Cuda.getComputeCapability();
    return ordinal;
  }

  private void warnOnDriver(SparkEnv spark) {
    if (spark.executorId().equals(Roles.DRIVER_ID)
        && TaskContext.get() == null
        && ASKED_ON_DRIVER.add(name)) {
      LOG.warn(
          "The workaround {} was asked on the driver, whose answer does not hold for executors."
              + " Ask inside the task.",
          name);
    }
  }

  /**
   * Gives the copy a cache of its own.
   *
   * @return a workaround that has decided nothing
   */
  private Object readResolve() {
    return new Workaround(name, reason, condition);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Workaround && name.equals(((Workaround) other).name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return name + " (" + reason + ")";
  }
}
