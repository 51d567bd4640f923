package ai.gpufacts;

import ai.gpufacts.internal.Fields;
import ai.gpufacts.internal.HandOff;
import ai.gpufacts.internal.UsageNatives;
import java.util.Collection;

/**
 * Measures how GPUs are used over a span of time.
 *
 * <pre>{@code
 * try (UsageMeter meter = UsageMeter.start()) {
 *   work();
 *   System.out.println(meter.read());
 * }
 * }</pre>
 *
 * <p>The figures are the card's, whichever process did the work. The load comes from the driver's
 * own buffer of samples, so work that comes in bursts is not missed. The driver keeps no history of
 * memory, so the peak is the highest of four readings a second.
 *
 * <p>One native thread serves all the open meters, and ends with the last, so close each meter. A
 * meter makes no CUDA context, takes the same memory however long it runs, and may be shared
 * between threads. If the driver hangs, a call waits for at most 2 seconds, and the figures are
 * absent.
 */
public final class UsageMeter implements AutoCloseable {
  private final long number;

  private UsageMeter(String[] uuids) {
    Cuda.link(UsageNatives.class);
    number = HandOff.call(() -> UsageNatives.start(uuids));
  }

  /**
   * Starts to measure every visible GPU.
   *
   * @return the meter
   * @throws CudaException if CUDA shows no GPU
   */
  public static UsageMeter start() {
    return new UsageMeter(new String[0]);
  }

  /**
   * Starts to measure some GPUs, such as those of a Spark task.
   *
   * @param gpus the GPUs, in the order in which {@link Usage#gpus} will have them
   * @return the meter
   * @throws IllegalArgumentException if there are none
   */
  public static UsageMeter start(Collection<CudaDevice> gpus) {
    if (gpus.isEmpty()) {
      throw new IllegalArgumentException("a meter needs at least one GPU");
    }
    return new UsageMeter(gpus.stream().map(CudaDevice::uuid).toArray(String[]::new));
  }

  /**
   * Returns the use since the start, or since the last {@link #lap}.
   *
   * @return the figures up to now
   * @throws IllegalStateException if the meter is closed
   */
  public Usage read() {
    return read(false);
  }

  /**
   * Returns what {@link #read} would, and begins a new span at that moment, with nothing lost
   * between the two. A gauge that calls this gives the mean since its last poll.
   *
   * @return the figures of the span that has ended
   * @throws IllegalStateException if the meter is closed
   */
  public Usage lap() {
    return read(true);
  }

  private Usage read(boolean beginsAnew) {
    Object usage = HandOff.call(() -> UsageNatives.read(number, beginsAnew));
    if (usage == null) {
      throw new IllegalStateException("the meter is closed");
    }
    return new Usage(new Fields(usage));
  }

  /** Stops measuring. A second call does nothing. */
  @Override
  public void close() {
    UsageNatives.close(number);
  }
}
