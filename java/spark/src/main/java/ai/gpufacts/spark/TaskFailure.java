package ai.gpufacts.spark;

import ai.gpufacts.CudaDevice;
import ai.gpufacts.DeviceStatus;
import ai.gpufacts.GpuProcess;
import ai.gpufacts.GpuProcesses;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;

/** A task that has failed, and the state of its GPUs just afterwards. */
final class TaskFailure implements Serializable {
  /** A stage that fails does so in many tasks, and the first few tell the story. */
  static final int MOST_FOR_A_STAGE = 3;

  private static final long serialVersionUID = 1;
  private static final int MOST_HOLDERS = 5;
  private static final int MOST_GPUS = 4;
  private static final int MOST_CHARACTERS = 300;
  private static final String TRACEBACK = "Traceback (most recent call last):";

  final int stage;

  private final long task;
  private final String reason;
  private final ArrayNode gpus = JsonNodeFactory.instance.arrayNode();

  TaskFailure(int stage, long task, String reason) {
    this.stage = stage;
    this.task = task;
    this.reason = headline(reason);
  }

  /**
   * Java names an error on its first line, and Python after the indented lines of its last
   * traceback.
   */
  private static String headline(String error) {
    int traceback = error.lastIndexOf(TRACEBACK);
    if (traceback >= 0) {
      for (String line : error.substring(traceback + TRACEBACK.length()).split("\\R")) {
        if (!line.isEmpty() && !Character.isWhitespace(line.charAt(0))) {
          return line;
        }
      }
    }
    return error.split("\\R", 2)[0];
  }

  /** Asks the driver, which may take seconds if it hangs. */
  TaskFailure lookAt(List<CudaDevice> devices) {
    for (CudaDevice device : devices.subList(0, Math.min(devices.size(), MOST_GPUS))) {
      DeviceStatus status = device.status();
      ObjectNode gpu =
          gpus.addObject()
              .put("uuid", device.uuid())
              .put("totalMemoryBytes", device.totalMemoryBytes());
      status.freeMemoryBytes().ifPresent(bytes -> gpu.put("freeMemoryBytes", bytes));
      status.uncorrectedEccErrors().ifPresent(count -> gpu.put("uncorrectedEccErrors", count));
      status
          .throttleReasons()
          .ifPresent(
              reasons -> {
                ArrayNode names = gpu.putArray("throttleReasons");
                reasons.forEach(it -> names.add(it.name().toLowerCase(Locale.ROOT)));
              });
      GpuProcesses processes = device.processes();
      if (!processes.absent().isPresent()) {
        processes.unseenMemoryBytes().ifPresent(bytes -> gpu.put("unseenMemoryBytes", bytes));
        ArrayNode holders = gpu.put("processCount", processes.size()).putArray("processes");
        processes.stream().limit(MOST_HOLDERS).forEach(it -> describe(it, holders.addObject()));
      }
    }
    return this;
  }

  private static void describe(GpuProcess process, ObjectNode holder) {
    holder.put("pid", process.pid()).put("isExecutor", process.isThisProcess());
    process.name().ifPresent(name -> holder.put("name", name));
    process.memoryBytes().ifPresent(bytes -> holder.put("memoryBytes", bytes));
  }

  /** Returns the form that the record stores. The reason is cut only after it has been redacted. */
  ObjectNode toJson(String executor, UnaryOperator<String> redact) {
    ObjectNode json = gpus.objectNode().put("executor", executor).put("task", task);
    String shown = redact.apply(reason);
    json.put(
        "reason",
        shown.length() > MOST_CHARACTERS ? shown.substring(0, MOST_CHARACTERS) + " [cut]" : shown);
    json.set("gpus", gpus.deepCopy());
    for (String key : new String[] {"uuid", "name"}) {
      json.findParents(key)
          .forEach(it -> ((ObjectNode) it).put(key, redact.apply(it.get(key).asText())));
    }
    return json;
  }
}
