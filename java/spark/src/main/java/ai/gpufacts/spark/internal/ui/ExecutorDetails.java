package ai.gpufacts.spark.internal.ui;

import ai.gpufacts.spark.internal.record.Note;
import ai.gpufacts.spark.internal.record.RecordedExecutor;
import ai.gpufacts.spark.internal.record.Setup;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;

/** All that the record holds of one executor. */
final class ExecutorDetails {
  /** Spark's other tabs show times in this form, and in the server's zone. */
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy/MM/dd HH:mm:ss").withZone(ZoneId.systemDefault());

  private final Html html;
  private final Links links;

  ExecutorDetails(Html html, Links links) {
    this.html = html;
    this.links = links;
  }

  void write(RecordedExecutor executor) {
    html.element("h4", "Executor " + executor.id()).open("ul", "class", "list-unstyled");
    item("Host", executor.host());
    item("Status", Parts.statusOf(executor));
    executor.notes().stream()
        .filter(note -> note.level == Note.Level.REFUSED)
        .forEach(note -> item("Reason", note.summary()));
    if (executor.setup().isPresent()) {
      Setup setup = executor.setup().get();
      item("GPUs", setup.gpus);
      item("UUIDs", String.join(", ", executor.uuids()));
      item("Driver", setup.driver);
      item("Newest CUDA that the driver supports", setup.driverCuda);
      item("CUDA runtime", setup.runtime);
      item("Reported", time(executor.reportedAt()));
    }
    if (executor.hasLeft()) {
      item("Removed", time(executor.leftAt()) + " (" + executor.departure() + ")");
    }
    item("Workarounds applied", Parts.workarounds(executor, true));
    item("Workarounds that stayed off", Parts.workarounds(executor, false));
    html.close("ul");
    report(executor);
    if (!executor.notes().isEmpty()) {
      notes(executor);
    }
  }

  static String time(long millis) {
    return TIME.format(Instant.ofEpochMilli(millis));
  }

  private void item(String name, String value) {
    if (!value.isEmpty()) {
      html.open("li").element("strong", name + ":").text(" " + value).close("li");
    }
  }

  private void report(RecordedExecutor executor) {
    html.open("p");
    try {
      executor.report();
      html.link(links.report(executor), "Download its saved report").text(", and read it with ");
      html.element("code", "gpufacts doctor --from " + Download.fileName(executor.id()));
    } catch (IOException e) {
      html.text("There is no saved report, since " + e.getMessage());
    }
    html.text(".").close("p");
  }

  private void notes(RecordedExecutor executor) {
    Parts parts = new Parts(html, links);
    html.openTable("findings", "Severity", "Finding", "Remedy");
    for (Note note : executor.notes()) {
      parts.openRow(note.level);
      html.open("td");
      parts.headline(note);
      if (!note.details().isEmpty()) {
        html.element("pre", note.details());
      }
      html.close("td").element("td", note.remedy()).close("tr");
    }
    html.closeTable();
  }
}
