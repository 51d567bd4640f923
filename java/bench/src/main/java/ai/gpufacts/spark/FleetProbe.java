package ai.gpufacts.spark;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.bench.Timing;
import ai.gpufacts.demo.HistoryServer;
import ai.gpufacts.demo.Http;
import ai.gpufacts.support.Places;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListenerBlockManagerAdded;
import org.apache.spark.scheduler.SparkListenerExecutorAdded;
import org.apache.spark.scheduler.cluster.ExecutorInfo;
import org.apache.spark.storage.BlockManagerId;
import scala.Option;
import scala.collection.immutable.Map$;

/**
 * Tells a real driver of a large fleet, and prints a figure a line: the bytes of heap and of event
 * log that the plugin takes, the heap with stages too and the log for each stage, then the
 * milliseconds for the tab and for Spark's Executors page, live and in a History Server. It is in
 * the plugin's package to reach the driver's record.
 */
public final class FleetProbe {
  /** Their events fill a tenth of the listener bus's queue, so that no event is dropped. */
  private static final int EXECUTORS_IN_A_BATCH = 500;

  private static final int STAGES = 1000;
  private static final int WARM_UPS = 5;
  private static final int ROUNDS = 11;

  private FleetProbe() {}

  /** Takes the number of executors. Each has one GPU and a finding, and applies a workaround. */
  public static void main(String[] arguments) throws Exception {
    int executors = Integer.parseInt(arguments[0]);
    Path logs = Places.newFolder();
    SparkContext spark =
        new SparkContext(
            new SparkConf()
                .setAppName("fleet")
                .setMaster("local")
                .set("spark.plugins", GpuFactsPlugin.class.getName())
                .set("spark.ui.port", "0")
                .set("spark.eventLog.enabled", "true")
                .set("spark.eventLog.compress", "false")
                .set("spark.eventLog.dir", logs.toUri().toString()));
    String id = spark.applicationId();
    try {
      SimulatedHost host = new SimulatedHost();
      long heap = usedHeap(spark);
      long log = size(logs);
      addToPlugin(spark, host, executors);
      System.out.println(usedHeap(spark) - heap);
      System.out.println(size(logs) - log);
      log = size(logs);
      UsageLedger ledger = SimulatedStages.run(executors, STAGES);
      System.out.println(usedHeap(spark) - heap);
      ledger.close();
      drain(spark);
      System.out.println((size(logs) - log) / STAGES);
      addToSpark(spark, executors);
      comparePages(spark.uiWebUrl().get(), id, executors);
    } finally {
      spark.stop();
    }
    try (HistoryServer server = new HistoryServer(logs, true)) {
      comparePages(server.application(id), id, executors);
    }
  }

  private static void addToPlugin(SparkContext spark, SimulatedHost host, int executors)
      throws Exception {
    for (int index = 0; index < executors; index++) {
      Message decision = new Message.Decided(Integer.toString(index), "row-by-row", true);
      for (Message message : Arrays.asList(host.arrival(index), decision)) {
        // Through their bytes, so that the messages share nothing.
        Message.from(message.toBytes()).enterIn(DriverSide.record());
      }
      if (index % EXECUTORS_IN_A_BATCH == 0) {
        drain(spark);
      }
    }
  }

  /** Posts what Spark's scheduler would, so that its Executors page has the same fleet. */
  private static void addToSpark(SparkContext spark, int executors) throws Exception {
    for (int index = 0; index < executors; index++) {
      String id = Integer.toString(index);
      String host = SimulatedHost.hostOf(index);
      long now = System.currentTimeMillis();
      ExecutorInfo info = new ExecutorInfo(host, 8, Map$.MODULE$.empty());
      BlockManagerId blocks = BlockManagerId.apply(id, host, 7079, Option.empty());
      spark.listenerBus().post(new SparkListenerExecutorAdded(now, id, info));
      spark
          .listenerBus()
          .post(
              new SparkListenerBlockManagerAdded(
                  now, blocks, 1L << 30, Option.empty(), Option.empty()));
      if (index % EXECUTORS_IN_A_BATCH == 0) {
        drain(spark);
      }
    }
    drain(spark);
  }

  private static void comparePages(String pages, String id, int executors) throws Exception {
    String data =
        pages.replaceFirst("/history/.*", "") + "/api/v1/applications/" + id + "/allexecutors";
    assertThat(JsonParser.parseString(Http.get(data).text()).getAsJsonArray().size())
        .isGreaterThanOrEqualTo(executors);
    assertThat(Http.get(pages + "/gpus/").text())
        .contains(String.format(Locale.ROOT, "Card and Driver (%,d)", executors));
    Timing.Contender tab = fetching(pages + "/gpus/");
    Timing.Contender sparks = fetching(pages + "/executors/", data);
    Timing.inTurns(WARM_UPS, tab, sparks);
    Arrays.stream(Timing.inTurns(ROUNDS, tab, sparks)).forEach(System.out::println);
  }

  private static Timing.Contender fetching(String... addresses) {
    return Timing.ofCall(
        () -> {
          for (String address : addresses) {
            assertThat(Http.get(address).status).isEqualTo(200);
          }
          return null;
        });
  }

  private static void drain(SparkContext spark) throws Exception {
    spark.listenerBus().waitUntilEmpty(300_000);
  }

  private static long size(Path folder) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files.filter(Files::isRegularFile).mapToLong(file -> file.toFile().length()).sum();
    }
  }

  private static long usedHeap(SparkContext spark) throws Exception {
    drain(spark);
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
