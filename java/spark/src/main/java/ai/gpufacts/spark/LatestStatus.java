package ai.gpufacts.spark;

import ai.gpufacts.CudaDevice;
import ai.gpufacts.DeviceStatus;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** One GPU's status, read on another thread, so that a hung NVML holds up none of Spark's. */
final class LatestStatus {
  /** A sink polls every gauge in a row, and one read serves them all. */
  private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(1);

  /**
   * How long a caller waits for a read. When NVML hangs, {@link CudaDevice#status} gives up after 2
   * seconds and leaves the remaining fields absent, which looks as if the card had refused them.
   * This wait is shorter, so that {@link GpuMetrics} does not leave out those fields' gauges.
   */
  private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(1500);

  private final CudaDevice gpu;
  private FutureTask<DeviceStatus> read;
  private long began;

  /** Begins the first read. */
  LatestStatus(CudaDevice gpu) {
    this.gpu = gpu;
    begin();
  }

  private void begin() {
    began = System.nanoTime();
    read = new FutureTask<>(gpu::status);
    Thread reader = new Thread(read, "gpufacts-metrics");
    reader.setDaemon(true);
    reader.start();
  }

  /** Returns a status that is at most a second old, unless the read takes too long. */
  synchronized Optional<DeviceStatus> fresh() {
    if (read.isDone() && System.nanoTime() - began > FRESH_NANOS) {
      begin();
    }
    return last();
  }

  /** Returns the result of the last read that was begun, unless that takes too long. */
  synchronized Optional<DeviceStatus> last() {
    try {
      long left = PATIENCE_NANOS - (System.nanoTime() - began);
      return Optional.of(read.get(left, TimeUnit.NANOSECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Optional.empty();
    } catch (ExecutionException | TimeoutException e) {
      return Optional.empty();
    }
  }
}
