package ai.gpufacts.spark;

import ai.gpufacts.CudaDevice;
import ai.gpufacts.internal.GpuAssigner;
import ai.gpufacts.internal.GpuFault;
import ai.gpufacts.internal.Survey;
import ai.gpufacts.spark.internal.Addresses;
import ai.gpufacts.spark.internal.HungDriver;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.storage.BlockManagerId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks an executor's GPUs at its start, watches them afterwards, and reports to the driver. */
final class ExecutorGpus {
  private static final Logger LOG = LoggerFactory.getLogger(GpuFactsPlugin.class);

  private static final long LONGEST_PAUSE_SECONDS = 60;

  private static final int MOST_UNANSWERED_CHECKS = 3;

  private static final Warning SILENT =
      new Warning(
          "NVML does not give the health of this executor's cards, so a bad one may go unnoticed.");

  private final PluginContext context;
  private final Consumer<Message> driver;
  private final boolean sendsReports;
  private final String[] addresses;
  private final String host;
  private final GpuMetrics metrics;
  private final Thread watcher = new Thread(this::watch, "gpufacts-watch");

  /** Each fault that the driver has been told of, by the fault's key. */
  private final Map<String, Warning> knownFaults = new LinkedHashMap<>();

  // Once the watcher has started, only it uses these three.
  private Survey survey;
  private List<Warning> warnings;
  private int unansweredChecks;

  private volatile List<CudaDevice> gpus;
  private volatile TaskProperty taskProperty;
  private volatile ExecutorUsage usage;
  private boolean isStopped;

  ExecutorGpus(PluginContext context, Consumer<Message> driver, boolean sendsReports) {
    this.context = context;
    this.driver = driver;
    this.sendsReports = sendsReports;
    metrics = new GpuMetrics(context.metricRegistry(), Settings.measuresUsage(context.conf()));
    addresses = Addresses.in(context.resources());
    // context.hostname() fails in an executor that has its own process, since that listens on no
    // RPC address, so the block manager supplies the host. In local mode the block manager has no
    // id yet, and context.hostname() works.
    BlockManagerId blocks = SparkEnv.get().blockManager().blockManagerId();
    host = blocks == null ? context.hostname() : blocks.host();
  }

  /** Throws {@link Unfit} if the GPUs fail one of the application's checks. */
  void start() {
    adopt(Survey.of(addresses));
    try {
      prepare(survey);
    } catch (Unfit unfit) {
      // Spark's own account of the loss is often just an exit status.
      driver.accept(new Message.Refused(facts(survey), unfit, report(survey)));
      throw unfit;
    }
    metrics.registerCount(() -> gpus.size());
    measure(survey);
    announce(survey, survey.faults, 0);
    watcher.setDaemon(true);
    watcher.start();
  }

  /** The libraries are loaded first, so that the check of the application's files counts them. */
  private void prepare(Survey found) {
    if (!gpus.isEmpty()) {
      LibraryLoading.load(context.conf());
    } else if (context.conf().contains(Settings.LOAD)) {
      warnings.add(
          new Warning(
              Settings.LOAD + " has loaded nothing, since the executor has no usable GPU."));
    }
    warn(Fitness.require(context.conf(), gpus, found.diagnosis));
  }

  private synchronized void measure(Survey found) {
    if (isStopped) {
      return;
    }
    metrics.register(gpus, found.overdue.isEmpty());
    if (usage == null
        && sendsReports
        && !gpus.isEmpty()
        && Settings.measuresUsage(context.conf())) {
      usage =
          new ExecutorUsage(
              context.executorID(), gpus.stream().distinct().collect(Collectors.toList()), driver);
      usage.start();
    }
  }

  synchronized void stop() {
    isStopped = true;
    watcher.interrupt();
    if (usage != null) {
      usage.stop();
    }
    metrics.close();
  }

  /** Notes that the calling thread's task has begun, and returns null if usage is not measured. */
  ExecutorUsage.Task beginTask() {
    TaskContext task = TaskContext.get();
    return usage == null
        ? null
        : usage.begin(task.stageId(), task.taskAttemptId(), taskProperty.gpusOf(task));
  }

  TaskProperty taskProperty() {
    return taskProperty;
  }

  /**
   * Tells every copy of gpufacts in this JVM which GPUs the executor has, unless it has stopped.
   */
  private synchronized boolean adopt(Survey found) {
    if (isStopped) {
      return false;
    }
    HungDriver.noteSurvey(found.diagnosis);
    GpuAssigner.assign(Addresses.class, addresses, found.ordinals);
    survey = found;
    gpus = found.ordinals.stream().map(CudaDevice::of).collect(Collectors.toList());
    warnings = new ArrayList<>();
    warn(found.warnings);
    if (found.unlikeOrder != null && !Settings.usesOwnDiscovery(context.conf())) {
      warnings.add(new Warning(found.unlikeOrder));
    }
    taskProperty = TaskProperty.of(addresses, found, gpus);
    return true;
  }

