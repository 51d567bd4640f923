package ai.gpufacts;

import static ai.gpufacts.OptionalNumbers.asLong;
import static ai.gpufacts.OptionalNumbers.number;

import ai.gpufacts.internal.Fields;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;

/** How some GPUs were used over one span of a {@link UsageMeter}. It is immutable. */
public final class Usage {
  private final Duration span;
  private final List<Gpu> gpus;
  private final String text;

  Usage(Fields fields) {
    span = Duration.ofMillis(fields.number("spanMillis"));
    gpus = fields.list("gpus", Gpu::new);
    text = fields.text("text");
  }

  /**
   * Returns the length of the span.
   *
   * @return the time from its start to its end
   */
  public Duration span() {
    return span;
  }

  /**
   * Returns the figures of each GPU.
   *
   * @return an unmodifiable list, in the order of the meter's GPUs
   */
  public List<Gpu> gpus() {
    return gpus;
  }

  /** Returns the figures and a small chart, as {@code gpufacts usage} prints them. */
  @Override
  public String toString() {
    return text;
  }

  /**
   * How one GPU was used, by all processes. A figure that the card does not give, as under MIG, is
   * empty and never 0.
   */
  public static final class Gpu {
    private final Fields fields;

    private Gpu(Object struct) {
      fields = new Fields(struct);
    }

    /**
     * Returns which GPU this is.
     *
     * @return its UUID, as {@link CudaDevice#uuid} has it
     */
    public String uuid() {
      return fields.text("uuid");
    }

    /**
     * Returns the share of the {@link #sampled} time in which a kernel was running.
     *
     * @return a number from 0 to 100
     */
    public OptionalDouble busyPercent() {
      return fraction("busyPercent");
    }

    /**
     * Returns how much of the span the driver's samples cover. The rest is neither busy nor idle.
     *
     * @return the time, which can differ from the span by the length of one sample
     */
    public Duration sampled() {
      return Duration.ofMillis(fields.number("sampledMillis"));
    }

    /**
     * Returns the most memory that was seen in use.
     *
     * @return the highest reading, in bytes
     */
    public OptionalLong peakMemoryBytes() {
      return asLong(number(fields, "peakMemoryBytes"));
    }

    /**
     * Returns the energy that the card drew, which cards count from Volta on.
     *
     * @return the energy in joules
     */
    public OptionalDouble energyJoules() {
      return fraction("energyJoules");
    }

    /**
     * Returns for how long the power limit held the clocks down, which is normal under full load.
     *
     * @return the time
     */
    public Optional<Duration> powerThrottled() {
      return Optional.ofNullable(number(fields, "powerThrottledMillis")).map(Duration::ofMillis);
    }

    /**
     * Returns for how long heat held the clocks down, which points to poor cooling.
     *
     * @return the time
     */
    public Optional<Duration> heatThrottled() {
      return Optional.ofNullable(number(fields, "heatThrottledMillis")).map(Duration::ofMillis);
    }

    /**
     * Returns the processes that were seen on the GPU, each with its peak.
     *
     * @return at most the 32 largest, in an unmodifiable list; those of other containers may not
     *     show
     */
    public List<GpuProcess> processes() {
      return fields.list("processes", GpuProcess::new);
    }

    /**
     * Returns why each empty figure is empty.
     *
     * @return an unmodifiable map from the figure's key in the JSON, such as {@code busyPercent}
     */
    public Map<String, String> absent() {
      return fields.textsByName("absent");
    }

    private OptionalDouble fraction(String key) {
      Double value = (Double) fields.nullable(key);
      return value == null ? OptionalDouble.empty() : OptionalDouble.of(value);
    }
  }
}
