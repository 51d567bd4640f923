package ai.gpufacts.support;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds the checkout, the built files and scratch folders, both under Gradle and in the bundle for
 * a GPU machine.
 */
public final class Places {
  private static Path scratch;

  private Places() {}

  public static Path checkout(String name) {
    return Paths.get(System.getProperty("tests.checkout"), name);
  }

  /** A file that Cargo built. */
  public static Path built(String name) {
    return Paths.get(System.getProperty("tests.native"), name);
  }

  public static Path java() {
    return Paths.get(System.getProperty("java.home"), "bin", "java");
  }

  /** The gpufacts jar on this JVM's class path. */
  public static Path jar() {
    return Arrays.stream(classPath().split(File.pathSeparator))
        .map(Paths::get)
        .filter(path -> path.getFileName().toString().matches("gpufacts-[0-9].*\\.jar"))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("the gpufacts jar is not on the class path"));
  }

  /** The jar or folder from which a class was loaded. */
  public static Path jarOf(Class<?> type) throws URISyntaxException {
    return Paths.get(type.getProtectionDomain().getCodeSource().getLocation().toURI());
  }

  /** Parts of the paths that the native build reads, which no released file may contain. */
  public static List<String> buildersFolders() {
    return Arrays.asList("/.cargo/", "/.tools/", "/rustlib/", checkout("native") + "/");
  }

  public static String classPath() {
    return System.getProperty("java.class.path");
  }

  public static Optional<Path> onPath(String program) {
    return Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
        .map(folder -> Paths.get(folder, program))
        .filter(Files::isExecutable)
        .findFirst();
  }

  /** An empty folder that lasts until this JVM exits. */
  public static synchronized Path newFolder() throws IOException {
    if (scratch == null) {
      scratch = Files.createTempDirectory("tests-of-gpufacts").toRealPath();
      Runtime.getRuntime().addShutdownHook(new Thread(Places::deleteScratch));
    }
    return Files.createTempDirectory(scratch, "");
  }

  private static void deleteScratch() {
    try (Stream<Path> files = Files.walk(scratch)) {
      files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
