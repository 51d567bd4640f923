package ai.gpufacts.spark.internal.ui;

import static java.util.stream.Collectors.toList;

import ai.gpufacts.spark.internal.record.RecordedStage;
import ai.gpufacts.spark.internal.record.RecordedUsage;
import ai.gpufacts.spark.internal.record.Use;
import ai.gpufacts.spark.internal.record.Use.Figure;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The section of the tab that says whether the GPUs did any work, over time and by stage. */
final class UsageView {
  private static final int MOST_STAGES = 25;
  private static final int MOST_FAILED_STAGES = 5;
  private static final double IDLE_PERCENT = 5;

  private final Html html;
  private final Links links;

  UsageView(Html html, Links links) {
    this.html = html;
    this.links = links;
  }

  void write(RecordedUsage usage) {
    html.element("h4", "GPU Use");
    if (usage.timeline().slots().isEmpty()) {
      html.element(
          "p",
          "The record holds no usage. It first appears about 15 seconds after an executor with a"
              + " GPU has started, unless spark.gpufacts.usage is false.");
    } else {
      summary(usage);
      UsageChart.write(html, usage.timeline());
    }
    if (!usage.stages().isEmpty()) {
      stages(usage);
      failures(usage);
    }
  }

  private void summary(RecordedUsage usage) {
    Use total = usage.timeline().total();
    String why = usage.whyUnmeasured().isEmpty() ? "." : ": " + usage.whyUnmeasured() + ".";
    String text =
        "The executors held their GPUs for " + Amounts.time(total.get(Figure.HELD)) + " in all. ";
    if (!total.busyPercent().isPresent()) {
      text += "Their load could not be measured" + why;
    } else {
      text +=
          "They were busy for "
              + Amounts.percent(total.busyPercent().getAsDouble())
              + " of the measured time, and held but idle for "
              + Amounts.time(total.get(Figure.SAMPLED) - total.get(Figure.BUSY))
              + ".";
      if (total.shareOf(Figure.SAMPLED) < 0.9) {
        text +=
            " For "
                + Amounts.percent(100 - 100 * total.shareOf(Figure.SAMPLED))
                + " of the time the load could not be measured"
                + why;
      }
    }
    html.open("p", "class", "gpus-use")
        .text(text + " The figures are each card's, whichever process did the work. ");
    html.link(links.usage(), "Download them as JSON").text(".").close("p");
  }

  private void stages(RecordedUsage usage) {
    List<RecordedStage> shown =
        usage.stages().stream()
            .sorted(Comparator.comparing(stage -> -stage.use.get(Figure.HELD)))
            .limit(MOST_STAGES)
            .sorted(Comparator.comparing(stage -> stage.id))
            .collect(toList());
    html.openTable(
        "stages",
        "Stage",
        "GPU Time Held",
        "Busy",
        "Peak Memory",
        "Energy",
        "Slowed By",
        "Least Busy Executors",
        "Notes");
    shown.forEach(this::stage);
    html.closeTable();
    if (shown.size() < usage.stages().size()) {
      html.element(
          "p",
          "These are the "
              + MOST_STAGES
              + " stages that held GPUs longest. The JSON has all "
              + Parts.number(usage.stages().size())
              + ".");
    }
    if (usage.stagesLeftOut() > 0) {
      html.element(
          "p",
          "The record's size is capped, so it lacks all or some of the figures of "
              + Parts.count(usage.stagesLeftOut(), "stage")
              + ". The chart includes their time.");
    }
  }

  private void stage(RecordedStage stage) {
    Use use = stage.use;
    html.open("tr")
        .open("td")
        .link(links.stage(stage.id), Integer.toString(stage.id))
        .text(" " + stage.name)
        .close("td");
    html.element("td", use.has(Figure.HELD) ? Amounts.time(use.get(Figure.HELD)) : "Unknown");
    html.element(
        "td",
        use.busyPercent().isPresent()
            ? Amounts.percent(use.busyPercent().getAsDouble())
            : "Unknown",
        "class",
        isIdle(use) ? "table-warning" : "");
    html.element(
        "td", use.has(Figure.PEAK_MEMORY) ? Amounts.bytes(use.get(Figure.PEAK_MEMORY)) : "Unknown");
    String atLeast = use.shareOf(Figure.ENERGY_COUNTED) < 0.99 ? "At least " : "";
    html.element(
        "td",
        use.has(Figure.ENERGY) ? atLeast + Amounts.energy(use.get(Figure.ENERGY)) : "Unknown");
    html.element("td", slowing(use)).open("td");
    stage.leastBusy.forEach(
        (id, percent) ->
            html.open("div", "class", "text-nowrap")
                .link(links.to(Links.EXECUTOR, id), "Executor " + id)
                .text(": " + percent + "%")
                .close("div"));
    html.close("td").element("td", String.join(" ", notes(stage))).close("tr");
  }

  private static boolean isBlurred(Use use) {
    return use.shareOf(Figure.BLURRED) > 0.5;
  }

  private static boolean isIdle(Use use) {
    return !isBlurred(use)
        && use.shareOf(Figure.SAMPLED) > 0.5
        && use.busyPercent().getAsDouble() < IDLE_PERCENT;
  }

  private static String slowing(Use use) {
    List<String> causes = new ArrayList<>();
    if (use.get(Figure.POWER_THROTTLED) > 0) {
      causes.add("Power limit: " + Amounts.time(use.get(Figure.POWER_THROTTLED)));
    }
    if (use.get(Figure.HEAT_THROTTLED) > 0) {
      causes.add("Heat: " + Amounts.time(use.get(Figure.HEAT_THROTTLED)));
    }
    if (!causes.isEmpty()) {
      return String.join(", ", causes);
    }
    return use.has(Figure.POWER_THROTTLED) && use.has(Figure.HEAT_THROTTLED)
        ? "Nothing"
        : "Unknown";
  }

  private static List<String> notes(RecordedStage stage) {
    Use use = stage.use;
    List<String> notes = new ArrayList<>();
    if (!stage.failures.isEmpty()) {
      notes.add("Tasks failed.");
    }
    if (isIdle(use)) {
      notes.add("The GPUs were held and idle.");
    }
    if (isBlurred(use)) {
      notes.add(
          "The load and energy are rough, since the stage was brief or took turns with another.");
    } else if (use.busyPercent().isPresent() && use.shareOf(Figure.SAMPLED) < 0.8) {
      notes.add(
          "The load was measured for only "
              + Amounts.percent(100 * use.shareOf(Figure.SAMPLED))
              + " of the time.");
    }
    if (use.shareOf(Figure.SHARED) >= 0.01) {
      notes.add(
          "It shared a card with another stage for "
              + Amounts.percent(100 * use.shareOf(Figure.SHARED))
              + " of the time, which counts for both.");
    }
    return notes;
  }

  private void failures(RecordedUsage usage) {
    List<RecordedStage> failed =
        usage.stages().stream().filter(stage -> !stage.failures.isEmpty()).collect(toList());
    if (!failed.isEmpty()) {
      new FailureTable(html, links)
          .write(failed.subList(Math.max(0, failed.size() - MOST_FAILED_STAGES), failed.size()));
    }
    if (failed.size() > MOST_FAILED_STAGES) {
      html.element(
          "p",
          "These are the last "
              + MOST_FAILED_STAGES
              + " stages with failed tasks. The JSON has all "
              + Parts.number(failed.size())
              + ".");
    }
    if (usage.failuresLeftOut() > 0) {
      html.element(
          "p",
          "The record's size is capped, so it lacks "
              + Parts.count(usage.failuresLeftOut(), "more failed task")
              + ".");
    }
  }
}
