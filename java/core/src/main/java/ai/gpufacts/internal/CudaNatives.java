package ai.gpufacts.internal;

/**
 * The native methods behind {@code ai.gpufacts.Cuda} and {@code CudaDevice}.
 *
 * <p>A compute capability is passed as {@code major << 16 | minor}. Read a result of type {@code
 * Object} with {@link Fields}, unless the method says otherwise.
 */
public final class CudaNatives {
  /**
   * The cached capability that all the visible GPUs share, 0 if it is not known yet, or negative if
   * the GPUs differ. The field is in this package so that {@link GpuAssigner} can reset it. It is
   * not volatile, so that the JIT compiler can move the read out of a loop.
   */
  private static int kept;

  private CudaNatives() {}

  public static int keptCapability() {
    return kept;
  }

  public static void keepCapability(int capability) {
    kept = capability;
  }

  /**
   * Whether this is a virtual thread that may have to wait for the driver to start. The questions
   * that wait for nothing else ask this first. That spares a platform thread the cost of a JVM's
   * first lambda, and keeps a virtual thread on the carrier that has its CUDA context.
   */
  public static boolean mustHandOff() {
    return NativeLibrary.isOnVirtualThread() && !hasStarted();
  }

  public static native int getCurrentCapability();

  /** Returns 0 if the visible GPUs differ. */
  public static native int getSharedCapability();

  public static native boolean hasCapability();

  /** Whether the driver is known to have started, as it has if this thread has a context. */
  private static native boolean hasStarted();

  public static native boolean hasContextOn(int ordinal);

  /** A negative deadline means that the default applies. */
  public static native boolean isAvailable(long deadlineNanos);

  public static native int getDriverVersion();

  public static native int getRuntimeVersion();

  public static native String getDriverRelease();

  public static native int getDeviceCount();

  public static native int getDevice();

  public static native byte[] getUuid(int ordinal);

  public static native int getOrdinal(String uuid);

  public static native Object getIdentity(int ordinal);

  /** Returns a {@code Long}, or null if the driver does not know the id. */
  public static native Object getAttribute(int ordinal, int id);

  public static native Object getMemory(int ordinal);
}
