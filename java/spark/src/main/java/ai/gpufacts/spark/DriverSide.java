package ai.gpufacts.spark;

import ai.gpufacts.spark.internal.Addresses;
import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.SparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.resource.ExecutorResourceRequest;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.scheduler.SparkListenerResourceProfileAdded;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The plugin on the driver. It never asks about the driver's own GPU, so none is needed. */
final class DriverSide implements DriverPlugin {
  private static final Logger LOG = LoggerFactory.getLogger(GpuFactsPlugin.class);

  /** The key by which executors learn whether there is a tab or an event log for their reports. */
  static final String WANTS_REPORTS = "wantsReports";

  /** Executors arrive together, and one line should cover them. */
  private static final long SETTLING_SECONDS = 5;

  private static volatile FleetRecord running;

  private volatile FleetRecord record;
  private final AtomicBoolean logIsDue = new AtomicBoolean();
  private volatile Set<String> overridden = Collections.emptySet();

  /** Has no thread until it has work, and drops what comes after its shutdown. */
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(
          1, DriverSide::daemon, new ThreadPoolExecutor.DiscardPolicy());

  static FleetRecord record() {
    FleetRecord record = running;
    if (record == null) {
      throw new IllegalStateException(
          "The fleet is known only on the driver, while a context runs with spark.plugins="
              + GpuFactsPlugin.class.getName());
    }
    return record;
  }

  @Override
  public Map<String, String> init(SparkContext spark, PluginContext context) {
    Settings.check(context.conf()).forEach(key -> LOG.warn("{} is no setting of gpufacts", key));
    FleetObserver observer = JournalWiring.open(spark);
    record = new FleetRecord(context.conf(), observer);
    overridden = Settings.overridden(context.conf());
    if (spark.isLocal() && context.conf().contains("spark.task.resource.gpu.amount")) {
      LOG.warn(
          "{} has no GPUs to give out, so with spark.task.resource.gpu.amount every job will hang."
              + " Leave that out, or use local-cluster.",
          spark.master());
    }
    spark.addSparkListener(
        new SparkListener() {
          @Override
          public void onExecutorRemoved(SparkListenerExecutorRemoved event) {
            record.remove(event.executorId(), event.reason());
          }

          @Override
          public void onResourceProfileAdded(SparkListenerResourceProfileAdded event) {
            ExecutorResourceRequest gpus =
                event.resourceProfile().executorResourcesJMap().get(Addresses.RESOURCE);
            if (gpus != null && gpus.amount() > 0) {
              record.addGpuProfile();
            }
          }
        });
    running = record;
    record.usage().ifPresent(usage -> writeRegularly(usage, spark));
    return Collections.singletonMap(WANTS_REPORTS, Boolean.toString(observer.wantsReports()));
  }

  /** While Spark stops, its bus would drop an event, so the rest is left for {@link #shutdown}. */
  private void writeRegularly(UsageLedger usage, SparkContext spark) {
    Runnable write =
        () -> {
          if (!spark.isStopped()) {
            usage.write();
          }
        };
    timer.scheduleWithFixedDelay(
        write, UsageLedger.WRITE_SECONDS, UsageLedger.WRITE_SECONDS, TimeUnit.SECONDS);
  }

  @Override
  public Object receive(Object message) throws IOException, ClassNotFoundException {
    Message news = Message.from((byte[]) message);
    boolean answer = news.enterIn(record);
    if (!(news instanceof Message.Used)) {
      logSoon();
    }
    return answer;
  }

  @Override
  public void shutdown() {
    running = null;
    timer.shutdownNow();
    record.close();
    record.usage().ifPresent(UsageLedger::close);
    for (String name : overridden) {
      if (!record.wasAsked(name)) {
        LOG.warn(
            "{}{} is set, but no task asked a workaround of that name", Settings.WORKAROUND, name);
      }
    }
  }

  private void logSoon() {
    if (logIsDue.compareAndSet(false, true)) {
      timer.schedule(
          () -> {
            logIsDue.set(false);
            record.logNews();
          },
          SETTLING_SECONDS,
          TimeUnit.SECONDS);
    }
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "gpufacts-fleet");
    thread.setDaemon(true);
    return thread;
  }
}
