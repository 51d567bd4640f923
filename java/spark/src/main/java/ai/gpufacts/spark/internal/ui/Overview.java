package ai.gpufacts.spark.internal.ui;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toList;

import ai.gpufacts.spark.internal.record.Note;
import ai.gpufacts.spark.internal.record.RecordedExecutor;
import ai.gpufacts.spark.internal.record.RecordedUsage;
import ai.gpufacts.spark.internal.record.Setup;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * The tab's first page. Every table is cut to a length, so its size does not follow the fleet's.
 */
final class Overview {
  private static final int MOST_GROUPS = 25;
  private static final int MOST_ROWS = 15;
  private static final int EXECUTORS_OF_A_GROUP = 5;

  private final Html html;
  private final Links links;
  private final Parts parts;

  Overview(Html html, Links links) {
    this.html = html;
    this.links = links;
    parts = new Parts(html, links);
  }

  void write(List<RecordedExecutor> executors, RecordedUsage usage, boolean isWhole) {
    if (executors.isEmpty()) {
      html.alert(
          "info",
          "No executor has reported its GPUs. Each reports at its start, unless its resource"
              + " profile asks for no GPU.");
      return;
    }
    new Concerns(executors).write(html, links, isWhole);
    new UsageView(html, links).write(usage);
    List<RecordedExecutor> admitted = new ArrayList<>();
    List<RecordedExecutor> refused = new ArrayList<>();
    executors.forEach(executor -> (executor.isRefused() ? refused : admitted).add(executor));

    html.element("h4", "Executors by Card and Driver (" + Parts.number(admitted.size()) + ")");
    parts.searchForm("");
    List<List<RecordedExecutor>> groups =
        new ArrayList<>(
            admitted.stream().collect(groupingBy(Parts::groupOf, TreeMap::new, toList())).values());
    groups.sort(Comparator.comparing(group -> -group.size()));
    groups.stream().limit(MOST_GROUPS).forEach(this::group);
    parts.leftOut(groups.size(), MOST_GROUPS, "group");
    if (!refused.isEmpty()) {
      refusals(refused);
    }
    workarounds(admitted);
  }

  private void group(List<RecordedExecutor> executors) {
    String name = Parts.groupOf(executors.get(0));
    String key = Links.keyOf(name);
    html.open("section", "class", "gpus-group mb-4");
    html.element("h5", name, "style", "font-size: 1.1rem").open("p");
    html.link(links.to(Links.GROUP, key), Parts.count(executors.size(), "executor"));
    int hosts = distinct(executors, RecordedExecutor::host).size();
    long left = executors.stream().filter(RecordedExecutor::hasLeft).count();
    html.text(hosts == 0 ? "" : " on " + Parts.count(hosts, "host"));
    html.text(
        left == 0 ? "." : ". Spark has removed " + Parts.number(left) + " of these executors.");
    versions(" The driver supports CUDA ", executors, setup -> setup.driverCuda);
    versions(" The CUDA runtime is ", executors, setup -> setup.runtime);
    html.close("p");
    findings(Topic.among(executors), key);

    // Of a large group, the executors that are worth a look come first.
    List<RecordedExecutor> shown = new ArrayList<>(executors);
    if (shown.size() > EXECUTORS_OF_A_GROUP) {
      shown.sort(Comparator.comparing(Overview::worstLevel));
    }
    parts.executorTable(shown.subList(0, Math.min(shown.size(), EXECUTORS_OF_A_GROUP)));
    if (shown.size() > EXECUTORS_OF_A_GROUP) {
      html.link(links.to(Links.GROUP, key), "Show all " + Parts.count(shown.size(), "executor"));
    }
    html.close("section");
  }

  private static Note.Level worstLevel(RecordedExecutor executor) {
    Note.Level worst = Note.Level.INFO;
    for (Note note : executor.notes()) {
      worst = note.level.compareTo(worst) < 0 ? note.level : worst;
    }
    return worst;
  }

