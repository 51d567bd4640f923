package ai.gpufacts.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.apache.spark.SparkFiles;

/** Finds a file on an executor by the name under which it was submitted. */
final class SentFiles {
  /** In YARN's cluster mode, Spark sends the application's jar under this name alone. */
  private static final String YARN_APPLICATION = "__app__.jar";

  private SentFiles() {}

  static Path locate(String file) {
    return locate(file, Paths.get(SparkFiles.getRootDirectory()), Paths.get(""));
  }

  /** What --jars and --files sent is in Spark's own folder, or on YARN in the working one. */
  static Path locate(String file, Path sparkFolder, Path workingFolder) {
    Path sent = sparkFolder.resolve(file);
    if (Files.exists(sent)) {
      return sent;
    }
    Path working = workingFolder.resolve(file);
    Path application = workingFolder.resolve(YARN_APPLICATION);
    return !Files.exists(working) && wasSubmittedAs(application, file) ? application : working;
  }

  /** YARN links to its cached copy, which keeps the submitted name. So a typo matches nothing. */
  private static boolean wasSubmittedAs(Path link, String name) {
    try {
      return link.toRealPath().getFileName().toString().equals(name);
    } catch (IOException absent) {
      return false;
    }
  }
}
