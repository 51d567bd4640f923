package ai.gpufacts.spark;

import ai.gpufacts.CudaDevice;
import ai.gpufacts.DeviceStatus;
import ai.gpufacts.internal.PolledGpu;
import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;

/**
 * An executor's gauges: the number of its usable GPUs, and each GPU's live status under the names
 * {@code gpu.<ordinal>.<field>}.
 */
final class GpuMetrics {
  /**
   * How long a poll waits for a reading. When NVML hangs, {@link CudaDevice#status} gives up after
   * 2 seconds and leaves the remaining fields absent, which looks as if the card had refused them.
   * This wait is shorter, so that those fields keep their gauges.
   */
  private static final Duration PATIENCE = Duration.ofMillis(1500);

  private final MetricRegistry registry;
  private final boolean metersAtOnce;
  private final Map<Integer, PolledGpu> byOrdinal = new HashMap<>();

  GpuMetrics(MetricRegistry registry, boolean metersAtOnce) {
    this.registry = registry;
    this.metersAtOnce = metersAtOnce;
  }

  /**
   * Registers the one gauge that exists even while the executor has no usable GPU. Spark attaches a
   * plugin's registry to its sinks only once, just after the start, and only if it is not empty.
   * Without this gauge, those of a GPU that answers late would reach no sink.
   */
  void registerCount(Gauge<Integer> usableGpus) {
    registry.register("usableGpus", usableGpus);
  }

  /** Without {@code mayWait}, no time goes to learning which fields the cards refuse. */
  synchronized void register(List<CudaDevice> gpus, boolean mayWait) {
    // Every reading begins before any is waited for. Two addresses can name one GPU.
    List<Integer> added = new ArrayList<>();
    for (CudaDevice gpu : gpus) {
      if (!byOrdinal.containsKey(gpu.ordinal())) {
        byOrdinal.put(gpu.ordinal(), new PolledGpu(gpu, PATIENCE, metersAtOnce));
        added.add(gpu.ordinal());
      }
    }
    added.forEach(ordinal -> new Card(ordinal, mayWait).addGauges());
  }

  synchronized void close() {
    byOrdinal.values().forEach(PolledGpu::close);
  }

  private static Number meanLoad(PolledGpu.Reading reading) {
    OptionalDouble percent =
        reading.usage == null ? OptionalDouble.empty() : reading.usage.busyPercent();
    return percent.isPresent() ? (int) Math.round(percent.getAsDouble()) : null;
  }

  private final class Card {
    private final String prefix;
    private final PolledGpu gpu;

    /** The status at the start, or null if it did not come in time. */
    private final DeviceStatus first;

    Card(int ordinal, boolean mayWait) {
      prefix = "gpu." + ordinal + ".";
      gpu = byOrdinal.get(ordinal);
      first = mayWait ? gpu.last().map(reading -> reading.status).orElse(null) : null;
    }

    void addGauges() {
      addLong("usedMemoryBytes", DeviceStatus::usedMemoryBytes);
      addLong("freeMemoryBytes", DeviceStatus::freeMemoryBytes);
      if (first == null || first.gpuUtilizationPercent().isPresent()) {
        addGauge("gpuUtilizationPercent", GpuMetrics::meanLoad);
      }
      addInt("memoryUtilizationPercent", DeviceStatus::memoryUtilizationPercent);
      addInt("temperatureCelsius", DeviceStatus::temperatureCelsius);
      addInt("powerMilliwatts", DeviceStatus::powerMilliwatts);
      addInt("smClockMegahertz", DeviceStatus::smClockMegahertz);
      addInt("memoryClockMegahertz", DeviceStatus::memoryClockMegahertz);
      addLong("correctedEccErrors", DeviceStatus::correctedEccErrors);
      addLong("uncorrectedEccErrors", DeviceStatus::uncorrectedEccErrors);
      add("throttleReasons", now -> now.throttleReasons().map(Set::size).orElse(null));
      addFlag("powerThrottled", DeviceStatus::isPowerThrottled);
      addFlag("heatThrottled", DeviceStatus::isHeatThrottled);
      addFlag("migEnabled", DeviceStatus::migEnabled);
    }

    private void addInt(String name, Function<DeviceStatus, OptionalInt> field) {
      add(name, field.andThen(value -> value.isPresent() ? value.getAsInt() : null));
    }

    private void addLong(String name, Function<DeviceStatus, OptionalLong> field) {
      add(name, field.andThen(value -> value.isPresent() ? value.getAsLong() : null));
    }

    private void addFlag(String name, Function<DeviceStatus, Optional<Boolean>> field) {
      add(name, field.andThen(value -> value.map(on -> on ? 1 : 0).orElse(null)));
    }

    /**
     * A field that the card refuses gets no gauge. One that is late, or refused later, reads as
     * null.
     */
    private void add(String name, Function<DeviceStatus, Number> field) {
      if (first == null || field.apply(first) != null) {
        addGauge(name, reading -> field.apply(reading.status));
      }
    }

    private void addGauge(String name, Function<PolledGpu.Reading, Number> figure) {
      Gauge<Number> gauge = () -> gpu.refresh().last().map(figure).orElse(null);
      registry.register(prefix + name, gauge);
    }
  }
}
