package ai.gpufacts.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Real jars from Maven Central, fetched once into .tools/. */
public final class Jars {
  private Jars() {}

  public static synchronized Path fetch(String group, String artifact, String version)
      throws IOException, InterruptedException {
    Path jars = Places.checkout(".tools/jars");
    Path jar = jars.resolve(artifact + "-" + version + ".jar");
    String coordinates = String.join(":", group, artifact, version);
    Downloads.alone(
        jars,
        () -> {
          if (!Files.exists(jar)) {
            Path partial = Files.createTempDirectory(jars, "partial");
            Outcome maven =
                new Command(Needs.program("mvn"), "--batch-mode", "--quiet", "dependency:copy")
                    .add("-Dartifact=" + coordinates, "-DoutputDirectory=" + partial)
                    .in(partial)
                    .run();
            Needs.that(maven.status == 0, coordinates + " from Maven Central: " + maven.out);
            Files.move(partial.resolve(jar.getFileName()), jar);
          }
        });
    return jar;
  }
}
