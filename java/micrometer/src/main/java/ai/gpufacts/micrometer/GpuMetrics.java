package ai.gpufacts.micrometer;

import ai.gpufacts.Cuda;
import ai.gpufacts.CudaDevice;
import ai.gpufacts.CudaException;
import ai.gpufacts.internal.PolledGpu;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Registers meters for every visible GPU, under OpenTelemetry's names.
 *
 * <pre>{@code
 * new GpuMetrics().bindTo(registry);
 * }</pre>
 *
 * <ul>
 *   <li>{@code hw.gpu.utilization} is the share of the time since the last poll in which the card
 *       was busy.
 *   <li>{@code hw.gpu.memory.usage}, {@code hw.gpu.memory.limit} and {@code
 *       hw.gpu.memory.utilization} are the memory in use, all of it, and their ratio.
 *   <li>{@code hw.power}, {@code hw.energy} and {@code hw.temperature} are in watts, joules and
 *       degrees Celsius. The energy counts from the binding.
 *   <li>{@code hw.errors} counts memory errors, with {@code error.type} as {@code corrected} or
 *       {@code uncorrected}.
 *   <li>{@code hw.gpu.throttled} is 1 while the {@code cause}, which is {@code power} or {@code
 *       heat}, slows the card. OpenTelemetry has no name for that.
 * </ul>
 *
 * <p>Each meter has the card's UUID as {@code hw.id}. A figure that the card refuses, or that does
 * not come within a quarter of a second, is NaN, so a hung driver holds up no scrape. On a machine
 * without a usable GPU nothing is registered. No CUDA context is made.
 */
public final class GpuMetrics implements MeterBinder, AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMillis(250);

  private final List<PolledGpu> open = new CopyOnWriteArrayList<>();

  /** Makes the binder, which does no work until it is bound. */
  public GpuMetrics() {}

  /** Starts CUDA, if nothing has yet, and registers the meters. */
  @Override
  public void bindTo(MeterRegistry registry) {
    List<PolledGpu> all = new CopyOnWriteArrayList<>();
    for (CudaDevice gpu : visible()) {
      PolledGpu polled = new PolledGpu(gpu, PATIENCE, true);
      all.add(polled);
      open.add(polled);
      // Every card's reading begins before any is waited for, so that the waits do not add up.
      new CardMeters(
              registry,
              gpu,
              () -> {
                all.forEach(PolledGpu::refresh);
                return polled.last();
              })
          .register();
    }
  }

  private static List<CudaDevice> visible() {
    try {
      return Cuda.getDevices();
    } catch (CudaException noGpu) {
      return Collections.emptyList();
    }
  }

  /** Stops sampling. The meters stay in their registries with their last values. */
  @Override
  public void close() {
    open.forEach(PolledGpu::close);
  }
}
