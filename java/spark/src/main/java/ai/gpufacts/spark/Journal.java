package ai.gpufacts.spark;

import ai.gpufacts.CudaDevice;
import ai.gpufacts.Finding;
import ai.gpufacts.spark.internal.record.EventWriter;
import ai.gpufacts.spark.internal.record.FleetEvent;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Turns what the driver learns into the events behind the GPUs tab and the event log. Their keys
 * are a stored format, which docs/spark-tab.md describes and {@code RecordedFleet} reads.
 */
final class Journal implements FleetObserver {
  private final EventWriter writer;

  /** The live executors to which Spark has given GPUs, each of which owes a report. */
  private final Set<String> givenGpus = new HashSet<>();

  /**
   * Starts a record by writing its first event.
   *
   * @param droppedEvents counts the events, of any kind, that did not reach the log
   */
  Journal(Consumer<FleetEvent> destination, LongSupplier droppedEvents) {
    writer = new EventWriter(destination, droppedEvents);
    writer.started();
  }

  @Override
  public synchronized void arrived(ExecutorFacts executor, List<Warning> warnings, String report) {
    EventWriter.Draft event = describe("arrived", executor, warnings, report);
    ArrayNode numbers = event.body.putArray("warnings");
    // A card's fault is also a warning, for the driver's log. The tab should show it only once.
    warnings.stream()
        .filter(warning -> executor.findings().stream().noneMatch(warning::repeats))
        .forEach(warning -> numbers.add(event.share(warning.text)));
    event.post();
  }

  @Override
  public synchronized void refused(ExecutorFacts executor, String reason, String report) {
    EventWriter.Draft event = describe("refused", executor, Collections.emptyList(), report);
    event.body.put("reason", event.share(reason));
    event.post();
  }

  @Override
  public synchronized void leftOut(String executor) {
    writer.leftOut(executor);
  }

  @Override
  public synchronized void warned(String executor, String warning) {
    EventWriter.Draft event = writer.about(executor, "warned");
    event.body.put("warning", event.share(warning));
    event.post();
  }

  @Override
  public synchronized void decided(String workaround, String executor, boolean applies) {
    EventWriter.Draft event = writer.about(executor, "decided");
    event.body.put("workaround", workaround).put("applies", applies);
    event.post();
  }

  synchronized void markIfDropped() {
    writer.markIfDropped();
  }

  synchronized void expect(String executor) {
    givenGpus.add(executor);
  }

  synchronized void left(String executor, String reason) {
    if (givenGpus.remove(executor) && !writer.knows(executor)) {
      warned(executor, "An executor left before it had reported its GPUs: " + reason);
    }
    writer.left(executor, String.valueOf(reason));
  }

  private EventWriter.Draft describe(
      String kind, ExecutorFacts executor, List<Warning> warnings, String report) {
    EventWriter.Draft event = writer.about(executor.id(), kind);
    ObjectNode body = event.body.put("host", executor.host());
    body.put("givenGpus", executor.wasGivenGpus());
    addCards(body.putArray("cards"), executor.gpus());
    executor.driverRelease().ifPresent(release -> body.put("driver", release.toString()));
    executor.driverLevel().ifPresent(version -> body.put("driverCuda", version.toString()));
    executor.runtime().ifPresent(version -> body.put("runtime", version.toString()));
    ArrayNode findings = body.putArray("findings");
    for (Finding finding : executor.findings()) {
      // A fault of the executor's own card is an error for it, though its machine has good ones.
      boolean isOwnFault = warnings.stream().anyMatch(warning -> warning.repeats(finding));
      Finding.Severity severity = isOwnFault ? Finding.Severity.ERROR : finding.severity();
      findings
          .addObject()
          .put("code", finding.code())
          .put("severity", severity.name().toLowerCase(Locale.ROOT))
          .put("summary", event.share(finding.summary()))
          .put("evidence", event.share(String.join("\n", finding.evidence())))
          .put("remedy", event.share(finding.remedy()));
    }
    if (report != null) {
      event.addReport(report);
    }
    return event;
  }

  /** Names each kind of card once, with the UUIDs of the executor's GPUs of that kind. */
  private static void addCards(ArrayNode cards, List<CudaDevice> gpus) {
    Map<List<Object>, ArrayNode> uuidsByKind = new HashMap<>();
    for (CudaDevice gpu : gpus) {
      uuidsByKind
          .computeIfAbsent(
              Arrays.asList(gpu.name(), gpu.computeCapability(), gpu.totalMemoryBytes()),
              kind ->
                  cards
                      .addObject()
                      .put("name", gpu.name())
                      .put("capability", gpu.computeCapability().toString())
                      .put("memoryBytes", gpu.totalMemoryBytes())
                      .putArray("uuids"))
          .add(gpu.uuid());
    }
  }
}
