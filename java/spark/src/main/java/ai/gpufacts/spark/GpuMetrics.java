package ai.gpufacts.spark;

import ai.gpufacts.CudaDevice;
import ai.gpufacts.DeviceStatus;
import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import java.util.List;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Registers an executor's gauges: the number of its usable GPUs, and each GPU's live status under
 * the names {@code gpu.<ordinal>.<field>}.
 */
final class GpuMetrics {
  private final MetricRegistry registry;
  private final String prefix;
  private final LatestStatus status;

  /** The status at the start, or null if it did not come in time. */
  private DeviceStatus first;

  private GpuMetrics(MetricRegistry registry, CudaDevice gpu) {
    this.registry = registry;
    prefix = "gpu." + gpu.ordinal() + ".";
    status = new LatestStatus(gpu);
  }

  /**
   * Registers the one gauge that exists even while the executor has no usable GPU. Spark attaches a
   * plugin's registry to its sinks only once, just after the start, and only if it is not empty.
   * Without this gauge, those of a GPU that answers late would reach no sink.
   */
  static void registerCount(MetricRegistry registry, Gauge<Integer> usableGpus) {
    registry.register("usableGpus", usableGpus);
  }

  /** Without {@code mayWait}, no time goes to learning which fields the cards refuse. */
  static void register(MetricRegistry registry, List<CudaDevice> gpus, boolean mayWait) {
    // Every read begins before any is waited for.
    List<GpuMetrics> all =
        gpus.stream().map(gpu -> new GpuMetrics(registry, gpu)).collect(Collectors.toList());
    for (GpuMetrics metrics : all) {
      metrics.first = mayWait ? metrics.status.last().orElse(null) : null;
      metrics.addGauges();
    }
  }

  private void addGauges() {
    addLong("usedMemoryBytes", DeviceStatus::usedMemoryBytes);
    addLong("freeMemoryBytes", DeviceStatus::freeMemoryBytes);
    addInt("gpuUtilizationPercent", DeviceStatus::gpuUtilizationPercent);
    addInt("memoryUtilizationPercent", DeviceStatus::memoryUtilizationPercent);
    addInt("temperatureCelsius", DeviceStatus::temperatureCelsius);
    addInt("powerMilliwatts", DeviceStatus::powerMilliwatts);
    addInt("smClockMegahertz", DeviceStatus::smClockMegahertz);
    addInt("memoryClockMegahertz", DeviceStatus::memoryClockMegahertz);
    addLong("correctedEccErrors", DeviceStatus::correctedEccErrors);
    addLong("uncorrectedEccErrors", DeviceStatus::uncorrectedEccErrors);
    add("throttleReasons", now -> now.throttleReasons().map(Set::size).orElse(null));
    add("migEnabled", now -> now.migEnabled().map(on -> on ? 1 : 0).orElse(null));
  }

  private void addInt(String name, Function<DeviceStatus, OptionalInt> field) {
    add(name, field.andThen(value -> value.isPresent() ? value.getAsInt() : null));
  }

  private void addLong(String name, Function<DeviceStatus, OptionalLong> field) {
    add(name, field.andThen(value -> value.isPresent() ? value.getAsLong() : null));
  }

  /**
   * A field that the card refuses gets no gauge. One that is late, or refused later, reads as null.
   */
  private void add(String name, Function<DeviceStatus, Number> field) {
    Gauge<Number> gauge = () -> status.fresh().map(field).orElse(null);
    boolean isRefused = first != null && field.apply(first) == null;
    // Two addresses can name one GPU.
    if (!isRefused && !registry.getNames().contains(prefix + name)) {
      registry.register(prefix + name, gauge);
    }
  }
}
