package ai.gpufacts.bench;

import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ai.gpufacts.demo.LocalCluster;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** What the Spark plugin costs a job, and the driver's memory. */
final class SparkCost {
  private static final int ROUNDS = 3;
  private static final int EXECUTORS = 10_000;
  private static final String TWO_GPUS = "sm_60,sm_90";

  /** Unlike cards give every executor a finding, and each report holds all eight UUIDs. */
  private static final String EIGHT_GPUS = "A100,A100,A100,A100,H100,H100,H100,H100";

  private SparkCost() {}

  static void tasks(Report report) throws Exception {
    needSpark();
    List<Double> without = new ArrayList<>();
    List<Double> with = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      without.addAll(probe(TWO_GPUS, "ai.gpufacts.bench.SparkJobProbe", "off"));
      with.addAll(probe(TWO_GPUS, "ai.gpufacts.bench.SparkJobProbe", "on"));
    }
    double base = Timing.median(without);
    double noise = 100 * (Collections.max(without) - Collections.min(without)) / 2 / base;
    report.figure("10,000 empty tasks, without the plugin", base, "ms");
    report.figure("with it", Timing.median(with), "ms");
    report.figure("noise: half the range of the jobs without it", noise, "%");
    report.atMost(
        "added", 100 * (Timing.median(with) / base - 1), "%", Math.max(1, Math.floor(noise)));

    List<Double> watched = probe(TWO_GPUS, "ai.gpufacts.bench.SparkJobProbe", "watched");
    report.figure("time in the plugin's hooks", watched.get(0), "ms a job");
    report.atMost("that, of the same job", 100 * watched.get(0) / watched.get(2), "%", 1);
    // An executor sends a batch of usage about every 5 seconds, however many tasks it runs.
    report.atMost(
        "messages to the driver", watched.get(1), "in that job", Math.ceil(watched.get(2) / 4750));
  }

  static void fleet(Report report) throws Exception {
    needSpark();
    List<Double> figures = probe(EIGHT_GPUS, "ai.gpufacts.spark.FleetProbe", "" + EXECUTORS);
    report.atMost("the driver's record of 10,000 executors", figures.get(0) / 1e6, "MB", 20);
    report.atMost("the event log, for each executor", figures.get(1) / EXECUTORS / 1e3, "KB", 2);
    report.atMost("the record, with 1,000 stages too", figures.get(2) / 1e6, "MB", 50);
    report.atMost("the event log, for each stage", figures.get(3) / 1e3, "KB", 10);
    comparePages(report, "live", figures.get(4), figures.get(5));
    comparePages(report, "History Server", figures.get(6), figures.get(7));
  }

  private static void comparePages(Report report, String where, double tab, double executors) {
    report.figure(where + ": Spark's Executors page and its data", executors, "ms");
    report.figure(where + ": the GPUs tab", tab, "ms");
    report.atMost("the tab, against Spark's page", tab / executors, "times", 2);
  }

  private static void needSpark() {
    assumeTrue(
        SparkCost.class.getResource("/org/apache/spark/SparkConf.class") != null,
        "needs Spark on the class path");
  }

  /** The probes are named as text, so that this class loads without Spark. */
  private static List<Double> probe(String machine, String mainClass, String argument)
      throws Exception {
    Outcome outcome =
        LocalCluster.machine(machine).java("-cp", Places.classPath(), mainClass, argument).run();
    return Arrays.stream(outcome.succeeded().out.split("\n"))
        .map(Double::valueOf)
        .collect(toList());
  }
}
