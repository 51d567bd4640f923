package ai.gpufacts.internal;

import java.util.function.Supplier;

/** Lets the Spark jar announce the GPUs that {@link Assignment} then follows. */
public final class GpuAssigner {
  private GpuAssigner() {}

  /**
   * Tells every copy of gpufacts in this JVM which GPUs a scheduler has given out.
   *
   * @param taskGpus a class with a public constructor, whose instances return the CUDA ordinals of
   *     the task on the calling thread, or throw if that task has an address that fits no GPU
   * @param executorAddress the GPU for threads that run no task, or null if there is none
   * @param allAddressesFit false makes every question about the current device consult {@code
   *     taskGpus} first, even where the GPUs are alike and the answer would be a constant
   */
  public static void assign(
      Class<? extends Supplier<int[]>> taskGpus, String executorAddress, boolean allAddressesFit) {
    System.setProperty(Assignment.TASK_GPUS, taskGpus.getName());
    if (executorAddress != null) {
      System.setProperty(Assignment.EXECUTOR_GPU, executorAddress);
    }
    if (!allAddressesFit) {
      System.setProperty(Assignment.CHECK_TASKS, "true");
      CudaNatives.keepCapability(0);
    }
  }

  /** Undoes {@link #assign}. */
  public static void unassign() {
    System.clearProperty(Assignment.CHECK_TASKS);
    System.clearProperty(Assignment.EXECUTOR_GPU);
    System.clearProperty(Assignment.TASK_GPUS);
  }

  /**
   * Returns the ordinal of the visible GPU that an ordinal, a UUID or a MIG id names, or throws
   * {@code CudaException}. The caller must already have seen the native library load.
   */
  public static int ordinalOf(String address) {
    Assignment.link();
    return Assignment.resolve(address);
  }
}
