package ai.gpufacts.spark;

import ai.gpufacts.spark.internal.record.Use;
import ai.gpufacts.spark.internal.record.Use.Figure;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The driver's sums for one stage that may still get buckets. Times are the driver's. */
final class StageTally {
  private static final int MOST_LEAST_BUSY = 3;

  final int id;

  /** The name until it has been written, and null before and after. */
  String name;

  boolean isComplete;
  long lastNews;
  int failures;

  /** Whether a cap has kept some of its figures out of the record. */
  boolean isLeftOut;

  private final long opened;
  private final Map<String, CardClock> cards = new HashMap<>();
  private final Map<String, long[]> sampledAndBusy = new HashMap<>();
  private Use unwritten = new Use();
  private long written;

  StageTally(int id, long now) {
    this.id = id;
    opened = now;
    written = now;
    lastNews = now;
  }

  /** Takes the stage's share of a bucket. {@code isShared} tells of a stage on another executor. */
  void add(String executor, Bucket bucket, Holdings.Held held, long end, boolean isShared) {
    long millis = TimeUnit.NANOSECONDS.toMillis(held.nanos);
    double share = Math.min(1, (double) millis / bucket.length());
    double fresh =
        cards
            .computeIfAbsent(bucket.uuid, uuid -> new CardClock())
            .claim(executor, end, bucket.length());
    unwritten.add(bucket.use, share * fresh);
    long shared = isShared ? millis : TimeUnit.NANOSECONDS.toMillis(held.sharedNanos);
    unwritten.add(Figure.SHARED, Math.round(shared * fresh));
    unwritten.add(Figure.BLURRED, bucket.isBlurredFor(held) ? Math.round(millis * fresh) : 0);
    if (held.peakBytes >= 0) {
      unwritten.add(Figure.PEAK_MEMORY, held.peakBytes);
    }
    long[] own = sampledAndBusy.computeIfAbsent(executor, unseen -> new long[2]);
    own[0] += Math.round(bucket.use.get(Figure.SAMPLED) * share);
    own[1] += Math.round(bucket.use.get(Figure.BUSY) * share);
  }

  int size() {
    return cards.size();
  }

  long unwrittenMillis() {
    return unwritten.get(Figure.HELD);
  }

  /** A running stage is written each time its age has doubled, so a long one takes few events. */
  boolean isDue(long now) {
    return isComplete || now - written >= written - opened;
  }

  /**
   * Returns the keys of an event with all that has not been written, and starts those sums again.
   */
  ObjectNode take(long now) {
    ObjectNode keys = JsonNodeFactory.instance.objectNode().put("stage", id);
    unwritten.write(keys.putObject("use"));
    ArrayNode least = keys.put("executors", sampledAndBusy.size()).putArray("leastBusy");
    sampledAndBusy.entrySet().stream()
        .filter(it -> it.getValue()[0] > 0)
        .sorted(Comparator.comparingDouble(it -> percent(it.getValue())))
        .limit(MOST_LEAST_BUSY)
        .forEach(
            it ->
                least
                    .addObject()
                    .put("executor", it.getKey())
                    .put("busyPercent", Math.round(percent(it.getValue()))));
    unwritten = new Use();
    written = now;
    return keys;
  }

  private static double percent(long[] sums) {
    return 100.0 * sums[1] / sums[0];
  }
}
