package ai.gpufacts.release;

import static ai.gpufacts.support.Published.VERSION;
import static java.util.Collections.singletonMap;
import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Command;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.Published;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.Wine;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What a stranger does with the project's git URL. The clone borrows only the fetched tools. */
@ReleaseCheck
class FreshCloneTest {
  private static final String HOME = "https://example.org/gpufacts";

  private static String url;
  private static Path clone;

  @BeforeAll
  static void cloneAndBuild() throws Exception {
    // A repository of its own, so that work not yet committed is tried too.
    Path origin = Places.newFolder();
    new Command(Needs.program("git"), "init", "--quiet", origin).run().succeeded();
    git(origin, "add", "--all");
    git(origin, "commit", "--no-gpg-sign", "--message=Snapshot");
    url = origin.toUri().toString();

    clone = Places.newFolder().resolve("another place");
    new Command("git", "clone", url, clone).run().succeeded();
    Files.deleteIfExists(clone.resolve(".tools"));
    Files.createSymbolicLink(clone.resolve(".tools"), Places.checkout(".tools"));
    dev("dist").withinMinutes(30).run().succeeded();
  }

  private static void git(Path origin, String... arguments) throws Exception {
    new Command("git", "--git-dir", origin.resolve(".git"), "--work-tree", Places.checkout(""))
        .add("-c", "user.name=test", "-c", "user.email=test@example.org")
        .add(Arrays.asList(arguments))
        .run()
        .succeeded();
  }

  private static Command dev(Object... arguments) {
    return new Command(clone.resolve("dev")).add(arguments).add("--no-daemon");
  }

  private static void assertFindsTheGpu(Object... program) throws Exception {
    assertThat(Machine.simulated("gpu 6.1").command(program).run().succeeded().out)
        .contains("6.1", "Pascal");
  }

  @Test
  void distHoldsAJarAndABinaryThatWork() throws Exception {
    assertFindsTheGpu(Places.java(), "-jar", clone.resolve("build/dist/gpufacts.jar"));
    assertFindsTheGpu(clone.resolve("build/dist/gpufacts"));
  }

  @Test
  void anotherBuildGivesTheSameBytes() {
    for (Path jar : Published.jars()) {
      String name = Published.artifact(jar) + ".jar";
      assertThat(clone.resolve("build/dist").resolve(name)).hasSameBinaryContentAs(jar);
    }
    assertThat(clone.resolve("build/dist/gpufacts.exe"))
        .hasSameBinaryContentAs(Wine.built("gpufacts.exe"));
  }

  @Test
  void installPutsTheReleaseInTheLocalRepository() throws Exception {
    Path local = Places.newFolder();
    dev("install", "-Dmaven.repo.local=" + local).run().succeeded();
    assertThat(local.resolve("ai/gpufacts/gpufacts/" + VERSION + "/gpufacts-" + VERSION + ".jar"))
        .hasSameBinaryContentAs(Places.jar());
  }

  @Test
  void cargoInstallsTheBinary() throws Exception {
    Path root = Places.newFolder();
    new Command("cargo", "install", "--locked", "--git", url, "gpufacts-cli", "--root", root)
        // The other tests have built this code with optimisation twice already.
        .add("--debug")
        .withinMinutes(30)
        .run()
        .succeeded();
    assertFindsTheGpu(root.resolve("bin/gpufacts"));
  }

  @Test
  void publishesSignedUnderAnotherGroupAsMavenCentralRequires() throws Exception {
    Path keys = Places.newFolder();
    Path uploads = Places.newFolder();
    try (MavenServer server = new MavenServer(uploads)) {
      gpg(keys, "--quick-generate-key", "test@example.org", "rsa2048", "sign");
      Map<String, String> secrets = new HashMap<>();
      secrets.put("signingKey", gpg(keys, "--armor", "--export-secret-keys"));
      secrets.put("signingPassword", MavenServer.PASSWORD);
      secrets.put("remoteUsername", MavenServer.USER);
      secrets.put("remotePassword", MavenServer.PASSWORD);
      Command publish = dev("publish", server.url(), "-Pgroup=org.example", "-PprojectUrl=" + HOME);
      secrets.forEach(
          (name, value) -> publish.env(singletonMap("ORG_GRADLE_PROJECT_" + name, value)));
      publish.run().succeeded();
    } finally {
      new Command("gpgconf", "--homedir", keys, "--kill", "gpg-agent").run();
    }

    for (Path jar : Published.jars()) {
      String name = Published.artifact(jar);
      String base = String.join("/", uploads + "/org/example", name, VERSION, name + "-" + VERSION);
      for (String ending : Arrays.asList(".jar", "-sources.jar", "-javadoc.jar", ".pom")) {
        gpg(keys, "--verify", base + ending + ".asc", base + ending);
        assertThat(Paths.get(base + ending + ".md5")).isNotEmptyFile();
        assertThat(Paths.get(base + ending + ".sha1")).isNotEmptyFile();
      }
      assertThat(Paths.get(base + ".jar")).hasSameBinaryContentAs(jar);
      assertThat(Paths.get(base + ".pom"))
          .content()
          .contains("<groupId>org.example</groupId>", "<name>" + name + "</name>", "<description>")
          .contains("<url>" + HOME + "</url>", "<license>", "<developer>")
          .contains("<connection>scm:git:" + HOME, "<developerConnection>")
          .doesNotContain("<groupId>ai.gpufacts");
    }
  }

  private static String gpg(Path keys, Object... arguments) throws Exception {
    return new Command(Needs.program("gpg"), "--homedir", keys, "--batch")
        .add("--pinentry-mode=loopback", "--passphrase", MavenServer.PASSWORD)
        .add(arguments)
        .run()
        .succeeded()
        .out;
  }
}
