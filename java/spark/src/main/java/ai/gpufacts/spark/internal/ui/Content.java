package ai.gpufacts.spark.internal.ui;

import ai.gpufacts.spark.internal.record.RecordedExecutor;
import ai.gpufacts.spark.internal.record.RecordedFleet;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Chooses the view that a request asks for. The views use no class of Spark's, and no script. */
final class Content {
  private Content() {}

  /** Returns the markup below the tab's title. The query gives a parameter's value, or null. */
  static String of(RecordedFleet fleet, Links links, UnaryOperator<String> query) {
    Html html = new Html().open("div", "id", "gpus", "style", "overflow-wrap: break-word");
    Optional<String> refusal = fleet.refusal();
    if (refusal.isPresent()) {
      return html.alert("danger", refusal.get()).close("div").toString();
    }
    List<String> gaps = fleet.gaps();
    gaps.forEach(gap -> html.alert("warning", gap));
    String id = query.apply(Links.EXECUTOR);
    ExecutorList list = new ExecutorList(query);
    if (id != null) {
      Optional<RecordedExecutor> executor = fleet.executor(id);
      if (executor.isPresent()) {
        new ExecutorDetails(html, links).write(executor.get());
      } else {
        html.alert("info", "The record has no executor " + id + ".");
      }
    } else if (list.isAskedFor()) {
      list.write(html, links, fleet.executors());
    } else {
      new Overview(html, links).write(fleet.executors(), fleet.usage(), gaps.isEmpty());
    }
    return html.close("div").toString();
  }
}
