package ai.gpufacts.spark.internal.record;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.scheduler.SparkListenerEvent;

/**
 * One line of the record in Spark's event log, whose format docs/spark-reference.md describes.
 *
 * <p>Spark writes this class's name into the log and reads the line back by it, so the class can
 * never be moved or renamed. It takes any keys with any values, because Spark abandons the rest of
 * a log at an event that it cannot bind.
 */
public final class FleetEvent implements SparkListenerEvent {
  /** The version of the format that this build writes, and the newest that it reads. */
  public static final int VERSION = 1;

  /** An event refers only to the texts that were most recently numbered, up to this many. */
  static final int TEXTS_IN_REACH = 4096;

  private final ObjectNode body;

  /** Called by Spark, when it reads a log. */
  public FleetEvent() {
    this(JsonNodeFactory.instance.objectNode());
  }

  public FleetEvent(ObjectNode body) {
    this.body = body;
  }

  public ObjectNode body() {
    return body;
  }

  @JsonAnyGetter
  Map<String, JsonNode> keys() {
    Map<String, JsonNode> keys = new LinkedHashMap<>();
    body.fieldNames().forEachRemaining(key -> keys.put(key, body.get(key)));
    return keys;
  }

  @JsonAnySetter
  void put(String key, JsonNode value) {
    body.set(key, value);
  }
}
