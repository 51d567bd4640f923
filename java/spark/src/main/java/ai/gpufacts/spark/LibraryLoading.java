package ai.gpufacts.spark;

import ai.gpufacts.CudaException;
import ai.gpufacts.CudaLibraries;
import java.io.File;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.SparkConf;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads the CUDA libraries that {@link Settings#LOAD} asks for, at an executor's start. */
final class LibraryLoading {
  private static final Logger LOG = LoggerFactory.getLogger(GpuFactsPlugin.class);

  private LibraryLoading() {}

  /** Throws {@link Unfit} with what is missing. */
  static void load(SparkConf conf) {
    try {
      for (CudaLibraries libraries : asked(conf)) {
        for (Path folder : folders(conf)) {
          libraries = libraries.searching(folder);
        }
        libraries.load();
        LOG.info("{} has loaded {}", Settings.LOAD, Summary.oneLine(libraries.paths().toString()));
      }
    } catch (CudaException | UncheckedIOException | IllegalArgumentException e) {
      throw new Unfit(
          Unfit.Check.LIBRARIES,
          "The libraries for " + Settings.LOAD + " could not be loaded.",
          e.getMessage());
    }
  }

  /** The bare names are found together, so that they make one consistent set. */
  private static List<CudaLibraries> asked(SparkConf conf) {
    List<CudaLibraries> asked = new ArrayList<>();
    List<String> names = new ArrayList<>();
    for (String item : Settings.list(conf, Settings.LOAD)) {
      Path file = SentFiles.locate(item);
      boolean namesAFolder = item.contains("/") || item.contains(File.separator);
      if (Files.exists(file) || item.endsWith(".jar") || namesAFolder) {
        asked.add(CudaLibraries.neededBy(file));
      } else if (item.matches("(?i).*\\.(dll|so(\\.[0-9]+)*)")) {
        names.add(item);
      } else {
        asked.add(CudaLibraries.neededBy(type(item)));
      }
    }
    if (!names.isEmpty()) {
      asked.add(CudaLibraries.named(names.toArray(new String[0])));
    }
    return asked;
  }

  private static Class<?> type(String name) {
    try {
      // The class's initialiser would load its native library too early.
      return Class.forName(name, false, Thread.currentThread().getContextClassLoader());
    } catch (ClassNotFoundException e) {
      throw new IllegalArgumentException(
          name + " is no file, library or class on this executor.", e);
    }
  }

  /**
   * PySpark's environment is named by its program, and an executor has no variable for its folder.
   */
  private static List<Path> folders(SparkConf conf) {
    List<Path> folders = new ArrayList<>();
    Settings.list(conf, Settings.LOAD_PATH)
        .forEach(folder -> folders.add(SentFiles.locate(folder)));
    String python = conf.get("spark.pyspark.python", System.getenv("PYSPARK_PYTHON"));
    Path programs = python == null ? null : Paths.get(python).normalize().getParent();
    if (programs != null && programs.getParent() != null) {
      Path environment = SentFiles.locate(programs.getParent().toString());
      if (Files.exists(environment.resolve("pyvenv.cfg"))
          || Files.exists(environment.resolve("conda-meta"))) {
        folders.add(environment);
      }
    }
    return folders;
  }
}
