package ai.gpufacts.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Command;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.OciLayout;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.SharedLibraries;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** {@code needs --root} on an image like one for CUDA, and how its time grows with the files. */
final class ImageSpeed {
  private static final int LIBRARIES = 36;
  private static final int LAYERS = 3;

  /** With gzip, the default gives layers of over 2 GB. A smaller number serves for a trial. */
  private static final int LIBRARY_MB =
      Integer.parseInt(System.getenv().getOrDefault("GPUFACTS_BENCH_LIBRARY_MB", "96"));

  private static final String LIBRARY_PATH = "LD_LIBRARY_PATH=/opt/cuda/lib";

  private ImageSpeed() {}

  static void run(Report report) throws Exception {
    Needs.program("time");
    Path[] fewAndMany = {smallFiles(20_000), smallFiles(200_000)};
    growth(report, fewAndMany);

    List<Path> trees = new ArrayList<>(Arrays.asList(fewAndMany[0]));
    Path app = libraries(trees);
    large(report, app, new OciLayout(trees, "gzip", LIBRARY_PATH), "gzip", "-tzf");
    large(report, app, new OciLayout(trees, "cat", LIBRARY_PATH), "plain", "-tf");
    large(report, app, new OciLayout(trees, "zstd", LIBRARY_PATH), "zstd", "-tIzstd -f");
  }

  private static void growth(Report report, Path[] trees) throws Exception {
    Path app = SharedLibraries.build(Places.newFolder().resolve("libapp.so"));
    Timing.Contender[] contenders = new Timing.Contender[2];
    for (int step = 0; step < 2; step++) {
      OciLayout image = new OciLayout(Arrays.asList(trees[step]), "gzip");
      contenders[step] = Timing.ofCommand(new Command().add(needs(app, image)));
    }
    double[] times = Timing.inTurns(9, contenders);
    report.figure("200,000 files in an image", times[1], "ms");
    report.atMost("200,000 / 20,000 files in an image", times[1] / times[0], "times", 13);
  }

  private static void large(Report report, Path app, OciLayout image, String kind, String flags)
      throws Exception {
    long bytes = image.layers.stream().mapToLong(layer -> layer.toFile().length()).sum();
    report.figure(kind + " layers", bytes / 1e6, "MB");
    String list = "for layer; do tar " + flags + " \"$layer\" >/dev/null || exit; done";
    List<Double> peaks = new ArrayList<>();
    double[] times =
        Timing.inTurns(
            3,
            Timing.ofCommand(new Command("sh", "-c", list, "sh").add(image.layers)),
            () -> {
              Command timed = new Command("time", "-f", "%M").add(needs(app, image));
              Outcome needs = timed.add("--json").run().succeeded();
              assertThat(needs.out).contains("/opt/cuda/lib/" + name(LIBRARIES - 1));
              peaks.add(Double.parseDouble(needs.err) * 1024 / 1e6);
              return needs.millis;
            });
    report.figure("tar " + flags + " on them", times[0], "ms");
    report.figure("gpufacts needs --root", times[1], "ms");
    if (kind.equals("gzip")) {
      report.atMost("gpufacts needs --root / tar", times[1] / times[0], "times", 2.5);
    } else {
      report.figure("gpufacts needs --root / tar", times[1] / times[0], "times");
    }
    report.atMost("peak resident memory", Collections.max(peaks), "MB", 256);
    for (Path layer : image.layers) {
      Files.delete(layer);
    }
  }

  private static List<Object> needs(Path app, OciLayout image) {
    return Arrays.asList(Places.built("gpufacts"), "needs", app, "--root", image.folder);
  }

  private static String name(int index) {
    return "libpart" + index + ".so.1";
  }

  /** Adds trees of large libraries, and returns a library that needs them all in a random order. */
  private static Path libraries(List<Path> trees) throws Exception {
    Path object = payload();
    List<String> names = new ArrayList<>();
    for (int index = 0; index < LIBRARIES; index++) {
      if (index % (LIBRARIES / LAYERS) == 0) {
        trees.add(Places.newFolder());
      }
      Path folder = Files.createDirectories(trees.get(trees.size() - 1).resolve("opt/cuda/lib"));
      Path file = folder.resolve(name(index));
      String flags = "-Wl,-z,noexecstack,-soname," + name(index);
      new Command("cc", "-shared", "-nostdlib", flags, object, "-o", file).run().succeeded();
      names.add(name(index));
    }
    Collections.shuffle(names, new Random(1));
    Path app = Places.newFolder().resolve("libapp.so");
    return SharedLibraries.build(app, names.toArray(new String[0]));
  }

  /**
   * An object file that is half machine code and half noise, as CUDA's libraries are with their
   * compressed kernels. It goes between a library's tables and its dynamic section, so a reader has
   * to jump over it and back.
   */
  private static Path payload() throws Exception {
    Path jvm = Paths.get(System.getProperty("java.home"), "lib", "server", "libjvm.so");
    Needs.that(Files.exists(jvm), "a JDK of version 9 or later");
    byte[] code = Files.readAllBytes(jvm);
    byte[] noise = new byte[500_000];
    Random random = new Random(1);
    Path folder = Places.newFolder();
    try (OutputStream out = Files.newOutputStream(folder.resolve("payload"))) {
      for (int part = 0; part < LIBRARY_MB; part++) {
        out.write(code, part % (code.length / noise.length) * noise.length, noise.length);
        random.nextBytes(noise);
        out.write(noise);
      }
    }
    Files.write(folder.resolve("p.s"), ".section .rodata\n.incbin \"payload\"\n".getBytes(UTF_8));
    new Command(Needs.program("cc"), "-c", "p.s").in(folder).run().succeeded();
    return folder.resolve("p.o");
  }

  private static Path smallFiles(int count) throws Exception {
    Path tree = Places.newFolder();
    for (int index = 0; index < count; index++) {
      Path file = tree.resolve("usr/share/package" + index / 100 + "/file" + index);
      if (index % 100 == 0) {
        Files.createDirectories(file.getParent());
      }
      Files.write(file, file.toString().getBytes(UTF_8));
    }
    return tree;
  }
}
