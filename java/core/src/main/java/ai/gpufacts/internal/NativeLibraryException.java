package ai.gpufacts.internal;

/** The native library cannot be loaded in this JVM. The message is the summary, then the remedy. */
public final class NativeLibraryException extends Exception {
  private static final long serialVersionUID = 1;

  /** What a failure lies in, which decides whether and when loading is tried again. */
  enum Kind {
    /** gpufacts does not support this platform. */
    UNSUPPORTED_PLATFORM,
    /** The jar, the JVM's options or a library that is loaded already. None of them changes. */
    LASTING,
    /** The process has no file descriptor to spare. */
    NO_DESCRIPTOR,
    /** A folder or a file, which takes little time to look at again. */
    BEFORE_COPYING,
    /**
     * The copy or a simulation's files, as when a disk or the memory is full. A retry is costly.
     */
    AFTER_COPYING
  }

  final Kind kind;
  private final String summary;
  private final String remedy;

  NativeLibraryException(Kind kind, String summary, String remedy, Throwable cause) {
    super(summary + ". " + remedy, cause);
    this.kind = kind;
    this.summary = summary;
    this.remedy = remedy;
  }

  /** Whether the cause is a platform that gpufacts does not support, and so is nobody's mistake. */
  public boolean isUnsupportedPlatform() {
    return kind == Kind.UNSUPPORTED_PLATFORM;
  }

  /** What went wrong, with no full stop. */
  public String summary() {
    return summary;
  }

  /** What to do about it, in whole sentences. */
  public String remedy() {
    return remedy;
  }
}
