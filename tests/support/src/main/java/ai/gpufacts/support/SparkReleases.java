package ai.gpufacts.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Whole releases of Spark, with their scripts and PySpark, fetched once from PyPI into .tools/. */
public final class SparkReleases {
  private SparkReleases() {}

  /** Returns a folder that serves as SPARK_HOME. */
  public static synchronized Path home(String version) throws IOException, InterruptedException {
    Path releases = Places.checkout(".tools/spark");
    Path release = releases.resolve("pyspark-" + version);
    Downloads.alone(
        releases,
        () -> {
          if (!Files.exists(release)) {
            Path partial = Files.createTempDirectory(releases, "partial");
            Files.move(unpack(version, partial), release);
            Files.delete(partial);
          }
        });
    return release.resolve("deps").toRealPath();
  }

  /**
   * Installing would first pack the 400 MB into a wheel, so the source archive is used as it is.
   */
  private static Path unpack(String version, Path folder) throws IOException, InterruptedException {
    Path downloads = Places.newFolder();
    Outcome pip =
        new Command(Needs.program("python3"), "-m", "pip", "download", "--quiet", "--no-deps")
            .add("--no-cache-dir", "--dest", downloads, "pyspark==" + version)
            .withinMinutes(20)
            .run();
    Needs.that(pip.status == 0, "PySpark " + version + " from PyPI: " + pip.err);
    String name = "pyspark-" + version;
    new Command("tar", "xzf", downloads.resolve(name + ".tar.gz")).in(folder).run().succeeded();
    Path release = folder.resolve(name);
    Path python = Files.createDirectory(release.resolve("deps/python"));
    Files.move(release.resolve("lib"), python.resolve("lib"));
    return release;
  }
}
