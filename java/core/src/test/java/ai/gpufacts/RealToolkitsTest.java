package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import ai.gpufacts.support.Command;
import ai.gpufacts.support.Conda;
import ai.gpufacts.support.FileTree;
import ai.gpufacts.support.Footprint;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.Race;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.Wheels;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** NVIDIA's own libraries, with no driver. */
@ReleaseCheck
class RealToolkitsTest {
  private static Machine machine() {
    return Machine.withoutDriver().withPlainEnvironment();
  }

  /** Installed runtimes come before a toolkit's, so these tests need a machine without one. */
  @BeforeEach
  void needsNoCuda() throws Exception {
    Needs.linux();
    Needs.that(
        machine().binary("toolkits", "--json").objects("toolkits").isEmpty(),
        "a machine with no CUDA toolkit");
  }

  @ParameterizedTest
  @CsvSource({
    Wheels.RUNTIME_11 + ", 11080, libcudart.so.11.0",
    Wheels.RUNTIME_12 + ", 12090, libcudart.so.12",
    Wheels.NEWEST_RUNTIME + ", 13050, libcudart.so.13"
  })
  void eachWheelGivesItsOwnVersionAndIsNotLeftLoaded(String pin, int version, String file)
      throws Exception {
    machine()
        .env("PYTHONPATH", Wheels.fetch(pin))
        .run(
            () -> {
              Toolkit toolkit = Cuda.getToolkits().get(0);
              assertThat(toolkit.version()).contains(CudaVersion.fromEncoded(version));
              assertThat(toolkit.cudart().get()).hasFileName(file);
              assertThat(toolkit.foundBy()).isEqualTo("active-python");
              assertThat(toolkit.nvcc()).isEmpty();

              // The threads end, which would run any destructor that the closed library had left.
              assertThat(Race.run(16, Cuda::getRuntimeVersion)).containsOnly(version);
              assertThat(Cuda.diagnose().runtime()).isEqualTo(toolkit.version());
              assertThat(Footprint.mappings()).asString().doesNotContain("libcudart");
            });
  }

  @Test
  void condaForge() throws Exception {
    machine()
        .env("CONDA_PREFIX", Conda.toolkit())
        .run(
            () -> {
              assertThat(Cuda.getToolkits()).hasSize(1);
              Toolkit toolkit = Cuda.getToolkits().get(0);
              assertThat(toolkit.root()).hasToString(System.getenv("CONDA_PREFIX"));
              assertThat(toolkit.version()).contains(CudaVersion.parse("12.9"));
              assertThat(toolkit.versionSource().get().getParent()).hasFileName("conda-meta");
              assertThat(toolkit.cupti().get()).isRegularFile();
              assertThat(toolkit.libdevice().get()).hasFileName("libdevice.10.bc");
              assertThat(toolkit.nvrtc()).isEmpty();
              assertThat(Cuda.getRuntimeVersion()).isEqualTo(12090);

              Set<String> names = new TreeSet<>();
              toolkit.targets().forEach(gpu -> names.add(toolkit.targetName(gpu).get()));
              String listed = new Command(toolkit.nvcc().get(), "--list-gpu-code").run().out;
              assertThat(names).containsExactlyInAnyOrder(listed.trim().split("\\s+"));
            });
  }

  @Test
  void nvccAnswersWhereNothingElseDoes() throws Exception {
    FileTree bare = new FileTree().files("bin");
    Files.copy(Conda.toolkit().resolve("bin/nvcc"), bare.at("bin/nvcc"));
    assertThat(machine().env("CUDA_HOME", bare.root).binary("toolkits").out).contains("\n12.9 ");
  }

  @Test
  void loadedBeatsTheLoadersWhichBeatsTheToolkits() throws Exception {
    Path lib = Wheels.fetch(Wheels.RUNTIME_12).resolve("nvidia/cuda_runtime/lib");
    Path newest = Wheels.fetch(Wheels.NEWEST_RUNTIME).resolve("nvidia/cu13/lib/libcudart.so.13");
    File copy = Files.copy(newest, Places.newFolder().resolve("libcudart-d0da41ae.so.13")).toFile();
    machine()
        .env("CUDA_HOME", Wheels.fetch(Wheels.RUNTIME_11).resolve("nvidia/cuda_runtime"))
        .searchFirst(lib)
        .run(
            () -> {
              assertThat(Cuda.getToolkits().get(0).version().get()).hasToString("11.8");
              assertThat(Cuda.getRuntimeVersion()).isEqualTo(12090);
              System.load(copy.getPath());
              assertThat(copy.delete()).isTrue();
              assertThat(Cuda.getRuntimeVersion()).isEqualTo(13050);
              assertThat(Footprint.mappings())
                  .asString()
                  .contains(copy.getName())
                  .doesNotContain("libcudart.so.12");
            });
  }

  @Test
  void libraryIsBelievedOverTheFilesBesideIt() throws Exception {
    FileTree liar =
        new FileTree().text("include/cuda_runtime_api.h", "#define CUDART_VERSION 12010");
    copyRuntime(Wheels.RUNTIME_12, "libcudart.so.12", liar);
    machine()
        .env("CUDA_HOME", liar.root)
        .run(() -> assertThat(Cuda.getRuntimeVersion()).isEqualTo(12090));
  }

  @Test
  void cuda11FallsBackToAPackageRecordAndThenThrows() throws Exception {
    FileTree bare = new FileTree();
    copyRuntime(Wheels.RUNTIME_11, "libcudart.so.11.0", bare);
    Machine machine = machine().env("CUDA_HOME", bare.root);
    machine.run(
        () -> {
          CudaException thrown = catchThrowableOfType(CudaException.class, Cuda::getRuntimeVersion);
          assertThat(thrown).hasMessageContaining("libcudart.so.11.0", "returned 35");
          assertThat(thrown.errorCode()).hasValue(35);
        });
    bare.files("conda-meta", "cudatoolkit-11.8.0-h4ba93d1_13.json");
    machine.run(() -> assertThat(Cuda.getRuntimeVersion()).isEqualTo(11080));
  }

  @Test
  void brokenOrAbsentRuntimeThrowsAndSaysWhere() throws Exception {
    machine()
        .env("CUDA_HOME", new FileTree().toolkit("cuda", "12.4.1").at("cuda"))
        .run(
            () ->
                assertThatThrownBy(Cuda::getRuntimeVersion)
                    .hasMessageContaining("libcudart.so.12", "cannot be loaded"));
    machine()
        .run(
            () -> {
              CudaException thrown =
                  catchThrowableOfType(CudaException.class, Cuda::getRuntimeVersion);
              assertThat(thrown.errorName()).isEqualTo("NO_RUNTIME");
              assertThat(thrown)
                  .hasMessageContainingAll("LD_LIBRARY_PATH", "$CUDA_HOME", "/usr/local/cuda");
            });
  }

  private static void copyRuntime(String pin, String name, FileTree to) throws Exception {
    Path from = Wheels.fetch(pin).resolve("nvidia/cuda_runtime/lib").resolve(name);
    Files.copy(from, to.files("lib").at("lib").resolve(name));
  }
}
