package ai.gpufacts.spark;

import static java.util.stream.Collectors.joining;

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
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Turns what the driver learns into the events behind the GPUs tab and the event log. Their keys
 * are a stored format, which docs/spark-reference.md describes and {@code RecordedFleet} reads.
 * Every free text in them is redacted.
 */
final class Journal implements FleetObserver {
  private final EventWriter writer;
  private final Redaction redaction;

  /** The live executors to which Spark has given GPUs, each of which owes a report. */
  private final Set<String> givenGpus = new HashSet<>();

  private volatile UsageLedger usage;

  /**
   * Starts a record by writing its first event.
   *
   * @param droppedEvents counts the events, of any kind, that did not reach the log
   */
  Journal(Consumer<FleetEvent> destination, LongSupplier droppedEvents, Redaction redaction) {
    this.redaction = redaction;
    writer = new EventWriter(destination, droppedEvents);
    writer.started();
  }

  @Override
  public boolean wantsReports() {
    return true;
  }

  /** Adds the GPUs' usage to the record. */
  UsageLedger keepUsage(LongSupplier clock) {
    usage = new UsageLedger(this::write, redaction::apply, clock);
    return usage;
  }

  private synchronized void write(String kind, ObjectNode keys) {
    writer.write(kind, keys);
  }

  @Override
  public Optional<UsageLedger> usage() {
    return Optional.ofNullable(usage);
  }

  @Override
  public synchronized void arrived(
      ExecutorFacts executor, List<Warning> warnings, RedactedReport report) {
    Redaction own = redactionWith(report);
    EventWriter.Draft event = describe("arrived", executor, warnings, report, own);
    ArrayNode numbers = event.body.putArray("warnings");
    // A card's fault is also a warning, for the driver's log. The tab should show it only once.
    warnings.stream()
        .filter(warning -> executor.findings().stream().noneMatch(warning::repeats))
        .forEach(warning -> numbers.add(event.share(own.apply(warning.text))));
    event.post();
  }

  @Override
  public synchronized void refused(
      ExecutorFacts executor, String reason, String remedy, RedactedReport report) {
    Redaction own = redactionWith(report);
    EventWriter.Draft event = describe("refused", executor, Collections.emptyList(), report, own);
    event.body.put("reason", event.share(own.apply(reason)));
    event.body.put("remedy", event.share(own.apply(remedy)));
    event.post();
  }

  @Override
  public synchronized void leftOut(String executor) {
    writer.leftOut(executor);
  }

  @Override
  public synchronized void warned(String executor, String warning) {
    EventWriter.Draft event = writer.about(executor, "warned");
    event.body.put("warning", event.share(redaction.apply(warning)));
    event.post();
  }

  @Override
  public synchronized void decided(String workaround, String executor, boolean applies) {
    EventWriter.Draft event = writer.about(executor, "decided");
    event.body.put("workaround", redaction.apply(workaround)).put("applies", applies);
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
    writer.left(executor, redaction.apply(String.valueOf(reason)));
  }

  private Redaction redactionWith(RedactedReport report) {
    return report == null ? redaction : redaction.hiding(report.hiddenValues());
  }

  private EventWriter.Draft describe(
      String kind,
      ExecutorFacts executor,
      List<Warning> warnings,
      RedactedReport report,
      Redaction own) {
    EventWriter.Draft event = writer.about(executor.id(), kind);
    ObjectNode body = event.body.put("host", own.apply(executor.host()));
    body.put("givenGpus", executor.wasGivenGpus());
    addCards(body.putArray("cards"), executor.gpus(), own);
    executor.driverRelease().ifPresent(release -> body.put("driver", release.toString()));
    executor.driverLevel().ifPresent(version -> body.put("driverCuda", version.toString()));
    executor.runtime().ifPresent(version -> body.put("runtime", version.toString()));
    ArrayNode findings = body.putArray("findings");
    for (Finding finding : executor.findings()) {
      // A fault of the executor's own card is an error for it, though its machine has good ones.
      boolean isOwnFault = warnings.stream().anyMatch(warning -> warning.repeats(finding));
      Finding.Severity severity = isOwnFault ? Finding.Severity.ERROR : finding.severity();
      String evidence = finding.evidence().stream().map(own::apply).collect(joining("\n"));
      findings
          .addObject()
          .put("code", finding.code())
          .put("severity", severity.name().toLowerCase(Locale.ROOT))
          .put("summary", event.share(own.apply(finding.summary())))
          .put("evidence", event.share(evidence))
          .put("remedy", event.share(own.apply(finding.remedy())));
    }
    if (report != null) {
      event.addReport(report.json);
    }
    return event;
  }

  /** Names each kind of card once, with the UUIDs of the executor's GPUs of that kind. */
  private static void addCards(ArrayNode cards, List<CudaDevice> gpus, Redaction own) {
    Map<List<Object>, ArrayNode> uuidsByKind = new HashMap<>();
    for (CudaDevice gpu : gpus) {
      uuidsByKind
          .computeIfAbsent(
              Arrays.asList(gpu.name(), gpu.computeCapability(), gpu.totalMemoryBytes()),
              kind ->
                  cards
                      .addObject()
                      .put("name", own.apply(gpu.name()))
                      .put("capability", gpu.computeCapability().toString())
                      .put("memoryBytes", gpu.totalMemoryBytes())
                      .putArray("uuids"))
          .add(own.apply(gpu.uuid()));
    }
  }
}
