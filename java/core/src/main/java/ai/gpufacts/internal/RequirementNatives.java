package ai.gpufacts.internal;

/** The native methods behind {@code Requirement}. */
public final class RequirementNatives {
  private RequirementNatives() {}

  /** Returns what is wrong with the text as a {@code String}, or null if it can be read. */
  public static native Object faultIn(String text);

  /** Returns a list with a reason for each item that does not hold on this machine. */
  public static native Object unmet(String text);

  /** Returns that list for a saved machine, or the fault that ended the reading. */
  public static native Object unmetOn(String text, String report);

  /** Returns the index of the best build, or -1 if none suits. */
  public static native int best(String[] texts);
}
