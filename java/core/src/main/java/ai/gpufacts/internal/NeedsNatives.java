package ai.gpufacts.internal;

/**
 * The native methods behind {@code LibraryNeeds} and {@code BuildChoice}. Read a result with {@link
 * Fields}, unless the method says otherwise.
 */
public final class NeedsNatives {
  private NeedsNatives() {}

  /** Returns whether the libraries load in this process, or the fault that ended the reading. */
  public static native Object judge(String[] paths, String[] with, String[] ignore);

  /** Returns the choice among builds, or the fault that ended the reading. */
  public static native Object pick(String[] paths, String[] with, String[] ignore);

  /** As {@link #judge}, for the URL of a class's jar, followed by those of its class path. */
  public static native Object judgeClass(String[] urls);

  /**
   * Returns a {@code String} that explains the messages of an error and its causes. The URLs are as
   * for {@link #judgeClass}, or there are none.
   */
  public static native Object explain(String[] messages, String[] urls);
}
