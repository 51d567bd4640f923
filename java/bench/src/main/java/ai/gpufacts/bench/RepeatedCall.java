package ai.gpufacts.bench;

import ai.gpufacts.support.Compilers;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Places;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A call after the first, against an empty JNI call in the same JMH run. */
final class RepeatedCall {
  private static final String EMPTY = "java/bench/src/main/native/empty.c";
  private static final int MIXED_ROUNDS = 11;

  private RepeatedCall() {}

  static void alike(Report report) throws Exception {
    String empty = Compilers.jniLibrary(EMPTY).toString();
    Map<String, JsonObject> alike;
    if (Needs.hasRealGpu()) {
      report.note("cards alike, on the real driver:");
      Path cudf = Compilers.jniLibrary("java/bench/src/main/native/runtime_route.cu");
      alike = jmh(Machine.realCard(), empty + ":" + cudf, "emptyJni|major|capability|cudfRoute");
    } else {
      report.note("cards alike, on the stand-in:");
      alike = jmh(Machine.simulated("gpu 9.0"), empty, "emptyJni|major|capability");
    }
    alike.forEach((method, result) -> report.figure(method, nanos(result), "ns"));
    double ratio = nanos(alike.get("major")) / nanos(alike.get("emptyJni"));
    report.atMost("major / emptyJni", ratio, "times", 0.2);
    for (String method : Arrays.asList("major", "capability")) {
      JsonObject allocated =
          alike
              .get(method)
              .getAsJsonObject("secondaryMetrics")
              .getAsJsonObject("gc.alloc.rate.norm");
      // JMH's own allocation shows as a tiny fraction of a byte.
      report.atMost(
          method + " allocates", allocated.get("score").getAsDouble(), "bytes a call", 0.01);
    }
  }

  /** In turns, because one JMH run on a shared machine can be a third off. */
  static void mixed(Report report) throws Exception {
    String empty = Compilers.jniLibrary(EMPTY).toString();
    Machine machine = Machine.simulated("gpu 6.1", "gpu 9.0");
    List<Double> baseline = new ArrayList<>();
    List<Double> ours = new ArrayList<>();
    for (int round = 0; round < MIXED_ROUNDS; round++) {
      Map<String, JsonObject> results = jmh(machine, empty, "emptyJni|major");
      baseline.add(nanos(results.get("emptyJni")));
      ours.add(nanos(results.get("major")));
    }
    report.note("on the stand-in, on a thread with no context:");
    report.figure("emptyJni", Timing.median(baseline), "ns");
    report.figure("major", Timing.median(ours), "ns");
    report.atMost("major / emptyJni", Timing.median(ours) / Timing.median(baseline), "times", 5);
  }

  private static double nanos(JsonObject result) {
    return result.getAsJsonObject("primaryMetric").get("score").getAsDouble();
  }

  private static Map<String, JsonObject> jmh(Machine machine, String baselines, String methods)
      throws Exception {
    Path file = Places.newFolder().resolve("jmh.json");
    machine
        .java("-Dbaselines=" + baselines, "-cp", Places.classPath(), "org.openjdk.jmh.Main")
        .add(
            "Calls\\.(" + methods + ")$",
            "-foe",
            "true",
            "-prof",
            "gc",
            "-rf",
            "json",
            "-rff",
            file)
        .run()
        .succeeded();
    Map<String, JsonObject> results = new LinkedHashMap<>();
    try (Reader reader = Files.newBufferedReader(file)) {
      for (JsonElement result : JsonParser.parseReader(reader).getAsJsonArray()) {
        String name = result.getAsJsonObject().get("benchmark").getAsString();
        results.put(name.substring(name.lastIndexOf('.') + 1), result.getAsJsonObject());
      }
    }
    return results;
  }
}
