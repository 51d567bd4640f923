package ai.gpufacts.spark.internal.record;

import ai.gpufacts.spark.internal.Interner;
import ai.gpufacts.spark.internal.record.Note.Level;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;

/** The fleet as its events describe it. The live tab and the History Server read them alike. */
public final class RecordedFleet {
  /** Under dynamic allocation executors come and go without end, so the oldest are forgotten. */
  static final int MOST_DEPARTED = 10_000;

  private final Map<String, RecordedExecutor> executors = new LinkedHashMap<>();
  private final Queue<String> departed = new ArrayDeque<>();
  private final TreeMap<Long, NumberedText> texts = new TreeMap<>();
  private final RecordedUsage usage = new RecordedUsage();
  private final Interner pool = new Interner();

  private long nextSequence;
  private long missingEvents;
  private long unreadableEvents;
  private long forgottenExecutors;
  private long newestVersion;

  /** Takes the next event. One that cannot be read is counted, and changes no executor. */
  public synchronized void read(JsonNode event) {
    JsonNode version = event.path("version");
    newestVersion = Math.max(newestVersion, version.longValue());
    long sequence = Math.max(nextSequence, event.path("sequence").longValue());
    missingEvents += sequence - nextSequence;
    nextSequence = sequence + 1;
    try {
      if (!version.isIntegralNumber() || version.longValue() < 1) {
        unreadableEvents++;
      } else if (version.longValue() <= FleetEvent.VERSION) {
        readKnownVersion(event);
      }
    } catch (IllegalArgumentException | IOException e) {
      unreadableEvents++;
    }
  }

  private void readKnownVersion(JsonNode event) throws IOException {
    JsonNode newTexts = event.path("texts");
    newTexts
        .fieldNames()
        .forEachRemaining(
            number -> text(Long.parseLong(number)).value = string(newTexts.get(number)));
    String kind = string(event.path("kind"));
    switch (kind) {
      case "arrived":
      case "refused":
        keep(described(event, kind.equals("refused")));
        break;
      case "warned":
        keep(warned(event));
        break;
      case "decided":
        keep(decided(event));
        break;
      case "left":
        keep(left(event));
        break;
      case "leftOut":
        executors.remove(string(event.path("executor")));
        break;
      case "usage":
        usage.readFleet(event);
        break;
      case "stageUsed":
        usage.readStage(event);
        break;
      case "taskFailed":
        usage.readFailure(event);
        break;
      default:
        // This is "started" or "mark", or a kind that a later release has added.
        break;
    }
  }

  private RecordedExecutor described(JsonNode event, boolean isRefused) throws IOException {
    RecordedExecutor executor = copyOf(event);
    executor.host = string(event.path("host"));
    executor.setup = pool.intern(new Setup(event));
    executor.reportedAt = event.path("time").longValue();
    executor.isRefused = isRefused;
    executor.wasGivenGpus = event.path("givenGpus").booleanValue();
    List<String> uuids = new ArrayList<>();
    event.path("cards").forEach(card -> card.path("uuids").forEach(id -> uuids.add(string(id))));
    executor.uuids = uuids.toArray(new String[0]);

    List<Note> notes = new ArrayList<>();
    if (isRefused) {
      NumberedText remedy = event.has("remedy") ? text(event.get("remedy")) : null;
      notes.add(pool.intern(new Note(Level.REFUSED, "", text(event.path("reason")), null, remedy)));
    }
    event.path("findings").forEach(finding -> notes.add(finding(finding)));
    event.path("warnings").forEach(number -> notes.add(warning(number)));
    executor.ownNotes = pool.intern(notes);

    JsonNode report = event.path("report");
    executor.reportBase = report.isObject() ? text(report.path("base")) : null;
    executor.reportEdits = report.path("edits").binaryValue();
    if (report.isObject() && executor.reportEdits == null) {
      throw new IllegalArgumentException("the report has no edits");
    }
    return executor;
  }

  private Note finding(JsonNode finding) {
    return pool.intern(
        new Note(
            levelOf(string(finding.path("severity"))),
            string(finding.path("code")),
            text(finding.path("summary")),
            text(finding.path("evidence")),
            text(finding.path("remedy"))));
  }

  private static Level levelOf(String severity) {
    switch (severity) {
      case "error":
        return Level.ERROR;
      case "info":
        return Level.INFO;
      default:
        // A severity that a later release has added should be seen, and not pass for harmless.
        return Level.WARNING;
    }
  }

