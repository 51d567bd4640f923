package ai.gpufacts.bench;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Command;
import ai.gpufacts.support.Jars;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** {@code needs} on a plain library, and on ONNX Runtime's GPU jar. Files are in the cache. */
final class NeedsSpeed {
  private NeedsSpeed() {}

  static void run(Report report) throws Exception {
    plainLibrary(report);
    largeJar(report);
  }

  private static void plainLibrary(Report report) throws Exception {
    Path ldd = Needs.program("ldd");
    Path library = Paths.get(System.getProperty("java.home"), "lib", "server", "libjvm.so");
    Needs.that(Files.exists(library), "a JDK of version 9 or later");
    double[] times =
        Timing.inTurns(
            51,
            Timing.ofCommand(new Command(ldd, library)),
            Timing.ofCommand(new Command(Places.built("gpufacts"), "needs", library)));
    report.figure("ldd libjvm.so", times[0], "ms");
    report.figure("gpufacts needs", times[1], "ms");
    report.atMost("gpufacts needs / ldd", times[1] / times[0], "times", 2);
  }

  private static void largeJar(Report report) throws Exception {
    Needs.program("time");
    Needs.program("unzip");
    Path jar = Jars.fetch("com.microsoft.onnxruntime", "onnxruntime_gpu", "1.20.0");
    Path gpufacts = Places.built("gpufacts");
    report.figure(jar.getFileName().toString(), Files.size(jar) / 1e6, "MB");
    String unzip = "unzip -p \"$0\" '*/linux-x64/*.so' >/dev/null";
    double[] times =
        Timing.inTurns(
            3,
            Timing.ofCommand(new Command("sh", "-c", unzip, jar)),
            () -> {
              // The command fails on a machine that lacks a library, so its output is checked.
              Outcome needs = new Command(gpufacts, "needs", jar).run();
              assertThat(needs.out).contains("libcudnn");
              return needs.millis;
            });
    report.figure("unzip -p of its Linux libraries", times[0], "ms");
    report.figure("gpufacts needs", times[1], "ms");
    report.atMost("gpufacts needs / unzip -p", times[1] / times[0], "times", 1);

    String quietly = "exec \"$0\" needs \"$1\" >/dev/null";
    Outcome usage =
        new Command("time", "-q", "-f", "%M %O", "sh", "-c", quietly, gpufacts, jar).run();
    String[] figures = usage.err.trim().split(" ");
    report.atMost("peak resident memory", Double.parseDouble(figures[0]) * 1024 / 1e6, "MB", 64);
    report.atMost("written to disk", Double.parseDouble(figures[1]), "blocks", 0);
  }
}
