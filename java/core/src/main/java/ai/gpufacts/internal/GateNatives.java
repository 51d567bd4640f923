package ai.gpufacts.internal;

/** The native method behind {@code Gate}. Read its result with {@link Fields}. */
public final class GateNatives {
  private GateNatives() {}

  /**
   * Returns the answer of {@code check}, or with {@code onlyLoading} that of {@code needs}, or the
   * fault that ended the reading. {@code settings} holds names and values in turn.
   */
  public static native Object judge(String[] settings, boolean onlyLoading);
}
