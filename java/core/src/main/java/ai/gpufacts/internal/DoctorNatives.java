package ai.gpufacts.internal;

/** The natives behind {@code Diagnosis} and {@code Toolkit}. Each result is for {@link Fields}. */
public final class DoctorNatives {
  private DoctorNatives() {}

  /** A negative deadline stands for the usual one. */
  public static native Object diagnose(long deadlineNanos);

  public static native Object tryKernel(long deadlineNanos);

  public static native void ensureAvailable();

  public static native String report(boolean redact);

  public static native Object getToolkits();

  /** Takes the lowest capability to offer, or 0.0 for any, and how many GPUs are needed. */
  static native Object discover(int major, int minor, boolean healthy, long needed);

  static native Object survey(String[] addresses);

  static native Object faults(String[] addresses);

  static native String replaceTexts(String report, String[] texts, String[] replacements);
}
