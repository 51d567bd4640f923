package ai.gpufacts;

import ai.gpufacts.internal.HandOff;
import ai.gpufacts.internal.NativeLibrary;
import ai.gpufacts.internal.NativeLibraryException;
import ai.gpufacts.internal.StreamNatives;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The streams that a {@link StreamGuard} forbids, and the exceptions. Rules are immutable. The
 * serialised form is for sending between JVMs on one release of gpufacts, not for storage.
 *
 * <pre>{@code
 * StreamRules.forbidDefaultStreams().onCallingThread().allowing("cuMemcpyDtoH", "thrust::*")
 * }</pre>
 */
public final class StreamRules implements Serializable {
  private static final long serialVersionUID = 1;

  /** Whether the per-thread default stream is forbidden as well as the legacy one. */
  private final boolean forbidPerThread;

  /** The only streams that are allowed, or null. */
  private final long[] only;

  /** Whether other threads are ignored. */
  private final boolean callingThreadOnly;

  /** The functions and kernels that may use any stream. */
  private final String[] allowed;

  private StreamRules(
      boolean forbidPerThread, long[] only, boolean callingThreadOnly, String... allowed) {
    this.forbidPerThread = forbidPerThread;
    this.only = only;
    this.callingThreadOnly = callingThreadOnly;
    this.allowed = allowed;
  }

  /**
   * Forbids the legacy default stream.
   *
   * @return rules for the whole process
   */
  public static StreamRules forbidLegacyStream() {
    return new StreamRules(false, null, false);
  }

  /**
   * Forbids both the legacy and the per-thread default stream.
   *
   * @return rules for the whole process
   */
  public static StreamRules forbidDefaultStreams() {
    return new StreamRules(true, null, false);
  }

  /**
   * Forbids every stream but these.
   *
   * @param streams values of {@code cudaStream_t} or {@code CUstream}. 0 and 1 allow the legacy
   *     default stream, and 2 the per-thread one, whichever handle a call uses for that stream. If
   *     no stream is given, all work is forbidden
   * @return rules for the whole process
   */
  public static StreamRules allowOnly(long... streams) {
    return new StreamRules(false, Arrays.stream(streams).sorted().distinct().toArray(), false);
  }

  /**
   * Watches only the thread that starts the guard, so that tests that run in parallel do not see
   * each other's work.
   *
   * @return new rules
   */
  public StreamRules onCallingThread() {
    return new StreamRules(forbidPerThread, only, true, allowed);
  }

  /**
   * Lets some driver functions or kernels use any stream.
   *
   * @param names the names of functions or kernels, as a report gives them. A function's suffix
   *     such as {@code _v2} and a kernel's namespaces may be left out. {@code *} stands for any
   *     text, but a function's name must start with {@code cu}
   * @return new rules, which keep the names allowed so far
   * @throws IllegalArgumentException if a name is empty, or has template arguments or parameters
   */
  public StreamRules allowing(String... names) {
    String[] all =
        Stream.concat(Stream.of(allowed), Stream.of(names))
            .sorted()
            .distinct()
            .toArray(String[]::new);
    requireValid(names);
    return new StreamRules(forbidPerThread, only, callingThreadOnly, all);
  }

  private static void requireValid(String... names) {
    try {
      NativeLibrary.link(StreamNatives.class);
    } catch (NativeLibraryException e) {
      // Rules must be usable as a value even where the native library cannot load. The start of
      // a guard checks the names again.
      return;
    }
    for (String name : names) {
      StreamNatives.checkName(name);
    }
  }

  long start() {
    if (callingThreadOnly && NativeLibrary.isOnVirtualThread()) {
      throw new IllegalStateException(
          "a virtual thread moves between the system's threads, so it cannot be watched alone:"
              + " use a platform thread, or watch the whole process");
    }
    Cuda.link(StreamNatives.class);
    return HandOff.call(
        () -> StreamNatives.start(forbidPerThread, only, callingThreadOnly, allowed));
  }

  @Override
  public boolean equals(Object other) {
    if (!(other instanceof StreamRules)) {
      return false;
    }
    StreamRules that = (StreamRules) other;
    return forbidPerThread == that.forbidPerThread
        && Arrays.equals(only, that.only)
        && callingThreadOnly == that.callingThreadOnly
        && Arrays.equals(allowed, that.allowed);
  }

  @Override
  public int hashCode() {
    return Objects.hash(
        forbidPerThread, Arrays.hashCode(only), callingThreadOnly, Arrays.hashCode(allowed));
  }

  @Override
  public String toString() {
    String streams = forbidPerThread ? "no default stream" : "no legacy default stream";
    if (only != null) {
      streams =
          Arrays.stream(only)
              .mapToObj(stream -> "0x" + Long.toHexString(stream))
              .collect(Collectors.joining(", ", "only the streams [", "]"));
    }
    return streams
        + (callingThreadOnly ? " on the calling thread" : " in the process")
        + (allowed.length == 0 ? "" : ", except in " + Arrays.toString(allowed));
  }
}
