package ai.gpufacts.internal;

/** The native methods behind {@code UsageMeter} and {@code GpuProcesses}. */
public final class UsageNatives {
  private UsageNatives() {}

  /** Starts a meter for these GPUs, or for all if there are none, and returns its number. */
  public static native long start(String[] uuids);

  /** Returns the meter's figures, or null if it has been closed. */
  public static native Object read(long meter, boolean beginsAnew);

  public static native void close(long meter);

  public static native Object getProcesses(String uuid);
}
