package ai.gpufacts.internal;

/** The native methods behind {@code CudaLibraries}. */
public final class LibrariesNatives {
  private LibrariesNatives() {}

  /**
   * Returns what a search finds, or the fault that ended the reading. The kind is {@code file},
   * {@code names}, or {@code class} for the URLs that {@link NeedsNatives#judgeClass} takes.
   */
  public static native Object find(String kind, String[] subject, String[] folders);

  /** Returns the loader's words as a {@code String} if a file does not load, and otherwise null. */
  public static native Object load(String[] names, String[] files);
}
