package ai.gpufacts.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Builds the C and CUDA sources of the tests and benchmarks where they run. */
public final class Compilers {
  private Compilers() {}

  /** Builds a program. The source is named from the checkout's root; nvcc takes a .cu file. */
  public static Path program(String source, String... flags)
      throws IOException, InterruptedException {
    return build(source, "program", Arrays.asList(flags));
  }

  public static Path jniLibrary(String source, String... linked)
      throws IOException, InterruptedException {
    Path home = Paths.get(System.getProperty("java.home"));
    // On Java 8, java.home is the JRE inside the JDK.
    Path include =
        (Files.exists(home.resolve("include")) ? home : home.getParent()).resolve("include");
    String pic = source.endsWith(".cu") ? "-Xcompiler=-fPIC" : "-fPIC";
    List<String> flags = new ArrayList<>(Arrays.asList(linked));
    flags.addAll(Arrays.asList("-shared", pic, "-I" + include, "-I" + include.resolve("linux")));
    return build(source, "library.so", flags);
  }

  /** The root of the toolkit whose nvcc is on PATH. */
  public static Path toolkit() throws IOException {
    return Needs.program("nvcc").toRealPath().getParent().getParent();
  }

  private static Path build(String source, String name, List<String> flags)
      throws IOException, InterruptedException {
    Path compiler = Needs.program(source.endsWith(".cu") ? "nvcc" : "cc");
    Path output = Places.newFolder().resolve(name);
    new Command(compiler, "-O2", Places.checkout(source), "-o", output)
        .add(flags)
        .run()
        .succeeded();
    return output;
  }
}
