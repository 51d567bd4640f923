package ai.gpufacts;

import java.time.Duration;

/** A caller's deadline in the form that the native methods take, which is nanoseconds. */
final class Deadlines {
  /** Tells a native method that the caller gave no deadline, so the default applies. */
  static final long USUAL = -1;

  private Deadlines() {}

  static long nanos(Duration deadline) {
    if (deadline.isNegative()) {
      return 0;
    }
    boolean overflows = deadline.compareTo(Duration.ofNanos(Long.MAX_VALUE)) > 0;
    return overflows ? Long.MAX_VALUE : deadline.toNanos();
  }
}
