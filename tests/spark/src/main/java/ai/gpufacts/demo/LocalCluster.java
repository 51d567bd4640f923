package ai.gpufacts.demo;

import ai.gpufacts.spark.Fleet;
import ai.gpufacts.spark.GpuDiscoveryPlugin;
import ai.gpufacts.spark.GpuFactsPlugin;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Places;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function0;

/** A master, a worker and separate executor processes, all on the loopback address. */
public final class LocalCluster {
  /** Options for a JVM that ends before the optimising compiler would pay for itself. */
  public static final String QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  private static final String SIMULATE = "gpufacts.simulate";
  private static final int MOST_ROUNDS = 200;

  private LocalCluster() {}

  /**
   * Prepares to start a driver's JVM, which also holds the worker.
   *
   * @param simulated the worker's GPUs, or empty for this machine's own
   */
  public static Machine machine(String simulated) throws IOException {
    // The jars come from the class path, but Spark wants to see their folder.
    Path home = Files.createDirectory(Places.newFolder().resolve("jars")).getParent();
    Machine machine = Machine.host();
    machine.env("SPARK_HOME", home).env("SPARK_LOCAL_DIRS", home).env("SPARK_SCALA_VERSION", "any");
    machine.env("SPARK_LOCAL_IP", "127.0.0.1").env("SPARK_LOCAL_HOSTNAME", "127.0.0.1");
    openPackages().forEach(machine::jvmOption);
    return machine.jvmOption("-D" + SIMULATE + "=" + simulated);
  }

  /** The JVM options that open the JDK's packages to Spark, which its own launcher would add. */
  public static Stream<String> openPackages() {
    return Stream.of("java.lang", "java.lang.invoke", "java.nio", "java.util", "sun.nio.ch")
        .map(name -> "--add-opens=java.base/" + name + "=ALL-UNNAMED");
  }

  /** The main plugin in local mode, where the driver's JVM runs the tasks too. */
  public static SparkConf localMode() {
    return new SparkConf()
        .setMaster("local[2]")
        .setAppName("local")
        .set("spark.ui.enabled", "false")
        .set("spark.plugins", GpuFactsPlugin.class.getName());
  }

  /** Both plugins, and for each of the worker's GPUs an executor with one core. */
  public static SparkConf conf(int gpus) {
    return new SparkConf()
        .setAppName("gpufacts")
        .setMaster("local-cluster[1," + gpus + "," + 512 * gpus + "]")
        .set("spark.plugins", GpuFactsPlugin.class.getName())
        .set("spark.resources.discoveryPlugin", GpuDiscoveryPlugin.class.getName())
        .set("spark.worker.resource.gpu.amount", Integer.toString(gpus))
        .set("spark.executor.resource.gpu.amount", "1")
        .set("spark.task.resource.gpu.amount", "1")
        .set("spark.executor.cores", "1")
        .set("spark.executor.memory", "512m")
        .set("spark.executor.extraClassPath", Places.classPath())
        .set("spark.executor.extraJavaOptions", executorsOn(System.getProperty(SIMULATE, "")))
        .set("spark.ui.enabled", "false");
  }

  /** The executors' JVM options, for a simulated machine or with empty text for this one. */
  public static String executorsOn(String simulated) {
    return QUICK_JVM + " -D" + SIMULATE + "=" + simulated;
  }

  /** Runs a task until each of that many executors has had it, and returns the results by id. */
  public static <T> Map<String, T> onEach(JavaSparkContext spark, int executors, Function0<T> task)
      throws InterruptedException, TimeoutException {
    Fleet.await(executors, Duration.ofMinutes(3));
    Map<String, T> results = new TreeMap<>();
    // An executor reports just before it is offered work, so it can miss a round.
    for (int round = 0; results.size() < executors; round++) {
      if (round == MOST_ROUNDS) {
        throw new TimeoutException("only " + results.keySet() + " ran a task");
      }
      spark
          .parallelize(Collections.nCopies(executors, 0), executors)
          .map(row -> Collections.singletonMap(SparkEnv.get().executorId(), task.call()))
          .collect()
          .forEach(results::putAll);
    }
    return results;
  }
}