  private void warn(List<String> texts) {
    texts.forEach(text -> warnings.add(new Warning(text)));
  }

  private RedactedReport report(Survey latest) {
    if (!sendsReports || latest.report == null) {
      return null;
    }
    return RedactedReport.of(latest.report, Redaction.of(context.conf()));
  }

  private ExecutorFacts facts(Survey latest) {
    return new ExecutorFacts(
        context.executorID(),
        host,
        addresses.length > 0,
        gpus,
        latest.diagnosis,
        latest.cudaShowsGpus);
  }

  /**
   * Reports to the driver. The first {@code logged} warnings are in this executor's log already.
   */
  private void announce(Survey latest, List<GpuFault> faults, int logged) {
    for (GpuFault fault : faults) {
      Warning warning = new Warning(fault);
      if (knownFaults.putIfAbsent(fault.key, warning) == null) {
        warnings.add(warning);
      }
    }
    warnings.stream().skip(logged).forEach(it -> LOG.warn("{}", Summary.oneLine(it.text)));
    ExecutorFacts facts = facts(latest);
    LOG.info("{}", facts);
    driver.accept(new Message.Arrived(facts, warnings, report(latest)));
  }

  /**
   * Surveys again while something on the machine has not answered, and checks the cards' health for
   * as long as the executor runs. Each keeps its own schedule, since a dead mount may never answer.
   * No task waits for either.
   */
  private void watch() {
    long healthSeconds = Settings.healthSeconds(context.conf());
    long surveyPause = 1;
    long nextSurvey = surveyPause;
    long nextCheck = healthSeconds;
    try {
      for (long second = 1; !survey.overdue.isEmpty() || checksHealth(healthSeconds); second++) {
        TimeUnit.SECONDS.sleep(1);
        if (!survey.overdue.isEmpty() && second == nextSurvey) {
          surveyAgain();
          surveyPause = Math.min(2 * surveyPause, LONGEST_PAUSE_SECONDS);
          nextSurvey += surveyPause;
        }
        if (checksHealth(healthSeconds) && second >= nextCheck) {
          checkHealth();
          // A slow NVML's late answer is kept for only two minutes, so it must be collected soon.
          long longest = unansweredChecks > 0 ? LONGEST_PAUSE_SECONDS : healthSeconds;
          nextCheck = second + Math.min(healthSeconds, longest);
        }
      }
    } catch (InterruptedException stopped) {
      LOG.debug("The executor has stopped, and its GPUs are no longer watched");
    } catch (RuntimeException | LinkageError e) {
      // Spark ends an executor for an exception that escapes from any of its threads.
      LOG.warn("This executor's GPUs are no longer watched", e);
    }
  }

  private boolean checksHealth(long healthSeconds) {
    return healthSeconds > 0 && !gpus.isEmpty();
  }

  private void surveyAgain() throws InterruptedException {
    Survey later = Survey.of(addresses);
    boolean hasAnyAnswered = !later.overdue.containsAll(survey.overdue);
    if (hasAnyAnswered || !later.ordinals.equals(survey.ordinals)) {
      adoptLate(later);
    }
  }

  private void checkHealth() {
    Optional<List<GpuFault>> faults = GpuFault.readAll(addresses);
    if (faults.isPresent() && hasNews(faults.get())) {
      announce(Survey.of(addresses), faults.get(), warnings.size());
    }
    unansweredChecks = faults.isPresent() ? 0 : unansweredChecks + 1;
    if (unansweredChecks >= MOST_UNANSWERED_CHECKS && !warnings.contains(SILENT)) {
      warnings.add(SILENT);
      announce(Survey.of(addresses), Collections.emptyList(), warnings.size() - 1);
    }
  }

  private boolean hasNews(List<GpuFault> faults) {
    return faults.stream().anyMatch(fault -> !knownFaults.containsKey(fault.key));
  }

  private void adoptLate(Survey later) throws InterruptedException {
    if (!adopt(later)) {
      throw new InterruptedException();
    }
    try {
      prepare(later);
    } catch (Unfit unfit) {
      // Tasks are running by now, so the executor goes on.
      warnings.add(new Warning(unfit.getMessage()));
    }
    measure(later);
    // The warnings have been replaced, so the faults must be listed again.
    warnings.addAll(knownFaults.values());
    announce(later, later.faults, 0);
  }
}
