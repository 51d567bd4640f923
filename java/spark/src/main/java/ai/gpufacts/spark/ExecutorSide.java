package ai.gpufacts.spark;

import ai.gpufacts.internal.GpuAssigner;
import ai.gpufacts.spark.internal.Addresses;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.spark.TaskFailedReason;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The plugin in an executor. It answers Spark's calls, and carries messages to the driver. */
final class ExecutorSide implements ExecutorPlugin {
  private static final Logger LOG = LoggerFactory.getLogger(GpuFactsPlugin.class);

  private static volatile ExecutorSide running;

  /** By the name of each workaround that was reported, whether it has applied. */
  private final Map<String, Boolean> reported = new ConcurrentHashMap<>();

  /** A monitor would hold a virtual thread's carrier while the driver answers. */
  private final Lock reporting = new ReentrantLock();

  /** Spark tells of a task's end on its thread, but after it has unset the task's context. */
  private final ThreadLocal<ExecutorUsage.Task> task = new ThreadLocal<>();

  private PluginContext context;

  /** Null in an executor that is meant for CPU work, which never touches the NVIDIA driver. */
  private volatile ExecutorGpus gpus;

  /** Returns the plugin, if it is on in this JVM. */
  static Optional<ExecutorSide> running() {
    return Optional.ofNullable(running);
  }

  @Override
  public void init(PluginContext context, Map<String, String> fromDriver) {
    this.context = context;
    boolean wasGivenGpus = Addresses.in(context.resources()).length > 0;
    if (!Roles.isForCpuWork(context.executorID(), wasGivenGpus, this::asksForGpus)) {
      boolean sendsReports = Boolean.parseBoolean(fromDriver.get(DriverSide.WANTS_REPORTS));
      gpus = new ExecutorGpus(context, this::tellDriver, sendsReports);
      gpus.start();
    }
    running = this;
  }

  /** Whether any resource profile has GPUs. Only the driver knows of one that was added in code. */
  private boolean asksForGpus() {
    return Settings.asksForGpus(context.conf()) || tellDriver(new Message.AsksForGpus());
  }

  @Override
  public void onTaskStart() {
    (gpus == null ? TaskProperty.FOR_CPU_WORK : gpus.taskProperty()).giveToRunningTask();
    task.set(gpus == null ? null : gpus.beginTask());
  }

  @Override
  public void onTaskSucceeded() {
    endTask(null);
  }

  /** A task that Spark has killed, or whose input was lost, says nothing about its GPU. */
  @Override
  public void onTaskFailed(TaskFailedReason reason) {
    endTask(reason.countTowardsTaskFailures() ? reason.toErrorString() : null);
  }

  private void endTask(String failure) {
    ExecutorUsage.Task ended = task.get();
    if (ended != null) {
      task.set(null);
      ended.end(failure);
    }
  }

  /** Leaves no trace, since in local mode the JVM goes on, perhaps to another context. */
  @Override
  public void shutdown() {
    running = null;
    if (gpus != null) {
      gpus.stop();
    }
    GpuAssigner.unassign();
  }

  void decided(Workaround workaround, boolean applies) {
    if (isNews(workaround, applies)) {
      report(workaround, applies);
    }
  }

  private boolean isNews(Workaround workaround, boolean applies) {
    Boolean hasApplied = reported.get(workaround.name());
    return hasApplied == null || applies && !hasApplied;
  }

  /** Other tasks wait here, so that the driver knows by the time that any of them ends. */
  private void report(Workaround workaround, boolean applies) {
    reporting.lock();
    try {
      if (isNews(workaround, applies)) {
        LOG.info("The workaround {} is {}", workaround, applies ? "on" : "off");
        tellDriver(new Message.Decided(context.executorID(), workaround.name(), applies));
        reported.put(workaround.name(), applies);
      }
    } finally {
      reporting.unlock();
    }
  }

  /** Returns the driver's answer. A lost message is no reason to lose the executor or the task. */
  private boolean tellDriver(Message message) {
    try {
      return Boolean.TRUE.equals(context.ask(message.toBytes()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (Exception e) {
      // Once the executor stops, the driver may have gone before it.
      if (running == this || !(message instanceof Message.Used)) {
        LOG.warn("The driver did not take this executor's report", e);
      }
    }
    return false;
  }
}
