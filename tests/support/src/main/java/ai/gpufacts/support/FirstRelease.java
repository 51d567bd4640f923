package ai.gpufacts.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The main jar of version 0.1.0, unoptimised, built once from the git history into .tools/. */
public final class FirstRelease {
  public static final String NEED = "needs git, and a history that has version 0.1.0";

  private static final String COMMIT = "188cc22a19f3ed783d0c933c996af9a8d65a36d6";

  private FirstRelease() {}

  /** Is empty in a checkout without that history, such as a shallow clone. */
  public static synchronized Optional<Path> jar() throws IOException, InterruptedException {
    Path jar = Places.checkout(".tools/releases/gpufacts-0.1.0.jar");
    Downloads.alone(
        jar.getParent(),
        () -> {
          if (!Files.exists(jar) && isInHistory()) {
            Path partial = jar.resolveSibling("partial.jar");
            build(partial);
            Files.move(partial, jar);
          }
        });
    return Optional.of(jar).filter(Files::exists);
  }

  private static boolean isInHistory() throws IOException, InterruptedException {
    return Places.onPath("git").isPresent() && git("cat-file", "-e", COMMIT).status == 0;
  }

  private static Outcome git(Object... words) throws IOException, InterruptedException {
    return new Command("git").add(words).in(Places.checkout("")).run();
  }

  /** Its own Gradle build would take minutes, and compile every dependency again. */
  private static void build(Path jar) throws IOException, InterruptedException {
    Path source = Places.newFolder();
    git("archive", "--output", source.resolve("source.tar"), COMMIT).succeeded();
    new Command("tar", "-xf", "source.tar").in(source).run().succeeded();
    Path content = Places.newFolder();
    compileJava(source.resolve("java/core/src/main/java"), content);
    Path natives = content.resolve("META-INF/native/gpufacts-0.1.0/linux-" + cpu());
    Files.copy(compileRust(source), Files.createDirectories(natives).resolve("libgpufacts_jni.so"));
    new Command(Needs.program("jar"), "cf0", jar, "-C", content, ".").run().succeeded();
  }

  private static String cpu() {
    Needs.linux();
    return System.getProperty("os.arch").replace("amd64", "x86_64");
  }

  private static void compileJava(Path source, Path classes)
      throws IOException, InterruptedException {
    // Gradle generates these two. The table only names architectures, which no test asks this jar.
    write(
        source.resolve("Build.java"),
        "package ai.gpufacts.internal; class Build { static final String VERSION = \"0.1.0\"; }");
    write(
        source.resolve("CapabilityTable.java"),
        "package ai.gpufacts; class CapabilityTable { static Architecture architecture(int major,"
            + " int minor) { throw new UnsupportedOperationException(); } }");
    try (Stream<Path> files = Files.walk(source)) {
      new Command(Needs.program("javac"), "--release", 8, "-encoding", "UTF-8", "-d", classes)
          .add(files.filter(Files::isRegularFile).collect(Collectors.toList()))
          .run()
          .succeeded();
    }
  }

  /**
   * Builds in this checkout's own output folder, which has the dependencies already. The library
   * gets another name there, so that it does not replace this version's.
   */
  private static Path compileRust(Path source) throws IOException, InterruptedException {
    Path manifest = source.resolve("native/jni/Cargo.toml");
    write(manifest, Texts.read(manifest).replace("[lib]", "[lib]\nname = \"first_release\""));
    Path target = Places.checkout("target");
    new Command(Needs.program("cargo"), "build", "--locked", "--package", "gpufacts-jni")
        .add("--target-dir", target)
        .in(source)
        .run()
        .succeeded();
    return target.resolve("debug/libfirst_release.so");
  }

  private static void write(Path file, String text) throws IOException {
    Files.write(file, text.getBytes(UTF_8));
  }
}
