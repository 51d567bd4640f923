package ai.gpufacts.internal;

import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Lets the Spark jar announce the GPUs that {@link Assignment} then follows. */
public final class GpuAssigner {
  /**
   * An idle thread, whose context class loader is that of the announced class. A system property
   * can hold only the class's name, and this is where {@link Tasks} of any copy finds its loader.
   */
  private static Thread loaderHolder;

  private GpuAssigner() {}

  /**
   * Tells every copy of gpufacts in this JVM which GPUs a scheduler has given out.
   *
   * @param taskGpus a class with a public constructor, as {@link Assignment#TASK_GPUS} describes.
   *     Its instances throw if the task has an address that fits no GPU
   * @param addresses all of the executor's addresses, of which there may be none
   * @param usable the ordinals of those that name a usable GPU
   */
  public static synchronized void assign(
      Class<? extends Supplier<int[]>> taskGpus, String[] addresses, List<Integer> usable) {
    if (loaderHolder == null) {
      loaderHolder = new Thread(GpuAssigner::idle, "gpufacts-tasks");
      loaderHolder.setContextClassLoader(taskGpus.getClassLoader());
      loaderHolder.setDaemon(true);
      loaderHolder.start();
    }
    System.setProperty(Assignment.TASK_GPUS, taskGpus.getName());
    if (addresses.length > 0) {
      System.setProperty(Assignment.EXECUTOR_GPUS, String.join("\n", addresses));
      // With no usable GPU the first address stands, so that questions fail instead of answering
      // for GPU 0.
      System.setProperty(
          Assignment.EXECUTOR_GPU, usable.isEmpty() ? addresses[0] : usable.get(0).toString());
    }
    // A task's addresses are among its executor's, so no task needs a check if all of these fit.
    if (usable.size() < addresses.length) {
      System.setProperty(Assignment.CHECK_TASKS, "true");
      CudaNatives.keepCapability(0);
    }
  }

  /** Undoes {@link #assign}. */
  public static synchronized void unassign() {
    System.clearProperty(Assignment.CHECK_TASKS);
    System.clearProperty(Assignment.EXECUTOR_GPU);
    System.clearProperty(Assignment.EXECUTOR_GPUS);
    System.clearProperty(Assignment.TASK_GPUS);
    if (loaderHolder != null) {
      loaderHolder.interrupt();
      loaderHolder = null;
    }
  }

  /**
   * Guards a thread of an executor that runs no task, where no plugin has announced the executor's
   * GPUs. Any visible GPU may then be the one that the thread works for, so this throws {@code
   * IllegalStateException} if they differ in capability and the thread has no CUDA context.
   */
  public static void requireClearGpu(int visibleGpus) {
    Assignment.requireClearGpu(visibleGpus);
  }

  private static void idle() {
    while (!Thread.interrupted()) {
      LockSupport.park();
    }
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
