package ai.gpufacts.internal;

import java.util.Arrays;

/**
 * Finds the current device in a JVM to which Spark has given GPUs. A JVM can hold several copies of
 * gpufacts, shaded or in different class loaders, and each reads what {@link GpuAssigner} of any
 * one of them has announced.
 *
 * <p>Methods that need the driver throw {@code CudaException} if the driver does not start.
 */
public final class Assignment {
  // System properties reach every copy of this class, however it was shaded or loaded and whatever
  // its release. So their names and forms must not change.

  /** Holds the address of the executor's GPU, which answers where a thread has none of its own. */
  public static final String EXECUTOR_GPU = "gpufacts.executor.gpu";

  /** Holds all of the executor's addresses, one to a line. Version 0.1.0 does not set it. */
  public static final String EXECUTOR_GPUS = "gpufacts.executor.gpus";

  /**
   * Names a {@code Supplier<int[]>} class that gives the CUDA ordinals of the task on the calling
   * thread. Since version 0.2.0 it is also a {@code BooleanSupplier} of whether there is a task.
   */
  public static final String TASK_GPUS = "gpufacts.task.gpus";

  /**
   * Is set while one of the executor's addresses matches no GPU. Spark may give that address to any
   * task, so each task must then be checked.
   */
  public static final String CHECK_TASKS = "gpufacts.task.check";

  private static final int NO_GPU = -1;

  private Assignment() {}

  /** Returns the current device's ordinal, given the value of {@link #EXECUTOR_GPU}. */
  public static int device(String executorGpu) {
    int own = threadsOwnGpu();
    return own != NO_GPU ? own : resolve(executorGpu);
  }

  /**
   * Returns the packed capability of {@link #device}, and throws {@code IllegalStateException}
   * where that could be another card's than the one that the thread works for.
   */
  public static int capability(String executorGpu) {
    int own = threadsOwnGpu();
    if (own != NO_GPU) {
      return capabilityOf(own);
    }
    String addresses = System.getProperty(EXECUTOR_GPUS);
    if (addresses != null && !Tasks.isRunning() && !areAlike(addresses.split("\n"))) {
      throw cannotTellWhichGpu();
    }
    return capabilityOf(resolve(executorGpu));
  }

  /** See {@link GpuAssigner#requireClearGpu}. */
  static void requireClearGpu(int visibleGpus) {
    if (System.getProperty(TASK_GPUS) != null || threadsOwnGpu() != NO_GPU) {
      return;
    }
    String[] ordinals = new String[visibleGpus];
    Arrays.setAll(ordinals, Integer::toString);
    if (!areAlike(ordinals)) {
      throw cannotTellWhichGpu();
    }
  }

  private static IllegalStateException cannotTellWhichGpu() {
    return new IllegalStateException(
        "This executor's GPUs differ in compute capability, and the thread \""
            + Thread.currentThread().getName()
            + "\" has neither a Spark task nor a CUDA context to tell which one is meant. Ask on"
            + " the task's own thread and pass the answer to this one, or name the GPU with"
            + " CudaDevice.of(ordinal).computeCapability().");
  }

  /** Throws {@code IllegalStateException} if this thread's task has an address that fits no GPU. */
  public static void checkTask() {
    Tasks.gpus();
  }

  private static int threadsOwnGpu() {
    link();
    return ofThread(Tasks.gpus());
  }

  /**
   * Binds the native methods below. Callers have already loaded the library, so a failure is a bug.
   */
  static void link() {
    try {
      NativeLibrary.link(Assignment.class);
    } catch (NativeLibraryException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns the ordinal of the visible GPU that an ordinal, a UUID or a MIG id names. */
  static native int resolve(String address);

  /** Returns the GPU of this thread's task or CUDA context, or {@link #NO_GPU}. */
  private static native int ofThread(int[] ordinalsOfTask);

  private static native int capabilityOf(int ordinal);

  /** Whether the visible GPUs that these addresses name all have one capability. */
  private static native boolean areAlike(String[] addresses);
}
