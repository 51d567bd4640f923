package ai.gpufacts.spark.internal.ui;

import static java.util.stream.Collectors.joining;

import ai.gpufacts.spark.internal.record.Note;
import ai.gpufacts.spark.internal.record.RecordedExecutor;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The cells, tables and phrases that the tab's views share. */
final class Parts {
  private static final int MOST_NAMED = 5;

  private final Html html;
  private final Links links;

  Parts(Html html, Links links) {
    this.html = html;
    this.links = links;
  }

  static String number(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  static String count(long count, String noun) {
    return number(count) + " " + noun + (count == 1 ? "" : "s");
  }

  /** Names the first few, and counts the rest. */
  static String some(Collection<String> names) {
    return some(names, MOST_NAMED);
  }

  private static String some(Collection<String> names, int most) {
    int rest = names.size() - most;
    return names.stream().limit(most).collect(joining(", "))
        + (rest > 0 ? " and " + number(rest) + " more" : "");
  }

  static String groupOf(RecordedExecutor executor) {
    return executor.setup().map(setup -> setup.group).orElse("No report of GPUs");
  }

  static Collection<String> cardsOf(RecordedExecutor executor) {
    return executor.setup().map(setup -> setup.names).orElse(Collections.emptySortedSet());
  }

  static String statusOf(RecordedExecutor executor) {
    return executor.isRefused() ? "Refused" : executor.hasLeft() ? "Removed" : "Active";
  }

  /** Opens a row with a coloured cell that names the level. */
  void openRow(Note.Level level) {
    String name = level.name().charAt(0) + level.name().substring(1).toLowerCase(Locale.ROOT);
    String colour =
        level == Note.Level.INFO ? "info" : level == Note.Level.WARNING ? "warning" : "danger";
    html.open("tr").element("td", name, "class", "text-nowrap table-" + colour);
  }

  /** Writes a note's code and first line. */
  void headline(Note note) {
    if (!note.code.isEmpty()) {
      html.element("strong", note.code).text(" ");
    }
    html.text(note.summary());
  }

  void details(Note note) {
    if (!note.details().isEmpty()) {
      html.open("details").element("summary", note.code.isEmpty() ? "Details" : "Evidence");
      html.element("pre", note.details()).close("details");
    }
  }

  /** Says whose words a topic is shown in, since one card's remedy may not be another's. */
  void source(Topic topic) {
    if (topic.varies) {
      RecordedExecutor first = topic.executors.get(0);
      html.open("div", "class", "small text-muted").text("This message is from ");
      html.link(links.details(first), "executor " + first.id());
      html.text(". The others differ in details, which each executor's page shows.").close("div");
    }
  }

  /** Links to each of a few executors, or to the list of many. */
  void executorsCell(List<RecordedExecutor> executors, String list) {
    html.open("td", "class", "text-nowrap");
    if (executors.size() > MOST_NAMED) {
      html.link(list, count(executors.size(), "executor"));
    } else {
      String separator = executors.size() == 1 ? "Executor " : "Executors ";
      for (RecordedExecutor executor : executors) {
        html.text(separator).link(links.details(executor), executor.id());
        separator = ", ";
      }
    }
    html.close("td");
  }

  void executorTable(List<RecordedExecutor> executors) {
    html.openTable(
        "executors",
        "Executor ID",
        "Host",
        "Status",
        "Card",
        "UUID",
        "Findings",
        "Workarounds",
        "Report");
    for (RecordedExecutor executor : executors) {
      html.open("tr").open("td").link(links.details(executor), executor.id()).close("td");
      html.element("td", executor.host()).element("td", statusOf(executor));
      html.element("td", some(cardsOf(executor)));
      html.element("td", some(executor.uuids(), 1));
      html.element(
          "td",
          executor.notes().stream()
              .filter(note -> note.level != Note.Level.REFUSED)
              .map(note -> note.code.isEmpty() ? "a warning" : note.code)
              .distinct()
              .collect(joining(", ")));
      html.element("td", workarounds(executor, true)).open("td");
      if (executor.hasReport()) {
        html.link(links.report(executor), "Download");
      }
      html.close("td", "tr");
    }
    html.closeTable();
  }

  static String workarounds(RecordedExecutor executor, boolean applied) {
    return executor.workarounds().entrySet().stream()
        .filter(entry -> entry.getValue() == applied)
        .map(Map.Entry::getKey)
        .collect(joining(", "));
  }

  /** Says how many rows a table has left out, if any. */
  void leftOut(int total, int shown, String noun) {
    if (total > shown) {
      html.open("p").text("Not shown: " + count(total - shown, "more " + noun) + ". ");
      html.link(links.to(Links.PAGE, "1"), "The list of all executors");
      html.text(" leads to each.").close("p");
    }
  }

  void searchForm(String text) {
    html.open("form", "class", "mb-3", "method", "get", "action", links.tab);
    html.open("label").text("Find an executor by its ID, host, card or UUID: ");
    html.open("input", "type", "search", "name", Links.FIND, "value", text)
        .close("label")
        .text(" ");
    html.element("button", "Find", "class", "btn btn-sm btn-secondary").close("form");
  }
}
