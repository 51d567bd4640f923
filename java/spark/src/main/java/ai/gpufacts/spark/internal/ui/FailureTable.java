package ai.gpufacts.spark.internal.ui;

import ai.gpufacts.spark.internal.record.RecordedStage;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;

/** Shows failed tasks, each beside the state of its GPUs just after it failed. */
final class FailureTable {
  private final Html html;
  private final Links links;

  FailureTable(Html html, Links links) {
    this.html = html;
    this.links = links;
  }

  void write(List<RecordedStage> stages) {
    html.element("h4", "Failed Tasks and Their GPUs");
    html.openTable("failures", "Task", "Error", "The GPU Just Afterwards");
    for (RecordedStage stage : stages) {
      for (JsonNode failure : stage.failures) {
        String executor = failure.path("executor").asText();
        html.open("tr")
            .open("td", "class", "text-nowrap")
            .text("Task " + failure.path("task").asText() + " of ");
        html.link(links.stage(stage.id), "stage " + stage.id)
            .text(", on ")
            .link(links.to(Links.EXECUTOR, executor), "executor " + executor);
        html.close("td").element("td", failure.path("reason").asText()).open("td");
        failure.path("gpus").forEach(this::gpu);
        html.close("td", "tr");
      }
    }
    html.closeTable();
  }

  private void gpu(JsonNode gpu) {
    String free =
        gpu.has("freeMemoryBytes")
            ? " had "
                + bytes(gpu, "freeMemoryBytes")
                + " of "
                + bytes(gpu, "totalMemoryBytes")
                + " free."
            : " did not give its free memory.";
    html.element("div", gpu.path("uuid").asText() + free);
    for (JsonNode process : gpu.path("processes")) {
      String name = process.has("name") ? " (" + process.get("name").asText() + ")" : "";
      String who =
          process.path("isExecutor").asBoolean()
              ? "The executor itself"
              : "Process " + process.path("pid").asText() + name;
      html.element(
          "div",
          who
              + " held "
              + (process.has("memoryBytes") ? bytes(process, "memoryBytes") : "an unknown amount")
              + ".");
    }
    int more = gpu.path("processCount").asInt() - gpu.path("processes").size();
    if (more > 0) {
      html.element("div", "The number of smaller holders was " + more + ".");
    }
    if (gpu.path("unseenMemoryBytes").asLong() > 0) {
      html.element(
          "div",
          "Processes that the executor cannot see held " + bytes(gpu, "unseenMemoryBytes") + ".");
    }
    if (gpu.path("uncorrectedEccErrors").asLong() > 0) {
      html.element(
          "div",
          "The card had "
              + Parts.count(gpu.get("uncorrectedEccErrors").asLong(), "uncorrected memory error")
              + ".");
    }
    List<String> reasons = new ArrayList<>();
    gpu.path("throttleReasons").forEach(reason -> reasons.add(reason.asText().replace('_', ' ')));
    if (!reasons.isEmpty()) {
      html.element("div", "Its clocks were held down by: " + String.join(", ", reasons) + ".");
    }
  }

  private static String bytes(JsonNode object, String key) {
    return Amounts.bytes(object.path(key).asLong());
  }
}
