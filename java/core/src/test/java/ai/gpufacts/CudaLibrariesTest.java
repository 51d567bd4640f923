package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.support.Command;
import ai.gpufacts.support.GpuFiles;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.NeedsExtra;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.SharedLibraries;
import ai.gpufacts.support.Texts;
import ai.gpufacts.support.Wheels;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Real loads after a search. The search's rules have Rust tests. */
class CudaLibrariesTest {
  private static final String PACKAGES = "lib/python3.12/site-packages/nvidia/";

  private Path environment;
  private Path application;

  @BeforeEach
  void install() throws Exception {
    environment = Files.createDirectory(Places.newFolder().resolve("my env")).toRealPath();
    SharedLibraries.build(environment.resolve(PACKAGES + "top/lib/libtop.so.1"), "libbase.so.1");
    SharedLibraries.build(environment.resolve(PACKAGES + "base/lib/libbase.so.1"));
    application = SharedLibraries.build(Places.newFolder().resolve("libapp.so"), "libtop.so.1");
  }

  private Machine inEnvironment() throws Exception {
    return Machine.simulated("gpu 9.0").env("VIRTUAL_ENV", environment);
  }

  private static String loaded() throws Exception {
    return Texts.read(Paths.get("/proc/self/maps"));
  }

  @Test
  void findingChangesNothingAndLoadingLetsTheApplicationLoad() throws Exception {
    String app = application.toString();
    inEnvironment()
        .run(
            () -> {
              CudaLibraries libraries = CudaLibraries.neededBy(Paths.get(app));
              assertThat(libraries.paths())
                  .extracting(path -> path.getFileName().toString())
                  .containsExactly("libbase.so.1", "libtop.so.1");
              assertThat(libraries.origins().values()).containsOnly("VIRTUAL_ENV");
              assertThat(loaded()).doesNotContain("libbase");
              assertThatThrownBy(() -> System.load(app)).hasMessageContaining("libtop.so.1");

              IntStream.range(0, 8).parallel().forEach(thread -> libraries.load());
              System.load(app);
              try (URLClassLoader other =
                  new URLClassLoader(new URL[] {Places.jar().toUri().toURL()}, null)) {
                Class<?> copy = other.loadClass(CudaLibraries.class.getName());
                Object again = copy.getMethod("neededBy", Path.class).invoke(null, Paths.get(app));
                copy.getMethod("load").invoke(again);
                assertThat(copy.getMethod("paths").invoke(again).toString()).isEqualTo("[]");
              }
            });
  }

  @Test
  void ifAnythingIsMissingNothingIsLoaded() throws Exception {
    inEnvironment()
        .run(
            () -> {
              CudaLibraries libraries = CudaLibraries.named("libtop.so.1", "libnvjpeg.so.11");
              assertThat(libraries.missing()).containsExactly("libnvjpeg.so.11");
              assertThatThrownBy(libraries::load)
                  .isInstanceOf(CudaException.class)
                  .hasMessageContaining("pip install nvidia-nvjpeg-cu11");
              assertThat(loaded()).doesNotContain("libtop");
              assertThatThrownBy(() -> CudaLibraries.named("/tmp/libtop.so.1"))
                  .hasMessageContaining("no library's name");
            });
  }

  @Test
  @NeedsExtra
  void aGuessedPlaceMustBeOnesOwnWhileANamedOneMayBeShared() throws Exception {
    Files.createDirectory(environment.resolve("bin"));
    Machine onPath = Machine.host().env("PATH", environment.resolve("bin"));
    onPath.binary("needs", application, "--load-cuda").succeeded();

    Files.setPosixFilePermissions(environment, PosixFilePermissions.fromString("rwxrwxr-x"));
    Needs.extra(
        new Command("chgrp", "65534", environment).run().status == 0,
        "the right to give a folder to another group");
    assertThat(onPath.binary("needs", application, "--load-cuda").exited(1).out)
        .contains("The search refused", "Another user can write to " + environment);
    onPath.binary("needs", application, "--search", environment).succeeded();
  }

  @Test
  void theCurrentFolderIsSearchedOnlyIfItIsNamed() throws Exception {
    Machine machine = Machine.host().env("PYTHONPATH", ":.").env("PATH", "lib:.");
    Object program = Places.built("gpufacts");
    machine.command(program, "needs", application, "--load-cuda").in(environment).run().exited(1);
    machine.command(program, "needs", application, "--search=.").in(environment).run().succeeded();
  }

  @Test
  void aScriptAndTheGateGetTheSameAnswer() throws Exception {
    String app = application.toString();
    String path = inEnvironment().binary("needs", app, "--library-path").succeeded().out.trim();
    assertThat(path).endsWith("nvidia/top/lib");
    Machine.host().env("LD_LIBRARY_PATH", path).run(() -> System.load(app));
    assertThat(Machine.host().binary("needs", app, "--library-path").exited(1).out).isEmpty();

    Path folder =
        Files.write(application.resolveSibling("kernels"), GpuFiles.cubin(90)).getParent();
    assertThat(inEnvironment().binary("check", folder).exited(1).out)
        .contains("--library-path", "CudaLibraries.load()");
    assertThat(inEnvironment().binary("check", folder, "--load-cuda").succeeded().out)
        .contains("libtop.so.1 (VIRTUAL_ENV)");
    assertThat(Gate.of(folder).search(environment).needs().loads()).isTrue();
  }

  @Test
  @ReleaseCheck
  void nvidiasWheelsAreChosenForTheDriver() throws Exception {
    String site = Wheels.fetch(Wheels.RUNTIME_12, Wheels.NEWEST_RUNTIME).toString();
    String app =
        SharedLibraries.build(Places.newFolder().resolve("libapp.so"), "libcudart.so.12")
            .toString();
    Machine.simulated("level 12040", "gpu 9.0")
        .withPlainEnvironment()
        .jvmOption("-Dgpufacts.cuda.path=" + site)
        .run(
            () -> {
              CudaLibraries.neededBy(Paths.get(app)).load();
              System.load(app);
              assertThat(CudaLibraries.named("libcudart.so.13").refused().values())
                  .singleElement()
                  .asString()
                  .contains("driver is for CUDA 12.4");
            });
  }
}
