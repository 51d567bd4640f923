package ai.gpufacts.internal;

import java.io.File;
import java.io.IOException;

/**
 * The native methods behind {@code ai.gpufacts.StreamGuard}. They identify a guard by the number
 * that {@link #start} returned.
 */
public final class StreamNatives {
  private StreamNatives() {}

  /**
   * Starts a guard. If {@code only} is not null, every stream that it does not list is forbidden.
   */
  public static native long start(
      boolean forbidPerThread, long[] only, boolean callingThreadOnly, String[] allowed);

  /** Throws {@code IllegalArgumentException} for a name that can match no function or kernel. */
  public static native void checkName(String name);

  public static native Object report(long guard);

  public static native void close(long guard);

  /** Called by the {@code streams} command, which injects the JNI library into another program. */
  private static String unpackCopy() throws IOException {
    return NativeLibrary.unpackCopy().getAbsolutePath();
  }

  /** Called by the {@code streams} command when the program that it ran has ended. */
  private static void removeCopy(String path) {
    NativeLibrary.removeCopy(new File(path));
  }
}
