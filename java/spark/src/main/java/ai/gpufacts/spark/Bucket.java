package ai.gpufacts.spark;

import ai.gpufacts.Usage;
import ai.gpufacts.spark.internal.record.Use;
import ai.gpufacts.spark.internal.record.Use.Figure;
import java.io.Serializable;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** How one GPU was used over a few seconds, and which stages held it meanwhile. */
final class Bucket implements Serializable {
  private static final long serialVersionUID = 1;

  /** A stage that has less of a bucket than this gets too much of the load around it. */
  private static final double LEAST_OWN_SHARE = 0.8;

  final String uuid;

  /**
   * The end by the executor's {@link System#nanoTime}, in milliseconds. Hosts' clocks may differ.
   */
  final long end;

  /**
   * The card's figures, in which the held time is the bucket's length. The meter's peak is left
   * out, since it may be from a moment when a stage had no task.
   */
  final Use use;

  final Holdings.Held[] stages;

  /** The driver's reason for giving no load over a whole second or more, or null. */
  final String whyUnmeasured;

  Bucket(String uuid, long end, Use use, Holdings.Held[] stages, String whyUnmeasured) {
    this.uuid = uuid;
    this.end = end;
    this.use = use;
    this.stages = stages.clone();
    this.whyUnmeasured = whyUnmeasured;
  }

  static Bucket of(Usage.Gpu gpu, Duration span, long end, Holdings.Held[] stages) {
    Use use = new Use().add(Figure.HELD, span.toMillis());
    long sampled = gpu.sampled().toMillis();
    gpu.busyPercent()
        .ifPresent(
            percent ->
                use.add(Figure.SAMPLED, sampled)
                    .add(Figure.BUSY, Math.round(sampled * percent / 100)));
    gpu.energyJoules()
        .ifPresent(
            joules ->
                use.add(Figure.ENERGY, Math.round(joules * 1000))
                    .add(Figure.ENERGY_COUNTED, span.toMillis()));
    gpu.powerThrottled().ifPresent(time -> use.add(Figure.POWER_THROTTLED, time.toMillis()));
    gpu.heatThrottled().ifPresent(time -> use.add(Figure.HEAT_THROTTLED, time.toMillis()));
    return new Bucket(
        gpu.uuid(),
        end,
        use,
        stages,
        span.getSeconds() > 0 ? gpu.absent().get("busyPercent") : null);
  }

  /**
   * The gaps between a stage's tasks are its own time, unless another stage may have filled them.
   */
  boolean isBlurredFor(Holdings.Held held) {
    long ownNanos = stages.length == 1 ? held.spanNanos : held.nanos;
    return TimeUnit.NANOSECONDS.toMillis(ownNanos) < LEAST_OWN_SHARE * length();
  }

  long length() {
    return Math.max(1, use.get(Figure.HELD));
  }
}
