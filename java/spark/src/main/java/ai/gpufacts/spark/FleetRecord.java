package ai.gpufacts.spark;

import ai.gpufacts.Finding;
import ai.gpufacts.spark.internal.Interner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.spark.SparkConf;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The driver's record of its executors, as they come and go. */
final class FleetRecord {
  private static final Logger LOG = LoggerFactory.getLogger(GpuFactsPlugin.class);

  /** Each executor logs its own warnings. The driver repeats only this many different ones. */
  private static final int MOST_WARNINGS = 20;

  private final Map<String, ExecutorFacts> live = new LinkedHashMap<>();
  private final Map<String, Set<String>> applied = new HashMap<>();
  private final Interner findings = new Interner();
  private final Set<String> warned = new HashSet<>();

  /** A report can arrive after the news that its sender is lost. Spark never reuses an id. */
  private final Set<String> departed = new HashSet<>();

  /** These executors started before a profile asked for GPUs, and so go on measuring theirs. */
  private final Set<String> forCpuWork = new HashSet<>();

  private final GpuHolders holders = new GpuHolders();
  private final Refusals refusals;
  private final FleetObserver observer;

  private boolean asksForGpus;
  private boolean hasWarnedOfSharing;
  private String lastLoss = "";
  private Set<Object> loggedKinds = Collections.emptySet();
  private boolean closed;
  private CountDownLatch nextChange = new CountDownLatch(1);

  FleetRecord(SparkConf conf, FleetObserver observer) {
    this.observer = observer;
    refusals = new Refusals(conf);
    asksForGpus = Settings.asksForGpus(conf);
  }

  Optional<UsageLedger> usage() {
    return observer.usage();
  }

  /**
   * Returns the ledger for an executor's usage. An executor that is meant for CPU work has none,
   * since its stages would seem to hold idle GPUs.
   */
  synchronized Optional<UsageLedger> usageOf(String executor) {
    return forCpuWork.contains(executor) ? Optional.empty() : usage();
  }

  /** Whether any of the application's resource profiles has GPUs. */
  synchronized boolean asksForGpus() {
    return asksForGpus;
  }

  /** Notes a profile with GPUs. From then on an executor without any is meant for CPU work. */
  synchronized void addGpuProfile() {
    asksForGpus = true;
    for (ExecutorFacts executor : new ArrayList<>(live.values())) {
      if (isForCpuWork(executor)) {
        live.remove(executor.id());
        forCpuWork.add(executor.id());
        usage().ifPresent(ledger -> ledger.expectNoMore(executor.id()));
        observer.leftOut(executor.id());
      }
    }
  }

  private boolean isForCpuWork(ExecutorFacts executor) {
    return Roles.isForCpuWork(executor.id(), executor.wasGivenGpus(), this::asksForGpus);
  }

  synchronized void add(ExecutorFacts executor, List<Warning> warnings, RedactedReport report) {
    if (isForCpuWork(executor)) {
      forCpuWork.add(executor.id());
      return;
    }
    boolean isUpdate = live.containsKey(executor.id());
    // The limit holds only for routine warnings at the start, and not for late news or an error.
    boolean isSerious =
        isUpdate
            || warnings.stream().anyMatch(Warning::isFault)
            || executor.findings().stream().anyMatch(it -> it.severity() == Finding.Severity.ERROR);
    for (Warning warning : warnings) {
      if ((isSerious || warned.size() < MOST_WARNINGS) && warned.add(warning.text)) {
        LOG.warn(
            "Executor {} on {}: {}", executor.id(), executor.host(), Summary.oneLine(warning.text));
      }
    }
    if (!departed.contains(executor.id())) {
      executor.shareFindings(findings::intern);
      live.put(executor.id(), executor);
      observer.arrived(executor, warnings, report);
      if (!isUpdate) {
        holders.add(executor).forEach((other, warning) -> warnOfSharing(executor, other, warning));
      }
      if (!executor.gpus().isEmpty()) {
        usage().ifPresent(ledger -> ledger.expect(executor.id()));
      }
      wakeWaiters();
    }
  }

  /** The cause is the cluster's set-up, so one line in the log stands for every such pair. */
  private void warnOfSharing(ExecutorFacts executor, String other, String warning) {
    observer.warned(other, warning);
    observer.warned(executor.id(), warning);
    if (!hasWarnedOfSharing) {
      hasWarnedOfSharing = true;
      LOG.warn("On {}: {}", Summary.oneLine(executor.host()), warning);
    }
  }

  synchronized void remove(String executor, String reason) {
    ExecutorFacts facts = live.remove(executor);
    if (facts != null) {
      holders.remove(facts);
    }
    usage().ifPresent(ledger -> ledger.expectNoMore(executor));
    if (departed.add(executor)) {
      lastLoss = " The last one lost was " + executor + ": " + reason;
    }
  }

  synchronized void refuse(ExecutorFacts executor, Unfit unfit, RedactedReport report) {
    remove(executor.id(), unfit.getMessage());
    refusals.log(executor, unfit);
    String remedy = refusals.remedy(executor.host(), executor.wasGivenGpus(), unfit.check);
    observer.refused(executor, unfit.getMessage(), remedy, report);
  }

  synchronized void decided(String workaround, String executor, boolean applies) {
    Set<String> executors = applied.computeIfAbsent(workaround, name -> new LinkedHashSet<>());
    if (applies) {
      executors.add(executor);
    }
    observer.decided(workaround, executor, applies);
  }

  synchronized boolean wasAsked(String workaround) {
    return applied.containsKey(workaround);
  }

  synchronized Fleet snapshot() {
    return new Fleet(live.values(), applied);
  }

  /** It waits outside the monitor, where a virtual thread leaves its carrier. */
  Fleet await(int count, Duration deadline) throws InterruptedException, TimeoutException {
    long start = System.nanoTime();
    while (true) {
      Duration left = deadline.minusNanos(System.nanoTime() - start);
      CountDownLatch change;
      synchronized (this) {
        if (live.size() >= count) {
          return snapshot();
        }
        String state = live.size() + " of " + count + " executors had reported";
        if (closed) {
          throw new IllegalStateException(state + " when the context stopped." + lastLoss);
        }
        if (left.isNegative()) {
          throw new TimeoutException(state + " after " + deadline.toMillis() + " ms." + lastLoss);
        }
        change = nextChange;
      }
      change.await(left.getSeconds() > 0 ? 1000 : left.toMillis() + 1, TimeUnit.MILLISECONDS);
    }
  }

  private void wakeWaiters() {
    nextChange.countDown();
    nextChange = new CountDownLatch(1);
  }

  /** Logs the summary if a kind of card, driver or failure has come or gone since the last. */
  synchronized void logNews() {
    Summary summary = new Summary(live.values());
    if (live.isEmpty() || summary.kinds().equals(loggedKinds)) {
      return;
    }
    loggedKinds = summary.kinds();
    if (summary.isUniform()) {
      LOG.info("{}", summary);
    } else {
      LOG.warn("{}", summary);
    }
  }

  synchronized void close() {
    logNews();
    closed = true;
    wakeWaiters();
  }
}
