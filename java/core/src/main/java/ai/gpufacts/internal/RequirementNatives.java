package ai.gpufacts.internal;

/** The native methods behind {@code Requirement}. */
public final class RequirementNatives {
  private RequirementNatives() {}

  /** Throws {@code IllegalArgumentException} for a bad text, as the other methods do too. */
  public static native void check(String text);

  /** Returns a list with a reason for each item that does not hold on this machine. */
  public static native Object unmet(String text);

  /** Returns that list for a saved machine, or the fault that ended the reading. */
  public static native Object unmetOn(String text, String report);

  /** Returns the index of the best build, or -1 if none suits. */
  public static native int best(String[] texts);
}
