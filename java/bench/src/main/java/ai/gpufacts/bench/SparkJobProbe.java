package ai.gpufacts.bench;

import ai.gpufacts.demo.LocalCluster;
import ai.gpufacts.spark.GpuFactsPlugin;
import ai.gpufacts.support.Places;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;

/** Runs jobs of empty tasks with the plugin off, on, or watched, and prints a figure a line. */
public final class SparkJobProbe {
  private static final int TASKS = 10_000;
  private static final int JOBS = 3;
  private static final AtomicLong HOOK_NANOS = new AtomicLong();
  private static final AtomicLong MESSAGES = new AtomicLong();

  private SparkJobProbe() {}

  public static void main(String[] arguments) throws Exception {
    boolean watched = arguments[0].equals("watched");
    // With the UI and the event log, so that the plugin keeps its tab and its record.
    SparkConf conf =
        LocalCluster.conf(1)
            .set("spark.ui.enabled", "true")
            .set("spark.ui.port", "0")
            .set("spark.eventLog.enabled", "true")
            .set("spark.eventLog.dir", Places.newFolder().toUri().toString());
    if (watched) {
      conf.set("spark.plugins", Watched.class.getName());
    } else if (arguments[0].equals("off")) {
      conf.remove("spark.plugins");
    }
    try (JavaSparkContext spark = new JavaSparkContext(conf)) {
      job(spark);
      if (watched) {
        LocalCluster.onEach(spark, 1, () -> HOOK_NANOS.getAndSet(0));
        MESSAGES.set(0);
        double millis = job(spark);
        long messages = MESSAGES.get();
        System.out.println(LocalCluster.onEach(spark, 1, () -> HOOK_NANOS.get()).get("0") / 1e6);
        System.out.println(messages);
        System.out.println(millis);
      } else {
        for (int index = 0; index < JOBS; index++) {
          System.out.println(job(spark));
        }
      }
    }
  }

  private static double job(JavaSparkContext spark) {
    long start = System.nanoTime();
    spark.parallelize(Collections.emptyList(), TASKS).count();
    return (System.nanoTime() - start) / 1e6;
  }

  /** The plugin, with its task hooks timed and its messages counted. */
  public static final class Watched implements SparkPlugin, DriverPlugin, ExecutorPlugin {
    private final DriverPlugin driver = new GpuFactsPlugin().driverPlugin();
    private final ExecutorPlugin executor = new GpuFactsPlugin().executorPlugin();

    @Override
    public DriverPlugin driverPlugin() {
      return this;
    }

    @Override
    public ExecutorPlugin executorPlugin() {
      return this;
    }

    @Override
    public Map<String, String> init(SparkContext spark, PluginContext context) {
      return driver.init(spark, context);
    }

    @Override
    public void init(PluginContext context, Map<String, String> fromDriver) {
      executor.init(context, fromDriver);
    }

    @Override
    public Object receive(Object message) throws Exception {
      MESSAGES.incrementAndGet();
      return driver.receive(message);
    }

    @Override
    public void onTaskStart() {
      time(executor::onTaskStart);
    }

    @Override
    public void onTaskSucceeded() {
      time(executor::onTaskSucceeded);
    }

    @Override
    public void shutdown() {
      driver.shutdown();
      executor.shutdown();
    }

    private static void time(Runnable hook) {
      long start = System.nanoTime();
      hook.run();
      HOOK_NANOS.addAndGet(System.nanoTime() - start);
    }
  }
}
