package ai.gpufacts;

import ai.gpufacts.internal.Assignment;
import ai.gpufacts.internal.CudaNatives;
import java.util.Optional;

/** Finds the current device's compute capability, and keeps it where all the GPUs share one. */
final class CurrentCapability {
  /** Is kept in place of a capability once the visible GPUs are known to differ. */
  private static final int MIXED = -1;

  /**
   * The kept capability as an object, so that a repeated call allocates nothing. It cannot change,
   * so a thread that misses another's write merely makes it again. It is not volatile, so that the
   * JIT compiler can move the read out of a loop.
   */
  private static Optional<ComputeCapability> keptValue;

  private CurrentCapability() {}

  static ComputeCapability get() {
    return valueOf(packed()).get();
  }

  static Optional<ComputeCapability> find() {
    int kept = CudaNatives.keptCapability();
    if (kept > 0) {
      return valueOf(kept);
    }
    if (mustCheckTasks()) {
      Assignment.checkTask();
    }
    try {
      Cuda.link();
      if (kept != MIXED && !hasCapability()) {
        return Optional.empty();
      }
      return valueOf(packed());
    } catch (CudaException e) {
      return Optional.empty();
    }
  }

  private static Optional<ComputeCapability> valueOf(int packed) {
    if (packed != CudaNatives.keptCapability()) {
      return Optional.of(ComputeCapability.unpack(packed));
    }
    Optional<ComputeCapability> value = keptValue;
    if (value == null) {
      value = Optional.of(ComputeCapability.unpack(packed));
      keptValue = value;
    }
    return value;
  }

  /** Returns the current device's capability, as {@code major << 16 | minor}. */
  static int packed() {
    int shared = CudaNatives.keptCapability();
    if (shared == 0) {
      shared = askSharedCapability();
    }
    if (shared != MIXED) {
      return shared;
    }
    String executorGpu = System.getProperty(Assignment.EXECUTOR_GPU);
    return executorGpu == null
        ? CudaNatives.getCurrentCapability()
        : Assignment.capability(executorGpu);
  }

  /** Returns the packed capability that all the visible GPUs share, or {@link #MIXED}. */
  private static int askSharedCapability() {
    boolean checksTasks = mustCheckTasks();
    if (checksTasks) {
      Assignment.checkTask();
    }
    Cuda.link();
    int shared =
        CudaNatives.mustHandOff()
            ? SharedCall.ask(CudaNatives::getSharedCapability, "getSharedCapability")
            : CudaNatives.getSharedCapability();
    if (shared == 0) {
      shared = MIXED;
    }
    // While a Spark task may have a bad GPU address, the answer is not kept, because the next task
    // would then get it without having its own address checked.
    CudaNatives.keepCapability(checksTasks ? 0 : shared);
    return shared;
  }

  /**
   * Tells whether a Spark task may have a GPU address that matches no GPU. javac inlines the
   * property's name, so this check does not spend time loading {@code Assignment}.
   */
  private static boolean mustCheckTasks() {
    return System.getProperty(Assignment.CHECK_TASKS) != null;
  }

  private static boolean hasCapability() {
    return CudaNatives.mustHandOff()
        ? SharedCall.ask(CudaNatives::hasCapability, "hasCapability")
        : CudaNatives.hasCapability();
  }
}
