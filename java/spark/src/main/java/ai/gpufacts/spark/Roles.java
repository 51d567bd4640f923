package ai.gpufacts.spark;

import java.util.function.BooleanSupplier;

/** Tells what one of an application's processes is for. The driver and executors must agree. */
final class Roles {
  /**
   * The executor id that Spark gives the driver. The one executor of local mode runs in the driver
   * and has this id too.
   */
  static final String DRIVER_ID = "driver";

  private Roles() {}

  /**
   * Returns whether an executor is meant for CPU work, which is so if Spark gave it no GPU although
   * the application asks for some. Local mode is the exception, since it never gives out GPUs.
   *
   * @param asksForGpus tells whether any resource profile has GPUs; it is asked only if the answer
   *     matters, since an executor may have to send the driver a message to learn it
   */
  static boolean isForCpuWork(String executor, boolean wasGivenGpus, BooleanSupplier asksForGpus) {
    return !wasGivenGpus && !executor.equals(DRIVER_ID) && asksForGpus.getAsBoolean();
  }
}
