package ai.gpufacts.support;

import java.io.File;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** The artifacts that the build publishes, for the tests to which Gradle names them. */
public final class Published {
  public static final String VERSION = System.getProperty("tests.version");

  private Published() {}

  public static List<Path> jars() {
    return Arrays.stream(System.getProperty("tests.jars").split(File.pathSeparator))
        .map(Paths::get)
        .collect(Collectors.toList());
  }

  /** Returns a jar's name without its version and ending, such as {@code gpufacts-spark}. */
  public static String artifact(Path jar) {
    return jar.getFileName().toString().replace("-" + VERSION + ".jar", "");
  }
}
