package ai.gpufacts.internal;

import ai.gpufacts.CudaDevice;
import ai.gpufacts.DeviceStatus;
import ai.gpufacts.Usage;
import ai.gpufacts.UsageMeter;
import java.time.Duration;
import java.util.Collections;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * One GPU's figures for gauges. They are read on another thread, so a hung NVML holds up no poll.
 */
public final class PolledGpu implements AutoCloseable {
  /** A poll reads every gauge in a row, and one reading serves them all. */
  private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final CudaDevice gpu;
  private final long patienceNanos;
  private FutureTask<Reading> read;
  private long began;
  private UsageMeter meter;
  private boolean isClosed;
  private volatile boolean isMetering;

  // Only one reading is under way at a time, and each is begun after the last has ended.
  private double joules;

  /** What one poll has read. */
  public static final class Reading {
    public final DeviceStatus status;

    /**
     * The use since the reading before. It has no load when the meter has just opened, and is null
     * until then.
     */
    public final Usage.Gpu usage;

    /** The energy that the card has been seen to draw since the first poll. */
    public final double joules;

    private Reading(DeviceStatus status, Usage.Gpu usage, double joules) {
      this.status = status;
      this.usage = usage;
      this.joules = joules;
    }
  }

  /**
   * Begins the first reading. A poll waits for a reading only until it is as old as {@code
   * patience}. Without {@code metersAtOnce}, nothing is sampled before the first poll.
   */
  public PolledGpu(CudaDevice gpu, Duration patience, boolean metersAtOnce) {
    this.gpu = gpu;
    patienceNanos = patience.toNanos();
    isMetering = metersAtOnce;
    begin();
  }

  private void begin() {
    FutureTask<Reading> next = new FutureTask<>(this::take);
    Thread reader = new Thread(next, "gpufacts-metrics");
    reader.setDaemon(true);
    reader.start();
    // A reading that got no thread would never end, and so would keep all later ones from starting.
    read = next;
    began = System.nanoTime();
  }

  private Reading take() {
    DeviceStatus status = gpu.status();
    if (!isMetering) {
      return new Reading(status, null, 0);
    }
    Usage.Gpu usage = openMeter().lap().gpus().get(0);
    joules += usage.energyJoules().orElse(0);
    return new Reading(status, usage, joules);
  }

  private UsageMeter openMeter() {
    if (meter == null) {
      UsageMeter opened = UsageMeter.start(Collections.singleton(gpu));
      synchronized (this) {
        meter = opened;
        if (isClosed) {
          meter.close();
        }
      }
    }
    return meter;
  }

  /** Begins a reading, unless the last is under way or is fresh. */
  public synchronized PolledGpu refresh() {
    if (!isClosed && read.isDone() && System.nanoTime() - began > FRESH_NANOS) {
      isMetering = true;
      begin();
    }
    return this;
  }

  /** Returns the result of the last reading that was begun, unless that takes too long. */
  public Optional<Reading> last() {
    FutureTask<Reading> latest;
    long left;
    synchronized (this) {
      latest = read;
      left = patienceNanos - (System.nanoTime() - began);
    }
    try {
      return Optional.of(latest.get(left, TimeUnit.NANOSECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Optional.empty();
    } catch (ExecutionException | TimeoutException e) {
      return Optional.empty();
    }
  }

  @Override
  public synchronized void close() {
    isClosed = true;
    if (meter != null) {
      meter.close();
    }
  }
}
