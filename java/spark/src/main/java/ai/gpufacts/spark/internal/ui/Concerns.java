package ai.gpufacts.spark.internal.ui;

import static java.util.stream.Collectors.toList;

import ai.gpufacts.spark.internal.record.Note;
import ai.gpufacts.spark.internal.record.RecordedExecutor;
import ai.gpufacts.spark.internal.record.Setup;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The top of the tab: what is wrong in the fleet, and how its executors differ. */
final class Concerns {
  private static final int MOST_TOPICS = 15;
  private static final int MOST_KINDS = 5;

  private final List<Topic> wrong;
  private final List<RecordedExecutor> withoutGpu = new ArrayList<>();
  private final Map<Trait, Map<String, Integer>> unlike = new EnumMap<>(Trait.class);

  /** The number of executors with each setup, of those that were admitted and have a GPU. */
  private final Map<Setup, Integer> setups = new HashMap<>();

  Concerns(List<RecordedExecutor> executors) {
    wrong = Topic.among(executors);
    wrong.removeIf(topic -> topic.example.level == Note.Level.INFO);
    for (RecordedExecutor executor : executors) {
      Setup setup = executor.isRefused() ? null : executor.setup().orElse(null);
      if (setup != null && setup.cards.isEmpty()) {
        withoutGpu.add(executor);
      } else if (setup != null) {
        setups.merge(setup, 1, Integer::sum);
      }
    }
    compare(Trait.CARD);
    if (!compare(Trait.DRIVER)) {
      // These can differ under one release, through a compat package, or where it is unknown.
      compare(Trait.DRIVER_CUDA);
    }
    compare(Trait.RUNTIME);
  }

  /** Notes it if the executors differ in this way, and returns whether they do. */
  private boolean compare(Trait trait) {
    Map<String, Integer> kinds = new TreeMap<>();
    setups.forEach(
        (setup, count) ->
            trait.kindsOf(setup).forEach(kind -> kinds.merge(kind, count, Integer::sum)));
    if (kinds.size() > 1) {
      unlike.put(trait, kinds);
    }
    return kinds.size() > 1;
  }

  /** The rarest kinds come first, since the odd one out is what the reader is looking for. */
  private static void difference(Html html, Links links, Trait trait, Map<String, Integer> kinds) {
    html.open("tr").element("td", "Difference", "class", "table-info").open("td", "colspan", "2");
    html.text(trait.subject + " are mixed");
    String separator = ": ";
    for (Map.Entry<String, Integer> kind :
        kinds.entrySet().stream()
            .sorted(Map.Entry.comparingByValue())
            .limit(MOST_KINDS)
            .collect(toList())) {
      html.text(separator + kind.getKey() + " on ");
      html.link(
          links.to(Links.TRAIT, trait.keyOf(kind.getKey())),
          Parts.count(kind.getValue(), "executor"));
      separator = ", ";
    }
    int rest = kinds.size() - MOST_KINDS;
    html.text(rest > 0 ? " and " + Parts.number(rest) + " more." : ".").close("td", "tr");
  }

  /** Writes the section. A record with gaps is never said to hold no problem. */
  void write(Html html, Links links, boolean isWhole) {
    if (wrong.isEmpty() && withoutGpu.isEmpty() && unlike.isEmpty()) {
      if (isWhole && !setups.isEmpty()) {
        // This is not green, since a card that NVML cannot read raises no finding either.
        html.alert(
            "info",
            "The record holds no error, no warning and no difference in cards, drivers or CUDA"
                + " runtimes. A card's health is checked only as far as its driver reports it.");
      }
      return;
    }
    Parts parts = new Parts(html, links);
    html.element("h4", "Problems and Differences").openTable("concerns", "Kind", "What", "Where");
    if (!withoutGpu.isEmpty()) {
      parts.openRow(Note.Level.ERROR);
      html.element("td", "No GPU is usable on " + Parts.count(withoutGpu.size(), "executor") + ".");
      parts.executorsCell(withoutGpu, links.to(Links.WITHOUT_GPU, "true"));
      html.close("tr");
    }
    for (Topic topic : wrong.subList(0, Math.min(wrong.size(), MOST_TOPICS))) {
      parts.openRow(topic.example.level);
      html.open("td");
      parts.headline(topic.example);
      parts.source(topic);
      html.close("td");
      parts.executorsCell(topic.executors, links.to(Links.TOPIC, topic.key()));
      html.close("tr");
    }
    unlike.forEach((trait, kinds) -> difference(html, links, trait, kinds));
    html.closeTable();
    parts.leftOut(wrong.size(), MOST_TOPICS, "problem");
  }
}
