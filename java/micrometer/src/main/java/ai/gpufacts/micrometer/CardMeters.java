package ai.gpufacts.micrometer;

import ai.gpufacts.CudaDevice;
import ai.gpufacts.DeviceStatus;
import ai.gpufacts.internal.PolledGpu.Reading;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/** The meters of one GPU. */
final class CardMeters {
  private final MeterRegistry registry;
  private final Supplier<Optional<Reading>> poll;
  private final Tags tags;
  private final double totalBytes;

  CardMeters(MeterRegistry registry, CudaDevice gpu, Supplier<Optional<Reading>> poll) {
    this.registry = registry;
    this.poll = poll;
    totalBytes = gpu.totalMemoryBytes();
    tags =
        Tags.of(
            "hw.id",
            gpu.uuid(),
            "hw.type",
            "gpu",
            "hw.vendor",
            "NVIDIA",
            "hw.model",
            gpu.name(),
            "hw.name",
            "cuda:" + gpu.ordinal());
  }

  void register() {
    gauge("hw.gpu.utilization", null, it -> it.usage.busyPercent().orElse(Double.NaN) / 100);
    gauge("hw.gpu.memory.usage", "bytes", it -> value(it.status.usedMemoryBytes()));
    gauge("hw.gpu.memory.utilization", null, it -> value(it.status.usedMemoryBytes()) / totalBytes);
    // The registry holds a counter's object only weakly, and this gauge keeps it alive.
    Gauge.builder("hw.gpu.memory.limit", this, it -> it.totalBytes)
        .strongReference(true)
        .baseUnit("bytes")
        .tags(tags)
        .register(registry);
    gauge("hw.power", "watts", it -> value(it.status.powerMilliwatts()) / 1000);
    gauge("hw.temperature", "celsius", it -> value(it.status.temperatureCelsius()));
    throttled("power", DeviceStatus::isPowerThrottled);
    throttled("heat", DeviceStatus::isHeatThrottled);
    counter(
        "hw.energy", "joules", it -> it.usage.energyJoules().isPresent() ? it.joules : Double.NaN);
    counter(
        "hw.errors", null, it -> value(it.status.correctedEccErrors()), "error.type", "corrected");
    counter(
        "hw.errors",
        null,
        it -> value(it.status.uncorrectedEccErrors()),
        "error.type",
        "uncorrected");
  }

  private void throttled(String cause, Function<DeviceStatus, Optional<Boolean>> flag) {
    gauge(
        "hw.gpu.throttled",
        null,
        it -> flag.apply(it.status).map(is -> is ? 1.0 : 0.0).orElse(Double.NaN),
        "cause",
        cause);
  }

  private void gauge(String name, String unit, ToDoubleFunction<Reading> figure, String... more) {
    Gauge.builder(name, this, it -> it.read(figure))
        .baseUnit(unit)
        .tags(tags.and(more))
        .register(registry);
  }

  private void counter(String name, String unit, ToDoubleFunction<Reading> figure, String... more) {
    FunctionCounter.builder(name, this, it -> it.read(figure))
        .baseUnit(unit)
        .tags(tags.and(more))
        .register(registry);
  }

  private double read(ToDoubleFunction<Reading> figure) {
    return poll.get().map(figure::applyAsDouble).orElse(Double.NaN);
  }

  private static double value(OptionalLong figure) {
    return figure.isPresent() ? figure.getAsLong() : Double.NaN;
  }

  private static double value(OptionalInt figure) {
    return figure.isPresent() ? figure.getAsInt() : Double.NaN;
  }
}
