package ai.gpufacts.bench;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.Cuda;
import ai.gpufacts.support.Command;
import ai.gpufacts.support.Compilers;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Places;
import com.sun.jna.Native;
import java.io.File;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** The first answer in a new JVM, by each route, in turns so that drift affects all alike. */
final class FirstAnswer {
  private static final int ROUNDS = 21;
  private static final String THROUGH_NVML = "gpufacts through NVML";

  // These are the columns of the line that FirstAnswerProbe prints.
  private static final int MAJOR = 0;
  private static final int NANOS = 1;
  private static final int RESIDENT_KB = 2;
  private static final int RESERVED_KB = 3;
  private static final int LOADED_NVML = 4;

  private FirstAnswer() {}

  static void run(Report report) throws Exception {
    Map<String, Object> libraries = new LinkedHashMap<>();
    libraries.put("gpufacts", "-");
    if (!Needs.hasRealGpu()) {
      double[][] alone = sample(Machine.simulated("gpu 9.0"), libraries).get("gpufacts");
      report.figure(
          "gpufacts on the stand-in, so without NVML's own cost", median(alone, NANOS) / 1e6, "ms");
      Needs.realGpu();
    }
    libraries.put(THROUGH_NVML, "-");
    libraries.put("cuDF", Compilers.jniLibrary("java/bench/src/main/native/runtime_route.cu"));
    libraries.put("JNA", Compilers.toolkit().resolve("lib64/libcudart.so"));
    libraries.put("nvidia-smi", "-");

    Map<String, double[][]> samples = sample(Machine.realCard(), libraries);
    samples.forEach((route, rounds) -> report.figure(route, median(rounds, NANOS) / 1e6, "ms"));
    double[][] ours = samples.get("gpufacts");
    double[][] cudf = samples.get("cuDF");
    report.atLeast(
        "cuDF's route / gpufacts", median(cudf, NANOS) / median(ours, NANOS), "times", 4);
    double[][] nvml = samples.get(THROUGH_NVML);
    double smi = median(samples.get("nvidia-smi"), NANOS);
    boolean tookFiles = median(ours, LOADED_NVML) == 0;
    if (tookFiles) {
      report.atMost("gpufacts / nvidia-smi", median(ours, NANOS) / smi, "times", 0.5);
    } else {
      report.note("The kernel's files did not answer here, so gpufacts went through NVML too.");
    }
    report.figure(THROUGH_NVML + " / nvidia-smi", median(nvml, NANOS) / smi, "times");
    report.atMost(
        "resident memory that gpufacts adds",
        median(ours, RESIDENT_KB) * 1024 / 1e6,
        "MB",
        tookFiles ? 10 : 40);
    report.atMost("resident memory through NVML", median(nvml, RESIDENT_KB) * 1024 / 1e6, "MB", 40);
    report.atMost(
        "address space that gpufacts adds", median(ours, RESERVED_KB) * 1024 / 1e6, "MB", 500);
    report.figure(
        "resident memory that cuDF's route adds", median(cudf, RESIDENT_KB) * 1024 / 1e6, "MB");
    report.figure(
        "address space that cuDF's route adds", median(cudf, RESERVED_KB) * 1024 / 1e6, "MB");
  }

  static void requirement(Report report) throws Exception {
    Map<String, Object> routes = new LinkedHashMap<>();
    routes.put("gpufacts", "-");
    routes.put("requirement", "-");
    Machine machine = Needs.hasRealGpu() ? Machine.realCard() : Machine.simulated("gpu 9.0");
    Map<String, double[][]> samples = sample(machine, routes);
    double first = median(samples.get("gpufacts"), NANOS);
    double judged = median(samples.get("requirement"), NANOS);
    report.figure("the first answer", first / 1e6, "ms");
    report.figure("a requirement for the capability", judged / 1e6, "ms");
    report.atMost("requirement / first answer", judged / first, "times", 2);
  }

  private static Map<String, double[][]> sample(Machine machine, Map<String, Object> libraries)
      throws Exception {
    String classPath =
        String.join(
            File.pathSeparator,
            Places.jarOf(FirstAnswerProbe.class).toString(),
            Places.jarOf(Cuda.class).toString(),
            Places.jarOf(Native.class).toString());
    Map<String, double[][]> samples = new LinkedHashMap<>();
    for (int round = 0; round < ROUNDS; round++) {
      for (String route : libraries.keySet()) {
        Command probe =
            machine.java(
                "-Xshare:on",
                "-cp",
                classPath,
                FirstAnswerProbe.class.getName(),
                route.equals(THROUGH_NVML) ? "gpufacts" : route,
                libraries.get(route));
        if (route.equals(THROUGH_NVML)) {
          probe.env(Collections.singletonMap(Machine.SKIP_KERNEL_FILES, "1"));
        }
        double[] printed =
            Arrays.stream(probe.run().succeeded().out.trim().split(" "))
                .mapToDouble(Double::parseDouble)
                .toArray();
        samples.computeIfAbsent(route, key -> new double[ROUNDS][])[round] = printed;
        assertThat(printed[MAJOR])
            .as("the major by " + route)
            .isEqualTo(samples.get("gpufacts")[0][MAJOR]);
      }
    }
    return samples;
  }

  private static double median(double[][] rounds, int column) {
    return Timing.median(
        Arrays.stream(rounds).map(round -> round[column]).collect(Collectors.toList()));
  }
}
