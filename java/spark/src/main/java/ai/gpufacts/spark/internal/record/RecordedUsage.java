package ai.gpufacts.spark.internal.record;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** How the fleet's GPUs were used, as the record's events describe it. Not thread-safe. */
public final class RecordedUsage {
  /** A streaming job has stages without end, so the oldest are forgotten. */
  static final int MOST_STAGES = 5000;

  /** This is the year 9999, which keeps the arithmetic on a damaged log's times in range. */
  private static final long LATEST_TIME = 253_402_300_799_000L;

  private final TreeMap<Integer, RecordedStage> stages = new TreeMap<>();
  private Timeline timeline = new Timeline();
  private String whyUnmeasured = "";
  private long stagesLeftOut;
  private long failuresLeftOut;

  /** Takes an event of the kind "usage". */
  void readFleet(JsonNode event) {
    Map<Long, Use> slots = new HashMap<>();
    for (JsonNode slot : event.path("slots")) {
      long start = slot.path("start").longValue();
      if (start <= 0 || start > LATEST_TIME) {
        throw new IllegalArgumentException("a slot has no start");
      }
      slots.put(start, Use.read(slot));
    }
    slots.forEach(timeline::add);
    whyUnmeasured = event.path("unmeasured").asText(whyUnmeasured);
    stagesLeftOut += event.path("stagesLeftOut").longValue();
    failuresLeftOut += event.path("failuresLeftOut").longValue();
  }

  /** Takes an event of the kind "stageUsed". */
  void readStage(JsonNode event) {
    keep(stageOf(event).withUse(event));
  }

  /** Takes an event of the kind "taskFailed". */
  void readFailure(JsonNode event) {
    if (!event.path("failure").isObject()) {
      throw new IllegalArgumentException("a failure is expected");
    }
    keep(stageOf(event).withFailure(event.get("failure")));
  }

  private RecordedStage stageOf(JsonNode event) {
    if (!event.path("stage").isIntegralNumber()) {
      throw new IllegalArgumentException("a stage's number is expected");
    }
    int id = event.get("stage").intValue();
    return stages.getOrDefault(id, new RecordedStage(id));
  }

  private void keep(RecordedStage stage) {
    stages.put(stage.id, stage);
    if (stages.size() > MOST_STAGES) {
      failuresLeftOut += stages.pollFirstEntry().getValue().failures.size();
      stagesLeftOut++;
    }
  }

  RecordedUsage copy() {
    RecordedUsage copy = new RecordedUsage();
    copy.stages.putAll(stages);
    copy.timeline = timeline.copy();
    copy.whyUnmeasured = whyUnmeasured;
    copy.stagesLeftOut = stagesLeftOut;
    copy.failuresLeftOut = failuresLeftOut;
    return copy;
  }

  public Timeline timeline() {
    return timeline;
  }

  /** Returns the stages in the order of their numbers. */
  public Collection<RecordedStage> stages() {
    return stages.values();
  }

  /** Returns the latest reason why a GPU gave no load, or empty text. */
  public String whyUnmeasured() {
    return whyUnmeasured;
  }

  /** Returns how many stages lack all or a part of their figures, because of a cap. */
  public long stagesLeftOut() {
    return stagesLeftOut;
  }

  public long failuresLeftOut() {
    return failuresLeftOut;
  }

  /** Returns all of it in the form that the tab offers for download. */
  public ObjectNode toJson() {
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("schema", 1);
    write(timeline.total(), json.putObject("total"));
    if (!whyUnmeasured.isEmpty()) {
      json.put("unmeasured", whyUnmeasured);
    }
    ArrayNode slots = json.put("slotMillis", timeline.slotMillis()).putArray("slots");
    timeline.slots().forEach((start, use) -> write(use, slots.addObject().put("start", start)));
    ArrayNode all = json.putArray("stages");
    for (RecordedStage stage : stages()) {
      ObjectNode one = all.addObject().put("stage", stage.id).put("name", stage.name);
      ArrayNode least =
          write(stage.use, one).put("executors", stage.executors).putArray("leastBusy");
      stage.leastBusy.forEach(
          (id, percent) -> least.addObject().put("executor", id).put("busyPercent", percent));
      one.putArray("failures").addAll(stage.failures);
    }
    return json.put("stagesLeftOut", stagesLeftOut).put("failuresLeftOut", failuresLeftOut);
  }

  private static ObjectNode write(Use use, ObjectNode object) {
    use.busyPercent()
        .ifPresent(percent -> object.put("busyPercent", Math.round(percent * 10) / 10.0));
    return use.write(object);
  }
}
