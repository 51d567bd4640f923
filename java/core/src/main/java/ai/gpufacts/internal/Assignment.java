package ai.gpufacts.internal;

/**
 * Tells the native library which GPUs Spark has given to the executor and to the calling thread's
 * task, as announced by {@link GpuAssigner#assign}. A JVM can hold several copies of gpufacts,
 * shaded or in different class loaders, and each copy does this for its own native library.
 *
 * <p>Methods that need the driver throw {@code CudaException} if the driver does not start.
 */
public final class Assignment {
  // System properties reach every copy of this class, however it was shaded or loaded and whatever
  // its release. So their names and forms must not change.

  /** Holds the address of the executor's GPU. */
  public static final String EXECUTOR_GPU = "gpufacts.executor.gpu";

  /**
   * Names a {@code Supplier<int[]>} class that gives the CUDA ordinals of the task on the calling
   * thread.
   */
  public static final String TASK_GPUS = "gpufacts.task.gpus";

  /**
   * Is set while one of the executor's addresses matches no GPU. Spark may give that address to any
   * task, so each task must then be checked.
   */
  public static final String CHECK_TASKS = "gpufacts.task.check";

  /** The executor's address that the native library was last told of. */
  private static volatile String followed;

  private Assignment() {}

  /**
   * Passes any change in the executor's or this thread's GPUs on to the native library. It throws
   * for as long as the executor's address matches no GPU.
   */
  public static void follow() {
    String address = System.getProperty(EXECUTOR_GPU);
    // The strings are compared by identity for speed: on a machine with mixed GPUs, this method
    // runs at every question.
    if (address != followed) {
      // The task is checked before the executor, because the task's exception is the more useful
      // one: it names the address that the task was given.
      if (address != null) {
        checkTask();
      }
      followExecutor();
    }
    if (address != null) {
      TaskFollower.follow();
    }
  }

  /** Throws {@code IllegalStateException} if this thread's task has an address that fits no GPU. */
  public static void checkTask() {
    TaskFollower.check();
  }

  private static synchronized void followExecutor() {
    String address = System.getProperty(EXECUTOR_GPU);
    link();
    giveProcess(address == null ? -1 : resolve(address));
    followed = address;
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

  /** Records these GPUs as the calling thread's, in place of any earlier ones. */
  static native void giveThread(int[] ordinals);

  private static native void giveProcess(int ordinal);
}
