package ai.gpufacts.spark;

import static java.util.stream.Collectors.joining;

import ai.gpufacts.CudaDevice;
import ai.gpufacts.DriverRelease;
import ai.gpufacts.Finding;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;

/** A fleet in one line, whose length does not grow with the number of executors. */
final class Summary {
  private static final String SEE_WARNING = "see its warning";

  private final int executorCount;
  private final Map<String, Integer> cards = new TreeMap<>();
  private final Set<DriverRelease> drivers = new TreeSet<>();
  private final Map<String, Integer> withoutGpu = new TreeMap<>();

  Summary(Collection<ExecutorFacts> executors) {
    executorCount = executors.size();
    for (ExecutorFacts executor : executors) {
      for (CudaDevice gpu : executor.gpus()) {
        cards.merge(gpu.name() + " [" + gpu.computeCapability() + "]", 1, Integer::sum);
      }
      executor.driverRelease().ifPresent(drivers::add);
      if (executor.gpus().isEmpty()) {
        withoutGpu.merge(cause(executor), 1, Integer::sum);
      }
    }
  }

  /**
   * Says why an executor has no GPU. Where CUDA shows GPUs, the trouble is with the executor's
   * address, which a warning explains. An error among the findings may then be about another card.
   */
  private static String cause(ExecutorFacts executor) {
    if (executor.cudaShowsGpus()) {
      return SEE_WARNING;
    }
    return executor.findings().stream()
        .filter(finding -> finding.severity() == Finding.Severity.ERROR)
        .map(Finding::code)
        .findFirst()
        .orElse(SEE_WARNING);
  }

  /** Keeps a driver's text from forging a line of the log. */
  static String oneLine(String text) {
    return text.replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", " ");
  }

  /** What the line says apart from its counts. */
  Set<Object> kinds() {
    Set<Object> kinds = new HashSet<>(cards.keySet());
    kinds.addAll(drivers);
    kinds.addAll(withoutGpu.keySet());
    return kinds;
  }

  boolean isUniform() {
    return cards.size() <= 1 && drivers.size() <= 1 && withoutGpu.isEmpty();
  }

  @Override
  public String toString() {
    StringJoiner parts = new StringJoiner(", ", ": ", "").setEmptyValue("");
    cards.forEach((card, count) -> parts.add(count + " x " + card));
    withoutGpu.forEach((cause, count) -> parts.add(count + " with no usable GPU (" + cause + ")"));
    String releases = drivers.stream().map(Object::toString).collect(joining(", "));
    return oneLine(
        executorCount
            + (executorCount == 1 ? " executor" : " executors")
            + parts
            + (drivers.isEmpty() ? "." : "; driver " + releases + ".")
            + (cards.size() > 1 ? " The cards are mixed." : "")
            + (drivers.size() > 1 ? " The drivers are mixed." : ""));
  }
}
