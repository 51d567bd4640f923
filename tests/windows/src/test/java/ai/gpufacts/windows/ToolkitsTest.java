package ai.gpufacts.windows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.Cuda;
import ai.gpufacts.Toolkit;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.Wheels;
import ai.gpufacts.support.Wine;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The search for toolkits and the runtime's version, on NVIDIA's own wheels for Windows. */
@ReleaseCheck
class ToolkitsTest {
  @ParameterizedTest
  @CsvSource({Wheels.RUNTIME_12 + ", 12.9, 12090", Wheels.NEWEST_RUNTIME + ", 13.5, 13050"})
  void wheelIsFoundAndGivesItsVersion(String wheel, String version, int encoded) throws Exception {
    new Wine()
        .env("PYTHONPATH", Wine.path(Wheels.fetchForWindows(wheel)))
        .run(
            () -> {
              assertThat(Cuda.getToolkits()).hasSize(1);
              Toolkit toolkit = Cuda.getToolkits().get(0);
              assertThat(toolkit.version().get()).hasToString(version);
              assertThat(toolkit.cudart().get()).hasFileName("cudart64_" + encoded / 1000 + ".dll");
              assertThat(Cuda.getRuntimeVersion()).isEqualTo(encoded);
            });
  }

  @Test
  void physxOnPathIsNoToolkitAndALoadedRuntimeComesFirst() throws Exception {
    Path site = Wheels.fetchForWindows(Wheels.RUNTIME_12);
    Path cudart = site.resolve("nvidia/cuda_runtime/bin/cudart64_12.dll");
    Wine windows = new Wine();
    String physx = "Program Files (x86)/NVIDIA Corporation/PhysX/Common";
    Files.copy(cudart, windows.onDriveC(physx + "/cudart64_65.dll"));
    String loaded = Wine.path(cudart);
    windows
        .env("WINEPATH", "C:\\" + physx.replace('/', '\\'))
        .run(
            () -> {
              assertThat(System.getenv("PATH")).contains("PhysX");
              assertThat(Cuda.getToolkits()).isEmpty();
              assertThatThrownBy(Cuda::getRuntimeVersion).hasMessageContaining("No CUDA runtime");
              System.load(loaded);
              assertThat(Cuda.getRuntimeVersion()).isEqualTo(12090);
            });
  }

  @Test
  void aSlowNvccIsEndedWithItsChildren() throws Exception {
    Wine windows = new Wine().env("CUDA_PATH", "C:\\Slow");
    Wine.compile(
        windows.onDriveC("Slow/bin/nvcc.exe"),
        Places.checkout("tests/windows/src/test/c/slow_nvcc.c"));
    assertThat(windows.binary("toolkits", "--json").out).contains("no answer in 2s");
    assertThat(windows.folder.resolve("child-has-started")).exists();
    Path alive = windows.folder.resolve("child-is-alive");
    for (int tries = 0; tries < 100 && Files.exists(alive); tries++) {
      Thread.sleep(100);
    }
    assertThat(alive).doesNotExist();
  }

  @Test
  void installersVariablesLeadToEachToolkitOnceInAnyCase() throws Exception {
    Wine windows = new Wine();
    for (String version : Arrays.asList("11.8", "12.4", "12.10")) {
      String root = "Tools/CUDA/v" + version;
      Files.write(
          windows.onDriveC(root + "/version.txt"), Arrays.asList("CUDA Version " + version));
      windows.env("CUDA_PATH_V" + version.replace('.', '_'), "C:\\" + root.replace('/', '\\'));
    }
    Outcome found = windows.env("CUDA_PATH", "c:\\tools\\cuda\\V11.8").binary("toolkits", "--json");
    assertThat(found.succeeded().objects("toolkits"))
        .map(it -> it.get("version").getAsString())
        .containsExactly("11.8", "12.10", "12.4");
  }
}
