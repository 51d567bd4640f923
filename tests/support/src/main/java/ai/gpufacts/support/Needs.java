package ai.gpufacts.support;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Checks what a test needs of the machine. If that is missing, the test skips and names it, or
 * under CI fails.
 */
public final class Needs {
  /** What a quick test may run: the JDK, a C compiler, and programs that every Debian has. */
  private static final List<String> ALWAYS_THERE =
      Arrays.asList("jar", "cat", "cc", "gzip", "ldd", "mkfifo", "setpriv", "tar");

  private Needs() {}

  public static void that(boolean met, String what) {
    if (!met && "true".equals(System.getenv("CI"))) {
      throw new AssertionError("CI must provide " + what);
    }
    assumeTrue(met, "needs " + what);
  }

  /**
   * Checks for something that the README does not ask of a machine. A quick test must be marked
   * {@link NeedsExtra} for that even where the thing is present, or only a new machine would tell.
   */
  public static void extra(boolean met, String what) {
    if (!Boolean.getBoolean("tests.quick")) {
      that(met, what);
      return;
    }
    // The tests of a real card need a toolkit, and have no place in `verify`.
    if (!NeedsExtra.Mark.isOnRunningTest && !hasRealGpu()) {
      throw new AssertionError("A quick test that needs " + what + " must be marked @NeedsExtra.");
    }
    assumeTrue(met, "needs " + what);
  }

  public static Path program(String name) {
    Optional<Path> program = Places.onPath(name);
    if (ALWAYS_THERE.contains(name)) {
      that(program.isPresent(), name + " on PATH");
    } else {
      extra(program.isPresent(), name + " on PATH");
    }
    return program.get();
  }

  /** Returns a file or folder under .tools/, such as another JDK. */
  public static Path fetched(String name) {
    Path path = Places.checkout(".tools").resolve(name);
    that(Files.exists(path), path + ", which ./dev verify fetches where it can");
    return path;
  }

  public static void linux() {
    that("Linux".equals(System.getProperty("os.name")), "Linux");
  }

  /** Skips the test if there is no real GPU. This is the one need that does not fail under CI. */
  public static void realGpu() {
    assumeTrue(hasRealGpu(), "needs a real NVIDIA GPU");
  }

  public static boolean hasRealGpu() {
    return Files.exists(Paths.get("/dev/nvidiactl"));
  }
}
