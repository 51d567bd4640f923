package ai.gpufacts.spark.internal.record;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.Serializable;
import java.util.Arrays;
import java.util.OptionalDouble;

/** A sum of how GPUs were used. Two GPUs that are held for a second count as two seconds. */
public final class Use implements Serializable {
  private static final long serialVersionUID = 1;
  private static final long ABSENT = -1;

  /** The figures, with their keys in the record. */
  public enum Figure {
    HELD("heldMillis"),
    SAMPLED("sampledMillis"),
    BUSY("busyMillis"),
    SHARED("sharedMillis"),
    BLURRED("blurredMillis"),
    PEAK_MEMORY("peakMemoryBytes"),
    ENERGY("energyMillijoules"),
    ENERGY_COUNTED("energyCountedMillis"),
    POWER_THROTTLED("powerThrottledMillis"),
    HEAT_THROTTLED("heatThrottledMillis");

    private final String key;

    Figure(String key) {
      this.key = key;
    }
  }

  private static final Figure[] FIGURES = Figure.values();

  private final long[] values = new long[FIGURES.length];

  /** Makes a sum in which every figure is absent. */
  public Use() {
    Arrays.fill(values, ABSENT);
  }

  static Use read(JsonNode object) {
    Use use = new Use();
    for (Figure figure : FIGURES) {
      JsonNode value = object.path(figure.key);
      if (value.isIntegralNumber() && value.longValue() >= 0) {
        use.add(figure, value.longValue());
      } else if (!value.isMissingNode()) {
        throw new IllegalArgumentException(figure.key + " is no count");
      }
    }
    return use;
  }

  /** Puts the figures that are not absent into the object, and returns it. */
  public ObjectNode write(ObjectNode object) {
    Arrays.stream(FIGURES).filter(this::has).forEach(figure -> object.put(figure.key, get(figure)));
    return object;
  }

  public boolean has(Figure figure) {
    return values[figure.ordinal()] != ABSENT;
  }

  /** Returns a figure, or 0 if it is absent. */
  public long get(Figure figure) {
    return Math.max(0, values[figure.ordinal()]);
  }

  public Use add(Figure figure, long value) {
    values[figure.ordinal()] =
        figure == Figure.PEAK_MEMORY ? Math.max(get(figure), value) : get(figure) + value;
    return this;
  }

  /** Adds a part, from 0 to 1, of another sum. A peak is not divided. */
  public Use add(Use other, double part) {
    for (Figure figure : FIGURES) {
      if (other.has(figure)) {
        add(figure, Math.round(other.get(figure) * (figure == Figure.PEAK_MEMORY ? 1 : part)));
      }
    }
    return this;
  }

  /** Returns how much of the held time a figure makes up, from 0 to 1. */
  public double shareOf(Figure figure) {
    return Math.min(1, (double) get(figure) / Math.max(1, get(Figure.HELD)));
  }

  /** Returns how much of the sampled time was busy, unless none was sampled. */
  public OptionalDouble busyPercent() {
    long sampled = get(Figure.SAMPLED);
    return sampled == 0
        ? OptionalDouble.empty()
        : OptionalDouble.of(100.0 * get(Figure.BUSY) / sampled);
  }
}
