package ai.gpufacts;

import ai.gpufacts.internal.Fields;
import ai.gpufacts.internal.StreamNatives;
import java.util.Iterator;
import java.util.List;

/**
 * Catches work on CUDA's default stream, whichever library submits it, with the Java line that
 * caused it.
 *
 * <pre>{@code
 * try (StreamGuard guard = StreamGuard.start()) {
 *   work();
 *   assertEquals(List.of(), guard.violations(), guard.report());
 * }
 * }</pre>
 *
 * <p>The guard only records: each call goes on to the driver unchanged. It needs Linux and CUPTI,
 * the profiling library of a CUDA 12 or 13 toolkit. Guards may nest and overlap, and what one has
 * seen can still be read after it is closed.
 *
 * <p><b>It never reports a clean run when it was not watching.</b> If it has missed calls, as when
 * a profiler shuts CUPTI down, each method that reads it throws a {@link CudaException} named
 * {@code NOT_WATCHING}, whose message is the report up to then.
 */
public final class StreamGuard implements AutoCloseable {
  private final long number;

  // close() sets one of these two, so that the result can still be read afterwards.
  private Fields lastReport;
  private CudaException lastFailure;

  private StreamGuard(long number) {
    this.number = number;
  }

  /**
   * Starts to watch the whole process for work on the legacy default stream.
   *
   * @return the open guard
   * @throws CudaException as {@link #start(StreamRules)} does
   */
  public static StreamGuard start() {
    return start(StreamRules.forbidLegacyStream());
  }

  /**
   * Starts to watch, whether or not CUDA is already in use. This initialises the driver, which
   * creates no context. The first guard takes CUPTI for the rest of the process's life, so a
   * profiler, or a guard of another copy of gpufacts, must then run in another process.
   *
   * @param rules which streams are forbidden
   * @return the open guard
   * @throws CudaException if CUDA is not {@linkplain Cuda#isAvailable() available}, or with the
   *     name {@code NOT_OFFERED} outside Linux, {@code NO_CUPTI} if CUPTI is missing, {@code
   *     CUPTI_UNSUITABLE} if it does not suit this driver, or {@code CUPTI_IN_USE} if a tool such
   *     as Nsight, or another copy of gpufacts, has it
   * @throws IllegalStateException if the rules are for the calling thread, and that is a virtual
   *     thread
   */
  public static StreamGuard start(StreamRules rules) {
    return new StreamGuard(rules.start());
  }

  /**
   * Returns the violations so far, with repeats merged.
   *
   * @return up to 1,000 violations, in the order of their first calls. The list cannot be modified
   * @throws CudaException if the guard has missed calls
   */
  public List<StreamViolation> violations() {
    Fields report = read();
    Iterator<String> texts = report.texts("texts").iterator();
    return report.list("violations", item -> new StreamViolation(new Fields(item), texts.next()));
  }

  /**
   * Returns the number of forbidden calls for which {@link #violations} had no room.
   *
   * @return 0 unless that list is full
   * @throws CudaException if the guard has missed calls
   */
  public long dropped() {
    return read().number("dropped");
  }

  /**
   * Describes the driver functions that this guard cannot watch because they are too new.
   *
   * @return a sentence if the driver is newer than CUPTI, naming the functions, and one if it is
   *     newer than this release of gpufacts; usually none. The list cannot be modified
   * @throws CudaException if the guard has missed calls
   */
  public List<String> gaps() {
    return read().texts("gaps");
  }

  /**
   * Returns the violations, the number of dropped calls and the gaps as text for people.
   *
   * @return one line for a clean run with no gaps
   * @throws CudaException if the guard has missed calls
   */
  public String report() {
    return read().text("text");
  }

  /**
   * Stops watching. Any thread may call this, more than once, and while other threads are launching
   * kernels. CUPTI stays taken, and a later guard uses it again.
   */
  @Override
  public synchronized void close() {
    if (lastReport == null && lastFailure == null) {
      try {
        lastReport = read();
      } catch (CudaException e) {
        lastFailure = e;
      } finally {
        StreamNatives.close(number);
      }
    }
  }

  private synchronized Fields read() {
    if (lastFailure != null) {
      throw lastFailure;
    }
    return lastReport != null ? lastReport : new Fields(StreamNatives.report(number));
  }
}
