package ai.gpufacts.spark.internal.ui;

import ai.gpufacts.spark.internal.record.Timeline;
import ai.gpufacts.spark.internal.record.Use;
import ai.gpufacts.spark.internal.record.Use.Figure;
import java.util.Locale;

/** Draws the fleet's use over time, as bars whose height is the number of GPUs held. */
final class UsageChart {
  private static final String BUSY = "#1f6fb5";
  private static final String IDLE = "#f6c88f";
  private static final String UNMEASURED = "#cfcfcf";

  /** The bars are drawn in a square of this side, which the browser stretches. */
  private static final int SIDE = 1000;

  private UsageChart() {}

  static void write(Html html, Timeline timeline) {
    long width = timeline.slotMillis();
    long first = timeline.slots().firstKey();
    long length = timeline.slots().lastKey() + width - first;
    long mostHeld =
        timeline.slots().values().stream().mapToLong(use -> use.get(Figure.HELD)).max().orElse(0);
    // A batch's time on the network can shift a little of it into the next slot.
    long gpus = Math.max(1, Math.round((double) mostHeld / width));

    html.open("div", "class", "gpus-chart mb-3").open("div", "class", "small");
    html.text("The full height is " + Parts.count(gpus, "GPU") + ".");
    legend(html, BUSY, "Busy");
    legend(html, IDLE, "Held and idle");
    legend(html, UNMEASURED, "Held and not measured");
    html.close("div");
    html.open(
        "svg",
        "viewBox",
        "0 0 " + SIDE + " " + SIDE,
        "preserveAspectRatio",
        "none",
        "role",
        "img",
        "aria-label",
        "The GPUs' use over time",
        "shape-rendering",
        "crispEdges",
        "style",
        "display: block; width: 100%; height: 140px; border: 1px solid #dee2e6");
    timeline
        .slots()
        .forEach(
            (start, use) -> {
              html.open("g").element("title", describe(start, use, width));
              String left = number((double) SIDE * (start - first) / length);
              String across = number((double) SIDE * width / length);
              double held = Math.min(SIDE, (double) SIDE * use.get(Figure.HELD) / width / gpus);
              // The driver's samples end a little before or after a bucket does.
              double sampled =
                  use.shareOf(Figure.SAMPLED) > 0.8 ? held : held * use.shareOf(Figure.SAMPLED);
              bar(html, left, across, sampled < held ? held : 0, UNMEASURED);
              bar(html, left, across, sampled, IDLE);
              bar(html, left, across, sampled * use.busyPercent().orElse(0) / 100, BUSY);
              html.close("g");
            });
    html.close("svg").open("div", "class", "small text-muted d-flex justify-content-between");
    html.element("span", ExecutorDetails.time(first))
        .element("span", ExecutorDetails.time(first + length))
        .close("div", "div");
  }

  private static String describe(long start, Use use, long width) {
    String busy =
        use.busyPercent().isPresent()
            ? Amounts.percent(use.busyPercent().getAsDouble()) + " busy"
            : "not measured";
    return ExecutorDetails.time(start)
        + ": "
        + Amounts.of((double) use.get(Figure.HELD) / width, "GPUs")
        + " held, "
        + busy;
  }

  private static void legend(Html html, String colour, String meaning) {
    html.element(
            "span",
            "",
            "style",
            "display: inline-block; width: 1em; height: 1em; margin: 0 0.3em -0.15em 1em;"
                + " background: "
                + colour)
        .text(meaning);
  }

  private static void bar(Html html, String left, String width, double height, String colour) {
    if (height > 0) {
      html.open(
              "rect",
              "x",
              left,
              "y",
              number(SIDE - height),
              "width",
              width,
              "height",
              number(height),
              "fill",
              colour)
          .close("rect");
    }
  }

  private static String number(double value) {
    return String.format(Locale.ROOT, "%.2f", value);
  }
}
