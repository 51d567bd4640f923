package ai.gpufacts.bench;

import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.opentest4j.TestAbortedException;

/** Runs the named benchmarks, or all of them. Exits with 1 if one misses its target. */
public final class Main {
  private Main() {}

  private interface Benchmark {
    void run(Report report) throws Exception;
  }

  private static Map<String, Benchmark> benchmarks() {
    Map<String, Benchmark> all = new LinkedHashMap<>();
    all.put("first-answer", FirstAnswer::run);
    all.put("repeated-call", RepeatedCall::alike);
    all.put("mixed-cards", RepeatedCall::mixed);
    all.put("doctor", DoctorCost::run);
    all.put("toolkits", ToolkitSearch::run);
    all.put("find-libraries", LibrarySearch::run);
    all.put("requirement", FirstAnswer::requirement);
    all.put("usage", SamplingCost::run);
    all.put("spark-tasks", SparkCost::tasks);
    all.put("spark-fleet", SparkCost::fleet);
    all.put("list-opencl", DeviceListing::opencl);
    all.put("list-vulkan", DeviceListing::vulkan);
    all.put("status-read", StatusRead::run);
    all.put("scan", ScanSpeed::run);
    all.put("needs", NeedsSpeed::run);
    all.put("image", ImageSpeed::run);
    all.put("stream-guard", StreamGuardCost::run);
    return all;
  }

  public static void main(String[] arguments) throws Exception {
    Map<String, Benchmark> all = benchmarks();
    Collection<String> names = arguments.length == 0 ? all.keySet() : Arrays.asList(arguments);
    if (!all.keySet().containsAll(names)) {
      System.err.println("The benchmarks are " + all.keySet() + ", not " + names);
      System.exit(2);
    }
    System.out.println("Java " + System.getProperty("java.version"));
    Report report = new Report();
    for (String name : names) {
      System.out.println("\n" + name);
      try {
        all.get(name).run(report);
      } catch (TestAbortedException unmetNeed) {
        report.note("skipped: " + unmetNeed.getMessage().replace("Assumption failed: ", ""));
      }
    }
    System.exit(report.allMet() ? 0 : 1);
  }
}
