package ai.gpufacts.spark.internal.record;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What the record holds of one stage, over all its attempts. Each event gives a new one. */
public final class RecordedStage {
  public final int id;
  public final String name;
  public final Use use;

  /** The number of executors whose GPUs the stage held. */
  public final int executors;

  /** The busy percentage of the executors that did least, by their IDs and the lowest first. */
  public final Map<String, Integer> leastBusy;

  /** The snapshots of failed tasks, with the keys that docs/spark-reference.md lists. */
  public final List<JsonNode> failures;

  RecordedStage(int id) {
    this(id, "", new Use(), 0, Collections.emptyMap(), Collections.emptyList());
  }

  private RecordedStage(
      int id,
      String name,
      Use use,
      int executors,
      Map<String, Integer> leastBusy,
      List<JsonNode> failures) {
    this.id = id;
    this.name = name;
    this.use = use;
    this.executors = executors;
    this.leastBusy = leastBusy;
    this.failures = failures;
  }

  RecordedStage withUse(JsonNode event) {
    Use sum = Use.read(event.path("use")).add(use, 1);
    String newName = event.path("name").asText(name);
    int count = event.path("executors").intValue();
    if (count < executors) {
      // This is about a few tasks that outlived their stage.
      return new RecordedStage(id, newName, sum, executors, leastBusy, failures);
    }
    Map<String, Integer> least = new LinkedHashMap<>();
    event
        .path("leastBusy")
        .forEach(it -> least.put(it.path("executor").asText(), it.path("busyPercent").intValue()));
    return new RecordedStage(id, newName, sum, count, least, failures);
  }

  RecordedStage withFailure(JsonNode failure) {
    List<JsonNode> more = new ArrayList<>(failures);
    more.add(failure);
    return new RecordedStage(id, name, use, executors, leastBusy, more);
  }
}
