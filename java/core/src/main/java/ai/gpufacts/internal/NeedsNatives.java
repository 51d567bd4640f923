package ai.gpufacts.internal;

/**
 * The native methods behind {@code LibraryNeeds} and {@code BuildChoice}. Read a result with {@link
 * Fields}, unless the method says otherwise.
 */
public final class NeedsNatives {
  private NeedsNatives() {}

  /** Returns the choice among builds, or the fault that ended the reading. */
  public static native Object pick(String[] paths, String[] with, String[] ignore);

  /**
   * Returns whether the libraries of a class's jar load in this process, or the fault that ended
   * the reading. The first URL is the jar's, and the others are the class path.
   */
  public static native Object judgeClass(String[] urls);

  /**
   * Returns a {@code String} that explains the messages of an error and its causes. The URLs are as
   * for {@link #judgeClass}, or there are none.
   */
  public static native Object explain(String[] messages, String[] urls);
}
