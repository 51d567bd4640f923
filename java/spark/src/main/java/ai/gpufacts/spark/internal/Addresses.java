package ai.gpufacts.spark.internal;

import ai.gpufacts.Cuda;
import ai.gpufacts.CudaException;
import ai.gpufacts.internal.GpuAssigner;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.spark.TaskContext;
import org.apache.spark.resource.ResourceInformation;

/** Turns the addresses that Spark hands out into CUDA ordinals. */
public final class Addresses implements Supplier<int[]>, BooleanSupplier {
  /** The name that YARN and Kubernetes require of the resource. */
  public static final String RESOURCE = "gpu";

  /** The driver fixes the visible GPUs for the life of the process. */
  private static final Map<String, Integer> ORDINALS = new ConcurrentHashMap<>();

  private static final String[] NONE = {};

  /** Called by each copy of gpufacts, after {@link GpuAssigner#assign} named this class. */
  public Addresses() {}

  @Override
  public int[] get() {
    return ordinalsOfTask();
  }

  /** Whether the calling thread runs a task. */
  @Override
  public boolean getAsBoolean() {
    return TaskContext.get() != null;
  }

  public static String[] in(Map<String, ResourceInformation> resources) {
    ResourceInformation gpus = resources.get(RESOURCE);
    return gpus == null ? NONE : gpus.addresses();
  }

  /** Empty outside a task. */
  public static int[] ordinalsOfTask() {
    TaskContext task = TaskContext.get();
    String[] addresses = task == null ? NONE : in(task.resourcesJMap());
    int[] ordinals = new int[addresses.length];
    for (int index = 0; index < addresses.length; index++) {
      ordinals[index] = ordinal(addresses[index]);
    }
    return ordinals;
  }

  /** Throws {@code IllegalStateException}, with the address and what CUDA shows, if none fits. */
  private static int ordinal(String address) {
    Integer known = ORDINALS.get(address);
    if (known != null) {
      return known;
    }
    HungDriver.requireAnswer(address);
    try {
      Cuda.getDeviceCount();
      int ordinal = GpuAssigner.ordinalOf(address);
      ORDINALS.put(address, ordinal);
      return ordinal;
    } catch (CudaException e) {
      throw new IllegalStateException(
          "Spark gave out the GPU address \""
              + address
              + "\", which this executor cannot use: "
              + e.getMessage(),
          e);
    }
  }
}
