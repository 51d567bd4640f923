package ai.gpufacts.internal;

/** The native methods behind {@code GpuCode}. Read their results with {@link Fields}. */
public final class GpuCodeNatives {
  private GpuCodeNatives() {}

  /** Returns the libraries, or the fault that ended the scan. */
  public static native Object scan(String path);

  /**
   * Judges libraries by the {@code modules} that {@link #scan} gave for them. A {@code driverCuda}
   * of 0 stands for a driver that is new enough. If {@code isHere} is true, this process's
   * environment variables such as {@code CUDA_FORCE_PTX_JIT} apply.
   */
  public static native Object judge(
      String[] paths, String[] modules, int major, int minor, int driverCuda, boolean isHere);
}