  private void versions(
      String opening, List<RecordedExecutor> executors, Function<Setup, String> version) {
    Set<String> versions = distinct(executors, each -> each.setup().map(version).orElse(""));
    long having =
        executors.stream().filter(each -> !each.setup().map(version).orElse("").isEmpty()).count();
    String where = having < executors.size() ? " on " + Parts.number(having) + " of them." : ".";
    html.text(versions.isEmpty() ? "" : opening + Parts.some(versions) + where);
  }

  private static Set<String> distinct(
      List<RecordedExecutor> executors, Function<RecordedExecutor, String> text) {
    return executors.stream()
        .map(text)
        .filter(value -> !value.isEmpty())
        .collect(toCollection(TreeSet::new));
  }

  private void findings(List<Topic> topics, String group) {
    if (topics.isEmpty()) {
      return;
    }
    html.openTable("findings", "Severity", "Finding", "Remedy", "Where");
    for (Topic topic : topics.subList(0, Math.min(topics.size(), MOST_ROWS))) {
      parts.openRow(topic.example.level);
      explanationCell(topic);
      html.element("td", topic.example.remedy());
      parts.executorsCell(topic.executors, links.to(Links.GROUP, group, Links.TOPIC, topic.key()));
      html.close("tr");
    }
    html.closeTable();
    parts.leftOut(topics.size(), MOST_ROWS, "finding");
  }

  private void explanationCell(Topic topic) {
    html.open("td");
    parts.headline(topic.example);
    parts.source(topic);
    parts.details(topic.example);
    html.close("td");
  }

  private void refusals(List<RecordedExecutor> refused) {
    List<Topic> reasons = Topic.among(refused);
    reasons.removeIf(topic -> topic.example.level != Note.Level.REFUSED);
    html.element("h4", "Refused Executors (" + Parts.number(refused.size()) + ")");
    html.openTable("refused", "Reason", "Remedy", "Card and Driver", "Hosts", "Executors");
    for (Topic reason : reasons.subList(0, Math.min(reasons.size(), MOST_ROWS))) {
      html.open("tr");
      explanationCell(reason);
      html.element("td", reason.example.remedy());
      groupsCell(reason.executors);
      html.element("td", Parts.some(distinct(reason.executors, RecordedExecutor::host)));
      parts.executorsCell(reason.executors, links.to(Links.TOPIC, reason.key()));
      html.close("tr");
    }
    html.closeTable();
    parts.leftOut(reasons.size(), MOST_ROWS, "reason");
  }

  private void groupsCell(List<RecordedExecutor> executors) {
    Map<String, Long> groups =
        executors.stream().collect(groupingBy(Parts::groupOf, TreeMap::new, counting()));
    html.open("td");
    groups.entrySet().stream()
        .limit(MOST_ROWS)
        .map(group -> group.getKey() + " (" + Parts.count(group.getValue(), "executor") + ")")
        .forEach(line -> html.element("div", line));
    parts.leftOut(groups.size(), MOST_ROWS, "group");
    html.close("td");
  }

  private void workarounds(List<RecordedExecutor> executors) {
    Set<String> names = new TreeSet<>();
    executors.forEach(executor -> names.addAll(executor.workarounds().keySet()));
    if (names.isEmpty()) {
      return;
    }
    html.element("h4", "Workarounds (" + Parts.number(names.size()) + ")");
    html.openTable("workarounds", "Name", "Applied On", "Card and Driver", "Stayed Off On");
    names.stream().limit(MOST_GROUPS).forEach(name -> workaround(name, executors));
    html.closeTable();
    parts.leftOut(names.size(), MOST_GROUPS, "workaround");
  }

  private void workaround(String name, List<RecordedExecutor> executors) {
    List<RecordedExecutor> applied = new ArrayList<>();
    int notApplied = 0;
    for (RecordedExecutor executor : executors) {
      Boolean applies = executor.workarounds().get(name);
      if (Boolean.TRUE.equals(applies)) {
        applied.add(executor);
      } else if (applies != null) {
        notApplied++;
      }
    }
    html.open("tr").element("td", name);
    if (applied.isEmpty()) {
      html.element("td", "No executor");
    } else {
      parts.executorsCell(applied, links.to(Links.WORKAROUND, name));
    }
    groupsCell(applied);
    html.element("td", Parts.count(notApplied, "executor")).close("tr");
  }
}
