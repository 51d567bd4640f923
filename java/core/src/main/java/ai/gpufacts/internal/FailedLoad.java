package ai.gpufacts.internal;

import ai.gpufacts.internal.NativeLibraryException.Kind;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/** A failure to load the native library, and how long it stands before loading is tried again. */
final class FailedLoad {
  private static final long FIRST_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long FOR_EVER = Long.MAX_VALUE;

  final NativeLibraryException failure;
  private final long time = System.nanoTime();
  private final long pauseNanos;

  /**
   * Judges a failure that has just happened.
   *
   * @param isFinal whether it lasts whatever its kind
   * @param before the failure before this one, or null
   */
  FailedLoad(NativeLibraryException seen, boolean isFinal, FailedLoad before) {
    boolean lasts = isFinal || seen.kind == Kind.LASTING || seen.isUnsupportedPlatform();
    // Descriptors that run out midway make a folder or a file seem to be at fault.
    IOException shortage = lasts ? null : NativeLibrary.descriptorShortage();
    failure = shortage == null ? seen : LoadFailures.noDescriptor(shortage);
    if (lasts) {
      pauseNanos = FOR_EVER;
    } else if (failure.kind == Kind.AFTER_COPYING) {
      // The pause doubles, so that a caller in a loop makes few copies.
      pauseNanos = Math.max(FIRST_PAUSE_NANOS, before == null ? 0 : 2 * before.pauseNanos);
    } else {
      pauseNanos = 0;
    }
  }

  boolean stands() {
    return System.nanoTime() - time < pauseNanos;
  }
}
