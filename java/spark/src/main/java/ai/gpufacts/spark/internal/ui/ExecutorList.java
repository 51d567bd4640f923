package ai.gpufacts.spark.internal.ui;

import ai.gpufacts.spark.internal.record.Note;
import ai.gpufacts.spark.internal.record.RecordedExecutor;
import ai.gpufacts.spark.internal.record.Setup;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The executors that a query selects, a page at a time. */
final class ExecutorList {
  private static final int PAGE_SIZE = 100;
  private static final String[] FILTERS = {
    Links.FIND, Links.GROUP, Links.TOPIC, Links.WORKAROUND, Links.WITHOUT_GPU, Links.TRAIT
  };

  private final UnaryOperator<String> query;
  private final Map<String, String> keys = new HashMap<>();

  /** The query gives a parameter's value, or null. */
  ExecutorList(UnaryOperator<String> query) {
    this.query = query;
  }

  boolean isAskedFor() {
    return query.apply(Links.PAGE) != null
        || Stream.of(FILTERS).anyMatch(filter -> query.apply(filter) != null);
  }

  void write(Html html, Links links, List<RecordedExecutor> all) {
    List<RecordedExecutor> executors = new ArrayList<>(all);
    List<String> conditions = select(executors);
    int pages = Math.max(1, (executors.size() + PAGE_SIZE - 1) / PAGE_SIZE);
    int page = Math.min(askedPage(), pages);
    Parts parts = new Parts(html, links);
    html.element("h4", "Executors (" + Parts.number(executors.size()) + ")");
    conditions.forEach(condition -> html.element("p", condition));
    parts.searchForm(query.apply(Links.FIND) == null ? "" : query.apply(Links.FIND));
    if (executors.isEmpty()) {
      html.alert("info", "No executor matches.");
      return;
    }
    if (pages > 1) {
      html.open("p").text("Page " + page + " of " + pages);
      pageLink(html, links, page > 1, "First", 1);
      pageLink(html, links, page > 1, "Previous", page - 1);
      pageLink(html, links, page < pages, "Next", page + 1);
      pageLink(html, links, page < pages, "Last", pages);
      html.close("p");
    }
    int end = Math.min(page * PAGE_SIZE, executors.size());
    parts.executorTable(executors.subList((page - 1) * PAGE_SIZE, end));
  }

  /** Removes the executors that the query leaves out, and returns its conditions in words. */
  private List<String> select(List<RecordedExecutor> executors) {
    List<String> conditions = new ArrayList<>();
    String find = query.apply(Links.FIND);
    if (find != null) {
      String text = find.trim().toLowerCase(Locale.ROOT);
      executors.removeIf(each -> !each.id().equals(text) && !mentions(each, text));
      // Nearly every UUID contains a short number, so the executor with that ID comes first.
      executors.sort(Comparator.comparing(each -> !each.id().equals(text)));
    }
    String group = query.apply(Links.GROUP);
    if (group != null) {
      executors.removeIf(each -> each.isRefused() || !keyOf(Parts.groupOf(each)).equals(group));
      executors.stream().limit(1).forEach(first -> conditions.add(Parts.groupOf(first)));
    }
    String topic = query.apply(Links.TOPIC);
    if (topic != null) {
      executors.removeIf(executor -> !notesOn(topic, executor).findAny().isPresent());
      executors.stream()
          .limit(1)
          .flatMap(first -> notesOn(topic, first).limit(1))
          .forEach(
              note ->
                  conditions.add("Each of them has this or a similar message: " + note.summary()));
    }
    String workaround = query.apply(Links.WORKAROUND);
    if (workaround != null) {
      executors.removeIf(executor -> !executor.workarounds().getOrDefault(workaround, false));
      conditions.add("The workaround " + workaround + " applied on each.");
    }
    if (query.apply(Links.WITHOUT_GPU) != null) {
      executors.removeIf(
          each -> each.isRefused() || !each.setup().isPresent() || !each.uuids().isEmpty());
      conditions.add("None of them has a usable GPU.");
    }
    String trait = query.apply(Links.TRAIT);
    if (trait != null) {
      Map<Setup, Boolean> matches = new HashMap<>();
      executors.removeIf(
          each ->
              each.isRefused()
                  || each.uuids().isEmpty()
                  || !matches.computeIfAbsent(each.setup().get(), setup -> has(setup, trait)));
    }
    return conditions;
  }

  private static boolean has(Setup setup, String key) {
    return Stream.of(Trait.values())
        .anyMatch(
            trait -> trait.kindsOf(setup).stream().anyMatch(kind -> trait.keyOf(kind).equals(key)));
  }

  private static boolean mentions(RecordedExecutor executor, String text) {
    return Stream.of(
            Collections.singleton(executor.host()), executor.uuids(), Parts.cardsOf(executor))
        .flatMap(Collection::stream)
        .anyMatch(name -> name.toLowerCase(Locale.ROOT).contains(text));
  }

  private Stream<Note> notesOn(String topic, RecordedExecutor executor) {
    return executor.notes().stream().filter(note -> keyOf(note.topic()).equals(topic));
  }

  private String keyOf(String text) {
    return keys.computeIfAbsent(text, Links::keyOf);
  }

  /** Spark answers an {@code IllegalArgumentException} with status 400 and its message. */
  private int askedPage() {
    String page = query.apply(Links.PAGE);
    if (page != null && !page.matches("[1-9][0-9]{0,8}")) {
      throw new IllegalArgumentException("The page must be a number from 1 up.");
    }
    return page == null ? 1 : Integer.parseInt(page);
  }

  private void pageLink(Html html, Links links, boolean exists, String name, int page) {
    if (exists) {
      Stream<String> filters =
          Stream.of(FILTERS).flatMap(filter -> Stream.of(filter, query.apply(filter)));
      String[] parameters =
          Stream.concat(filters, Stream.of(Links.PAGE, Integer.toString(page)))
              .toArray(String[]::new);
      html.text(" | ").link(links.to(parameters), name);
    }
  }
}