  private Note warning(JsonNode number) {
    return pool.intern(new Note(Level.WARNING, "", text(number), null, null));
  }

  private RecordedExecutor warned(JsonNode event) {
    RecordedExecutor executor = copyOf(event);
    Note warning = warning(event.path("warning"));
    if (!executor.driversNotes.contains(warning)) {
      executor.driversNotes = new ArrayList<>(executor.driversNotes);
      executor.driversNotes.add(warning);
    }
    return executor;
  }

  private RecordedExecutor decided(JsonNode event) {
    RecordedExecutor executor = copyOf(event);
    Map<String, Boolean> workarounds = new TreeMap<>(executor.workarounds);
    workarounds.merge(
        string(event.path("workaround")), event.path("applies").booleanValue(), Boolean::logicalOr);
    executor.workarounds = pool.intern(workarounds);
    return executor;
  }

  private RecordedExecutor left(JsonNode event) {
    RecordedExecutor executor = copyOf(event);
    if (!executor.hasLeft()) {
      executor.departure = text(event.path("reason"));
      executor.leftAt = event.path("time").longValue();
      departed.add(executor.id);
    }
    return executor;
  }

  private RecordedExecutor copyOf(JsonNode event) {
    String id = string(event.path("executor"));
    RecordedExecutor known = executors.get(id);
    return known == null ? new RecordedExecutor(id) : known.copy();
  }

  private void keep(RecordedExecutor executor) {
    executors.put(executor.id, executor);
    if (departed.size() > MOST_DEPARTED) {
      executors.remove(departed.remove());
      forgottenExecutors++;
    }
  }

  private static String string(JsonNode value) {
    if (!value.isTextual()) {
      throw new IllegalArgumentException("a string is expected");
    }
    return value.textValue();
  }

  private NumberedText text(JsonNode number) {
    if (!number.isIntegralNumber()) {
      throw new IllegalArgumentException("a text's number is expected");
    }
    return text(number.longValue());
  }

  private NumberedText text(long number) {
    NumberedText text = texts.computeIfAbsent(number, unseen -> new NumberedText());
    if (texts.size() > FleetEvent.TEXTS_IN_REACH) {
      texts.pollFirstEntry();
    }
    return text;
  }

  /** Returns the executors in the order of their numbers, or none if the record is too new. */
  public synchronized List<RecordedExecutor> executors() {
    List<RecordedExecutor> shown =
        isTooNew() ? new ArrayList<>() : new ArrayList<>(executors.values());
    if (shown.stream().anyMatch(executor -> executor.wasGivenGpus)) {
      // These did CPU work, and had left by the time that the application first asked for GPUs.
      shown.removeIf(it -> it.setup != null && !it.wasGivenGpus && !it.isRefused);
    }
    shown.sort(
        Comparator.comparing((RecordedExecutor it) -> it.id.length()).thenComparing(it -> it.id));
    return shown;
  }

  /** Returns the usage so far, which later events do not change. */
  public synchronized RecordedUsage usage() {
    return usage.copy();
  }

  public synchronized Optional<RecordedExecutor> executor(String id) {
    return Optional.ofNullable(isTooNew() ? null : executors.get(id));
  }

  /** Returns why nothing of the record can be shown, if that is so. */
  public synchronized Optional<String> refusal() {
    if (!isTooNew()) {
      return Optional.empty();
    }
    return Optional.of(
        "This application's GPU record has version "
            + newestVersion
            + ", and this gpufacts-spark jar reads up to version "
            + FleetEvent.VERSION
            + ". Give the History Server a newer jar.");
  }

  private boolean isTooNew() {
    return newestVersion > FleetEvent.VERSION;
  }

  /** Returns a sentence for each way in which the record is known not to be whole. */
  public synchronized List<String> gaps() {
    List<String> gaps = new ArrayList<>();
    if (missingEvents > 0) {
      gaps.add(
          "The event log lacks "
              + missingEvents
              + " of the plugin's events. Spark drops events when its queue is full: raise"
              + " spark.scheduler.listenerbus.eventqueue.capacity.");
    }
    if (unreadableEvents > 0) {
      gaps.add(unreadableEvents + " of the plugin's events could not be read.");
    }
    if (forgottenExecutors > 0) {
      gaps.add(
          "Of the executors that have left, only the last "
              + MOST_DEPARTED
              + " are shown, and not the "
              + forgottenExecutors
              + " before them.");
    }
    return gaps;
  }
}
