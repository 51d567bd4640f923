package ai.gpufacts.spark;

import ai.gpufacts.spark.internal.record.Timeline;
import ai.gpufacts.spark.internal.record.Use;
import ai.gpufacts.spark.internal.record.Use.Figure;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;

/**
 * Assigns the executors' buckets to stages and to the fleet's timeline, and writes the sums as
 * events of the record. Each event adds to the ones before it, so a finished stage is forgotten
 * here.
 */
final class UsageLedger {
  /** How often {@link #write} is to be called. */
  static final long WRITE_SECONDS = 10;

  // These cap what a streaming job writes in an hour. Short stages leave room for long ones.
  static final int MOST_STAGE_EVENTS = 2000;
  static final int MOST_EVENTS_OF_SHORT_STAGES = 1500;
  static final int MOST_FAILURES = 100;
  private static final long SHORT_MILLIS = 10_000;

  /** An executor's last buckets of a stage come within two batches. */
  private static final long LINGER_MILLIS = 15_000;

  /**
   * This bounds the sums in memory, each for a stage and a GPU, even if Spark drops a stage's end.
   */
  private static final int MOST_OPEN_SUMS = 100_000;

  private static final int MOST_NAME_CHARACTERS = 200;

  private final BiConsumer<String, ObjectNode> record;
  private final UnaryOperator<String> redact;
  private final LongSupplier clock;
  private final Map<Integer, StageTally> stages = new LinkedHashMap<>();
  private final Map<Long, Use> slots = new TreeMap<>();
  private final Map<String, Card> cards = new HashMap<>();

  /** The executors that still owe their last batch. */
  private final Set<String> measuring = new HashSet<>();

  private ObjectNode news = JsonNodeFactory.instance.objectNode();
  private long hour;
  private int stageEvents;
  private int failureEvents;

  /** The latest that is known of one GPU, whichever executor has it. */
  private static final class Card {
    final CardClock clock = new CardClock();
    long lastNews;
    String holder;
    int stage;
    long heldUntil;
  }

  UsageLedger(
      BiConsumer<String, ObjectNode> record, UnaryOperator<String> redact, LongSupplier clock) {
    this.record = record;
    this.redact = redact;
    this.clock = clock;
  }

  synchronized void expect(String executor) {
    measuring.add(executor);
  }

  synchronized void expectNoMore(String executor) {
    measuring.remove(executor);
    notifyAll();
  }

  synchronized void stageSubmitted(int id, String name) {
    StageTally stage = stage(id);
    String shown = redact.apply(name);
    stage.name = shown.substring(0, Math.min(shown.length(), MOST_NAME_CHARACTERS));
    stage.isComplete = false;
  }

  synchronized void stageCompleted(int id) {
    stage(id).isComplete = true;
  }

  private StageTally stage(int id) {
    long now = clock.getAsLong();
    StageTally stage = stages.computeIfAbsent(id, unseen -> new StageTally(id, now));
    stage.lastNews = now;
    return stage;
  }

  /** Takes a bucket that was sent at that time of the executor's clock. */
  synchronized void add(String executor, long sent, Bucket bucket) {
    long end = clock.getAsLong() - (sent - bucket.end);
    long start = end - bucket.length();
    Card card = cards.computeIfAbsent(bucket.uuid, uuid -> new Card());
    card.lastNews = end;
    double fresh = card.clock.claim(executor, end, bucket.length());
    spread(bucket, end - Math.round(bucket.length() * fresh), end);
    for (Holdings.Held held : bucket.stages) {
      boolean isShared =
          card.heldUntil - start > bucket.length() / 2
              && card.stage != held.stage
              && !executor.equals(card.holder);
      stage(held.stage).add(executor, bucket, held, end, isShared);
      card.holder = executor;
      card.stage = held.stage;
      card.heldUntil = end;
    }
    if (bucket.whyUnmeasured != null) {
      news.put("unmeasured", redact.apply(bucket.whyUnmeasured));
    }
  }

  private void spread(Bucket bucket, long start, long end) {
    for (long slot = start - start % Timeline.SLOT_MILLIS;
        slot < end;
        slot += Timeline.SLOT_MILLIS) {
      double part =
          (double) (Math.min(end, slot + Timeline.SLOT_MILLIS) - Math.max(start, slot))
              / bucket.length();
      Use use = slots.computeIfAbsent(slot, unseen -> new Use());
      for (Figure figure : new Figure[] {Figure.HELD, Figure.SAMPLED, Figure.BUSY}) {
        if (bucket.use.has(figure)) {
          use.add(figure, Math.round(bucket.use.get(figure) * part));
        }
      }
    }
  }

  synchronized void add(String executor, TaskFailure failure) {
    renewCaps();
    if (stage(failure.stage).failures++ >= TaskFailure.MOST_FOR_A_STAGE) {
      return;
    }
    if (failureEvents++ < MOST_FAILURES) {
      ObjectNode keys = news.objectNode().put("stage", failure.stage);
      record.accept("taskFailed", keys.set("failure", failure.toJson(executor, redact)));
    } else {
      count("failuresLeftOut");
    }
  }

  private void renewCaps() {
    long current = TimeUnit.MILLISECONDS.toHours(clock.getAsLong());
    if (current != hour) {
      hour = current;
      stageEvents = 0;
      failureEvents = 0;
    }
  }

  private void count(String key) {
    news.put(key, news.path(key).longValue() + 1);
  }

  /** Writes what is due, and forgets what can get no more buckets. */
  synchronized void write() {
    long now = clock.getAsLong();
    long sums = stages.values().stream().mapToLong(stage -> 1 + stage.size()).sum();
    for (Iterator<StageTally> open = stages.values().iterator(); open.hasNext(); ) {
      StageTally stage = open.next();
      boolean isOver =
          stage.isComplete && now - stage.lastNews >= LINGER_MILLIS || sums > MOST_OPEN_SUMS;
      if (isOver || stage.isDue(now)) {
        writeStage(stage, now);
      }
      if (isOver) {
        sums -= 1 + stage.size();
        open.remove();
      }
    }
    cards.values().removeIf(card -> now - card.lastNews > 4 * LINGER_MILLIS);
    if (!slots.isEmpty() || !news.isEmpty()) {
      ArrayNode all = news.putArray("slots");
      slots.forEach((start, use) -> use.write(all.addObject().put("start", start)));
      record.accept("usage", news);
      slots.clear();
      news = news.objectNode();
    }
  }

  private void writeStage(StageTally stage, long now) {
    long millis = stage.unwrittenMillis();
    if (millis == 0) {
      return;
    }
    renewCaps();
    ObjectNode keys = stage.take(now);
    if (stageEvents < (millis < SHORT_MILLIS ? MOST_EVENTS_OF_SHORT_STAGES : MOST_STAGE_EVENTS)) {
      stageEvents++;
      record.accept("stageUsed", stage.name == null ? keys : keys.put("name", stage.name));
      stage.name = null;
    } else if (!stage.isLeftOut) {
      stage.isLeftOut = true;
      count("stagesLeftOut");
    }
  }

  /** Waits up to a second for the last batches of executors that are stopping, and writes all. */
  synchronized void close() {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);
    try {
      while (!measuring.isEmpty() && deadline - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    stages.values().forEach(stage -> stage.isComplete = true);
    write();
  }
}
