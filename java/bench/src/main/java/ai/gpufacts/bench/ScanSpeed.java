package ai.gpufacts.bench;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.GpuCode;
import ai.gpufacts.support.Command;
import ai.gpufacts.support.CudaTools;
import ai.gpufacts.support.GpuFiles;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.Wheels;
import java.io.BufferedOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.JarOutputStream;
import java.util.zip.ZipEntry;

/** {@code check} on cuBLASLt, bare and in a jar, and how its time grows. Files are in the cache. */
final class ScanSpeed {
  private static final String LIBRARY = "libcublasLt.so.13";

  private ScanSpeed() {}

  static void run(Report report) throws Exception {
    growth(report);
    Needs.program("time");
    Needs.program("unzip");
    boolean installed =
        Places.onPath("nvcc").isPresent()
            && Files.exists(CudaTools.installed().root.resolve("lib64").resolve(LIBRARY));
    CudaTools tools = installed ? CudaTools.installed() : CudaTools.newest();
    Path folder =
        installed
            ? tools.root.resolve("lib64")
            : Wheels.fetch("nvidia-cublas==13.1.0.3").resolve("nvidia/cu13/lib");
    bare(report, tools, folder.resolve(LIBRARY));
    inJar(report, folder.resolve(LIBRARY));
  }

  private static void bare(Report report, CudaTools tools, Path library) throws Exception {
    report.figure(LIBRARY, Files.size(library) / 1e6, "MB");
    double[] times =
        Timing.inTurns(
            3,
            Timing.ofCommand(tools.tool("cuobjdump", "-lelf", "-lptx", library)),
            Timing.ofCommand(new Command().add(check(library))),
            Timing.ofCall(() -> GpuCode.scan(library)));
    report.figure("cuobjdump -lelf -lptx", times[0], "ms");
    report.figure("gpufacts check", times[1], "ms");
    report.figure("GpuCode.scan, in a running JVM", times[2], "ms");
    report.atLeast("cuobjdump / gpufacts check", times[0] / times[1], "times", 20);
    memory(report, library);
  }

  private static void inJar(Report report, Path library) throws Exception {
    Path jar = Places.newFolder().resolve("cublas.jar");
    try (JarOutputStream out =
        new JarOutputStream(new BufferedOutputStream(Files.newOutputStream(jar)))) {
      out.putNextEntry(new ZipEntry(LIBRARY));
      Files.copy(library, out);
    }
    assertThat(GpuCode.scan(jar).libraries().get(0).targets())
        .isEqualTo(GpuCode.scan(library).libraries().get(0).targets());
    report.figure("the same in a jar", Files.size(jar) / 1e6, "MB");
    double[] times =
        Timing.inTurns(
            3,
            Timing.ofCommand(new Command("sh", "-c", "unzip -p \"$0\" >/dev/null", jar)),
            Timing.ofCommand(new Command().add(check(jar))));
    report.figure("unzip -p", times[0], "ms");
    report.figure("gpufacts check", times[1], "ms");
    report.atMost("gpufacts check / unzip -p", times[1] / times[0], "times", 1.3);
    memory(report, jar);
  }

  private static void growth(Report report) throws Exception {
    Path[] fatbins = new Path[2];
    Path[] jars = new Path[2];
    for (int step = 0, count = 20_000; step < 2; step++, count *= 10) {
      byte[] fatbin = GpuFiles.join(Collections.nCopies(count, GpuFiles.cubin(90)));
      fatbins[step] = Files.write(Places.newFolder().resolve("many.fatbin"), fatbin);
      Map<String, byte[]> entries = new LinkedHashMap<>();
      for (int index = 0; index < count; index++) {
        entries.put("entry" + index, index % 100 == 0 ? GpuFiles.cubin(90) : new byte[100]);
      }
      jars[step] = Files.write(Places.newFolder().resolve("many.jar"), GpuFiles.jar(entries));
    }
    growth(report, "containers in a fatbin", fatbins);
    growth(report, "entries in a jar", jars);
  }

  private static void growth(Report report, String what, Path[] files) throws Exception {
    double[] times =
        Timing.inTurns(
            9,
            Timing.ofCall(() -> GpuCode.scan(files[0])),
            Timing.ofCall(() -> GpuCode.scan(files[1])));
    report.figure("200,000 " + what, times[1], "ms");
    report.atMost("200,000 / 20,000 " + what, times[1] / times[0], "times", 13);
  }

  private static List<Object> check(Path file) {
    return Arrays.asList(Places.built("gpufacts"), "check", file, "--for", "sm_90");
  }

  private static void memory(Report report, Path file) throws Exception {
    report.atMost("peak resident memory of gpufacts check", peak(check(file)), "MB", 64);
    List<Object> fromJar = new ArrayList<>(Arrays.asList(Places.java(), "-jar", Places.jar()));
    fromJar.addAll(check(file).subList(1, 5));
    report.figure("the same by java -jar, with the JVM", peak(fromJar), "MB");
  }

  private static double peak(List<Object> command) throws Exception {
    String kibibytes = new Command("time", "-f", "%M").add(command).run().succeeded().err;
    return Double.parseDouble(kibibytes) * 1024 / 1e6;
  }
}
