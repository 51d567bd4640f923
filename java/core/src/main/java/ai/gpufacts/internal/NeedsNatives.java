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

  /** Returns a {@code String} that explains the message of an {@code UnsatisfiedLinkError}. */
  public static native Object explain(String message);
}
