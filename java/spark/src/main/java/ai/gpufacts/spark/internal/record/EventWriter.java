package ai.gpufacts.spark.internal.record;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Base64;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Numbers the record's events, and writes once what they have in common. Not thread-safe. */
public final class EventWriter {
  private static final Logger LOG = LoggerFactory.getLogger(EventWriter.class);

  private static final int MOST_REPORT_SHAPES = 256;
  private static final int MOST_EARLY_DEPARTURES = 1000;

  private final Consumer<FleetEvent> destination;
  private final LongSupplier droppedEvents;

  /**
   * The texts that an event may refer to by number. A reader keeps only the newest {@link
   * FleetEvent#TEXTS_IN_REACH} texts, and an event's own new texts push older ones out. The writer
   * remembers half that many, so that those new texts do not push out one that the event uses.
   */
  private final Map<String, SharedText> texts = new Recent<>(FleetEvent.TEXTS_IN_REACH / 2);

  private final Map<Long, String> baseByShape = new Recent<>(MOST_REPORT_SHAPES);
  private final Set<String> present = new HashSet<>();

  /** A report can arrive after the news that its sender is lost. The values are the reasons. */
  private final Map<String, String> departed = new Recent<>(MOST_EARLY_DEPARTURES);

  private long nextSequence;
  private long nextText;
  private long droppedAtMark;

  /**
   * Makes a writer.
   *
   * @param droppedEvents counts the events, of any kind, that did not reach the log
   */
  public EventWriter(Consumer<FleetEvent> destination, LongSupplier droppedEvents) {
    this.destination = destination;
    this.droppedEvents = droppedEvents;
  }

  /** Says that the plugin is on, so that an application with no executor still has its tab. */
  public void started() {
    new Draft("started").send();
  }

  /**
   * Writes an event that says nothing, if Spark has dropped any since the last such one. A reader
   * learns of a lost event only from the number of a later one.
   */
  public void markIfDropped() {
    long dropped = droppedEvents.getAsLong();
    if (dropped != droppedAtMark) {
      droppedAtMark = dropped;
      new Draft("mark").send();
    }
  }

  /** Whether an event has been written about this executor, and it has not left since. */
  public boolean knows(String executor) {
    return present.contains(executor);
  }

  /** Writes an event that is about no one executor, and has these keys. */
  public void write(String kind, ObjectNode keys) {
    Draft draft = new Draft(kind);
    draft.body.setAll(keys);
    draft.send();
  }

  /** Begins an event about an executor. It must be posted before the next one is begun. */
  public Draft about(String executor, String kind) {
    Draft draft = new Draft(kind);
    draft.body.put("executor", executor);
    return draft;
  }

  /**
   * Records that an executor has left, if the record knows it. Spark has an event of its own for
   * this, but removes it when it compacts a rolling log.
   */
  public void left(String executor, String reason) {
    if (present.remove(executor)) {
      Draft draft = about(executor, "left");
      draft.body.put("reason", draft.share(reason));
      draft.send();
    }
    departed.put(executor, reason);
  }

  /** Takes an executor out of the record, since it has turned out to be meant for CPU work. */
  public void leftOut(String executor) {
    present.remove(executor);
    about(executor, "leftOut").send();
  }

  /** An event that is being written. */
  public final class Draft {
    public final ObjectNode body = JsonNodeFactory.instance.objectNode();

    private final ObjectNode newTexts = body.objectNode();
    private final long dropped = droppedEvents.getAsLong();

    private Draft(String kind) {
      body.put("version", FleetEvent.VERSION).put("sequence", nextSequence++);
      body.put("time", System.currentTimeMillis()).put("kind", kind);
    }

    /** Returns the number that stands for a text, and adds the text if the log may lack it. */
    public long share(String text) {
      SharedText shared = texts.computeIfAbsent(text, unseen -> new SharedText(nextText++));
      if (shared.droppedWhenSent != dropped) {
        shared.droppedWhenSent = dropped;
        newTexts.put(Long.toString(shared.number), text);
      }
      return shared.number;
    }

    /** Adds a saved report, as edits to the first report of the same shape. */
    public void addReport(String report) {
      String base =
          baseByShape.computeIfAbsent(
              Edits.shapeOf(report),
              shape -> Base64.getEncoder().encodeToString(Packing.pack(report)));
      try {
        String edits = Edits.between(Packing.unpack(Base64.getDecoder().decode(base)), report);
        body.putObject("report").put("base", share(base)).put("edits", Packing.pack(edits));
      } catch (IOException e) {
        LOG.warn("The report of executor {} is not kept: {}", body.get("executor"), e.getMessage());
      }
    }

    public void post() {
      send();
      String executor = body.get("executor").textValue();
      present.add(executor);
      if (departed.containsKey(executor)) {
        left(executor, departed.get(executor));
      }
    }

    private void send() {
      if (!newTexts.isEmpty()) {
        body.set("texts", newTexts);
      }
      destination.accept(new FleetEvent(body));
    }
  }

  private static final class SharedText {
    final long number;

    /** Once the count of dropped events has moved on from this, the text is sent again. */
    long droppedWhenSent = -1;

    SharedText(long number) {
      this.number = number;
    }
  }
}
