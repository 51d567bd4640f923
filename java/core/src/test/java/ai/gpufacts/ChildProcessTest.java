package ai.gpufacts;

import static ai.gpufacts.ComputeApi.CUDA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.support.Compilers;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.NeedsExtra;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.Replay;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** OpenCL, Vulkan and the CUDA runtime crash or hang, each in its child process. */
@NeedsExtra
class ChildProcessTest {
  private static Path library;

  private Path pids;
  private Path temporary;

  private Machine withFault(String fault) throws Exception {
    if (library == null) {
      library = Compilers.program("java/core/src/test/c/faulty_library.c", "-shared", "-fPIC");
    }
    Path folder = Places.newFolder();
    Machine machine = Machine.simulated("gpu 9.0").withPlainEnvironment().searchFirst(folder);
    // These skip the test without the loaders, so they come before anything that is checked later.
    Loaders.opencl(machine, library);
    Loaders.vulkan(machine, Loaders.manifestOf(library));
    Files.copy(library, folder.resolve("libcudart.so.12"));
    pids = Files.createFile(folder.resolve("pids"));
    temporary = Places.newFolder();
    machine.env("FAULT", fault).env("PID_FILE", pids).env("TMPDIR", temporary);
    return machine.jvmOption("-Djava.io.tmpdir=" + temporary);
  }

  private static boolean isRunning(String pid) {
    try {
      return !Files.readAllLines(Paths.get("/proc", pid, "stat")).get(0).contains(") Z ");
    } catch (IOException gone) {
      return false;
    }
  }

  @AfterEach
  @Timeout(60)
  void noChildAndNoFileIsLeft() throws Exception {
    if (pids == null) {
      return;
    }
    List<String> children = Files.readAllLines(pids);
    assertThat(children).isNotEmpty();
    while (children.stream().anyMatch(ChildProcessTest::isRunning)) {
      Thread.sleep(10);
    }
    assertThat(temporary).isEmptyDirectory();
  }

  @Test
  void crashIsAnEntryWithItsSignalAndCudaIsWhole() throws Exception {
    Machine machine = withFault("crash");
    Outcome jvm =
        machine.run(
            () -> {
              Devices devices = Devices.list();
              assertThat(devices.all()).extracting(Device::api).containsExactly(CUDA);
              assertThat(devices.unavailable())
                  .hasSize(2)
                  .allSatisfy(
                      api -> {
                        assertThat(api.cause()).isEqualTo(UnavailableApi.Cause.BROKEN_DRIVER);
                        assertThat(api.signal()).hasValue(11);
                      });
              assertThatThrownBy(Cuda::getRuntimeVersion)
                  .hasMessageContaining("cudaRuntimeGetVersion crashed with signal 11 (SIGSEGV)");
              assertThat(Cuda.diagnose().isUsable()).isTrue();
              assertThat(Cuda.diagnose().has(Finding.PART_CRASHED)).isTrue();
            });
    assertThat(jvm.out).isEmpty();
    assertThat(machine.binary("devices").succeeded().out).contains("cuda:0", "signal 11");
    Replay.doctor(machine).succeeded();
  }

  @Test
  void driverThatEndsItsProcessIsReportedWithTheStatus() throws Exception {
    assertThat(withFault("exit").binary("devices", "--json").succeeded().objects("unavailable"))
        .hasSize(2)
        .allMatch(api -> api.get("reason").getAsString().contains("exit status 7"));
  }

  @Test
  @ReleaseCheck
  void hungChildIsEndedByTheDeadline() throws Exception {
    Machine machine = withFault("hang").jvmOption("-Dgpufacts.timeoutSeconds=3");
    String file = pids.toString();
    machine.run(
        () -> {
          Devices devices = Devices.list();
          assertThat(devices.all()).extracting(Device::api).containsExactly(CUDA);
          assertThat(devices.unavailable())
              .extracting(UnavailableApi::cause)
              .containsExactly(UnavailableApi.Cause.TIMED_OUT, UnavailableApi.Cause.TIMED_OUT);
          assertThat(Cuda.diagnose().toString())
              .startsWith("CUDA is usable")
              .contains("cudaRuntimeGetVersion did not return");
          assertThat(Files.readAllLines(Paths.get(file))).hasSize(3);
          while (Files.readAllLines(Paths.get(file)).stream()
              .anyMatch(ChildProcessTest::isRunning)) {
            Thread.sleep(10);
          }
        });
  }

  @Test
  @ReleaseCheck
  void anotherCallersShortDeadlineDoesNotCutOffMine() throws Exception {
    Machine machine = withFault("slow");
    String file = pids.toString();
    machine.run(
        () -> {
          new Thread(() -> Cuda.diagnose(Duration.ofSeconds(1))).start();
          while (Files.size(Paths.get(file)) == 0) {
            Thread.sleep(10);
          }
          assertThat(Cuda.getRuntimeVersion()).isEqualTo(12040);
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"OPENCL", "VULKAN"})
  void hungChildHoldsNoneOfItsParentsFilesAndEndsWithIt(ComputeApi api) throws Exception {
    Machine machine = withFault("hang").jvmOption("-Dgpufacts.timeoutSeconds=3600");
    String file = pids.toString();
    machine.run(
        () -> {
          FileInputStream held = new FileInputStream("/proc/version");
          Thread lister = new Thread(() -> Devices.list(api));
          lister.setDaemon(true);
          lister.start();
          while (Files.size(Paths.get(file)) == 0) {
            Thread.sleep(10);
          }
          String child = Files.readAllLines(Paths.get(file)).get(0);
          for (File descriptor : new File("/proc/" + child + "/fd").listFiles()) {
            assertThat(Files.readSymbolicLink(descriptor.toPath()))
                .isNotEqualTo(Paths.get("/proc/version"));
          }
          held.close();
          Runtime.getRuntime().halt(0);
        });
  }
}
