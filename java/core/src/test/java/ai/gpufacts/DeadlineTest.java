package ai.gpufacts;

import static ai.gpufacts.ComputeApi.CUDA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import ai.gpufacts.support.Command;
import ai.gpufacts.support.DeadMount;
import ai.gpufacts.support.FileTree;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.Replay;
import ai.gpufacts.support.StandIn;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Hangs each probe in turn. A hang lasts for ever, so a scenario that ends has kept its deadline,
 * and its JVM has exited.
 */
class DeadlineTest {
  private static final Duration DEADLINE = Duration.ofSeconds(1);

  private static Machine machine(String... description) throws IOException {
    Machine machine = Machine.simulated(description).withPlainEnvironment();
    machine.env("CUDA_HOME", new FileTree().toolkit("cuda", "12.9.1").at("cuda"));
    return machine.jvmOption("-Dgpufacts.timeoutSeconds=1");
  }

  /** The ids of gpufacts' threads, once those that are merely idle have ended. */
  private static Set<String> stuckThreads() throws InterruptedException {
    Set<String> stuck = NativeThreads.named("gpufacts-");
    Thread.sleep(200);
    stuck.retainAll(NativeThreads.named("gpufacts-"));
    return stuck;
  }

  private static void askingAgainStartsNoThread() throws InterruptedException {
    for (int again = 0; again < 50; again++) {
      Cuda.diagnose(Duration.ofMillis(-1));
      Cuda.isAvailable(Duration.ZERO);
    }
    // Each probe has one thread at most, so 50 rounds that each leaked one would show.
    assertThat(stuckThreads()).hasSizeBetween(1, 8);
  }

  private static void hungCudaCall(String function) throws Exception {
    machine("hang " + function, "gpu 9.0")
        .run(
            () -> {
              Diagnosis diagnosis = Cuda.diagnose();
              assertThat(diagnosis.isUsable()).isFalse();
              assertThat(diagnosis.findings().get(0).code()).isEqualTo(Finding.TIMED_OUT);
              assertThat(diagnosis.toString())
                  .contains(function + " did not return in 1s", "reboot");
              assertThat(diagnosis.kernelModule()).isPresent();
              assertThat(diagnosis.toolkit().get()).hasToString("12.9.1");
              askingAgainStartsNoThread();
            });
  }

  @Test
  void hungStartIsNamedAndLeavesTheOtherPartsWhole() throws Exception {
    hungCudaCall("cuInit");
  }

  @ParameterizedTest
  @ValueSource(strings = {"cuInit", "cuDriverGetVersion", "cuDeviceGetName"})
  @ReleaseCheck
  void everyHungCudaCallEndsTheCommandsAndThrows(String function) throws Exception {
    hungCudaCall(function);
    Machine machine = machine("hang " + function, "gpu 9.0");
    machine.run(
        () -> {
          CudaException thrown = catchThrowableOfType(CudaException.class, Cuda::getDevices);
          assertThat(thrown).hasMessageContaining(function);
          assertThat(thrown.errorName()).isEqualTo("TIMED_OUT");
          assertThat(Devices.list(CUDA).unavailable().get(0).cause())
              .isEqualTo(UnavailableApi.Cause.TIMED_OUT);
        });
    assertThat(machine.jar("doctor", "--timeout", "2").exited(1).out)
        .contains("TIMED_OUT", function + " did not return in 2s");
    assertThat(machine.jar("discover").exited(1).err).contains("0 found", function);
    Replay.doctor(machine, "--timeout", "2").exited(1);
  }

  @Test
  void hungNvmlCostsOnlyItsOwnAnswers() throws Exception {
    machine("hang nvmlInit_v2", "gpu 9.0")
        .run(
            () -> {
              assertThat(Cuda.getComputeCapabilityMajor()).isEqualTo(9);
              Diagnosis diagnosis = Cuda.diagnose(DEADLINE);
              assertThat(diagnosis.isUsable()).isTrue();
              assertThat(diagnosis.has(Finding.PART_TIMED_OUT)).isTrue();
              assertThat(diagnosis.toString()).contains("nvmlInit_v2").doesNotContain("reboot");
              askingAgainStartsNoThread();
            });
  }

  @Test
  @ReleaseCheck
  void hungNvmlLeavesFieldsAbsentAndStillLetsAFailureThrow() throws Exception {
    machine("hang nvmlInit_v2", "gpu 9.0")
        .run(
            () -> {
              assertThat(Cuda.getCurrentDevice().status().usedMemoryBytes()).isEmpty();
              assertThat(Cuda.getDriverRelease()).isNotNull();
              assertThatThrownBy(Cuda::memGetInfo)
                  .hasMessageContaining("nvmlInit_v2")
                  .isInstanceOfSatisfying(
                      CudaException.class, e -> assertThat(e.errorName()).isEqualTo("TIMED_OUT"));
              assertThat(Devices.list(CUDA).all()).hasSize(1);
            });
    machine("hang nvmlInit_v2", "fail cuInit 802", "gpu 9.0")
        .run(
            () ->
                assertThatThrownBy(Cuda::getComputeCapability)
                    .hasMessageContaining("FABRIC_NOT_READY"));
    machine("hang nvmlDeviceGetTemperature", "gpu 9.0")
        .run(
            () -> {
              DeviceStatus status = Cuda.getCurrentDevice().status();
              assertThat(status.usedMemoryBytes()).isPresent();
              assertThat(status.temperatureCelsius()).isEmpty();
              assertThat(status.absent().get("temperatureCelsius")).contains("did not return");
            });
    Replay.doctor(machine("hang nvmlInit_v2", "gpu 9.0"), "--timeout", "2").succeeded();
  }

  @ParameterizedTest
  @CsvSource({
    "/sys/bus/pci, the kernel's files",
    "/run/opengl-driver, the installed driver libraries",
    "/dead-mount, the toolkits or the CUDA runtime"
  })
  @ReleaseCheck
  void deadPathIsNamedAndIsNotBlamedOnTheDriver(String path, String part) throws Exception {
    Machine machine = DeadMount.on(machine("gpu 9.0").env("PYTHONPATH", "/dead-mount/lib"), path);
    machine.run(
        () -> {
          Diagnosis diagnosis = Cuda.diagnose();
          assertThat(diagnosis.toString())
              .startsWith("CUDA is usable: 1 x")
              .contains("Nothing is known of " + part, "reading " + path)
              .doesNotContain("reboot");
          assertThat(diagnosis.driverLevel()).isPresent();
          assertThat(Devices.list(CUDA).all()).hasSize(1);
          askingAgainStartsNoThread();
        });
    assertThat(machine.binary("discover").succeeded().out).contains("[\"0\"]");
    Replay.doctor(machine, "--timeout", "1").succeeded();
  }

  @Test
  @ReleaseCheck
  void searchThatDoesNotEndIsAnErrorAndNotAnEmptyList() throws Exception {
    Machine machine =
        DeadMount.on(machine("gpu 9.0").env("PYTHONPATH", "/dead-mount"), "/dead-mount");
    machine.run(
        () -> assertThatThrownBy(Cuda::getToolkits).hasMessageContaining("reading /dead-mount"));
    assertThat(machine.binary("toolkits", "--timeout", "1").exited(2).err).contains("/dead-mount");
  }

  @Test
  @ReleaseCheck
  void deadMountOnTheLoadersPathNeverEarnsAReboot() throws Exception {
    Machine machine =
        new StandIn("gpu 9.0").machine().searchFirst(new File("/dead-mount").toPath());
    assertThat(
            DeadMount.on(machine, "/dead-mount").binary("doctor", "--timeout", "1").exited(1).out)
        .contains("error TIMED_OUT", "reading /dead-mount")
        .doesNotContain("reboot");
  }

  @Test
  @ReleaseCheck
  void nvmlThatHangsWhileItLoadsIsNamedAndLetsTheCommandExit() throws Exception {
    FileTree tree =
        new FileTree()
            .text(
                "hang.c",
                "#include <unistd.h>\n"
                    + "__attribute__((constructor)) void f(void) { for (;;) pause(); }");
    new Command("cc", "-shared", "-fPIC", tree.at("hang.c"), "-o", tree.at("libnvidia-ml.so.1"))
        .run()
        .succeeded();
    assertThat(machine("gpu 9.0").searchFirst(tree.root).binary("doctor", "--timeout", "1").out)
        .contains("loading libnvidia-ml.so.1 did not return")
        .doesNotContain("CUDA is not usable", "reboot");
  }

  @Test
  void pipeInPlaceOfALibraryIsNotOpened() throws Exception {
    FileTree tree = new FileTree().files("lib");
    new Command("mkfifo", tree.at("lib/libcudart.so.12"), tree.at("lib/libnvidia-ml.so.1"))
        .run()
        .succeeded();
    Machine machine =
        Machine.simulated("gpu 9.0").withPlainEnvironment().searchFirst(tree.at("lib"));
    assertThat(Replay.doctor(machine).succeeded().out).contains("not a regular file");
  }

  @Test
  void driverThatStartsLateIsUsedFromThenOn() throws Exception {
    StandIn driver = new StandIn("delay cuInit 300", "gpu 9.0");
    driver
        .machine()
        .run(
            () -> {
              assertThat(Cuda.isAvailable(Duration.ZERO)).isFalse();
              Cuda.ensureAvailable();
              assertThat(Cuda.isAvailable(Duration.ZERO)).isTrue();
            });
    assertThat(driver.calls()).containsExactly("cuInit");
  }

  @Test
  void answerThatStandsInForALateOneSaysHowOldItIs() throws Exception {
    Machine.simulated("delay cuInit 600", "fail cuInit 999", "gpu 9.0")
        .run(
            () -> {
              // Each attempt is late, so a later diagnosis gets the failure of the one before.
              String text;
              do {
                Thread.sleep(50);
                text = Cuda.diagnose(Duration.ofMillis(100)).toString();
              } while (!text.contains("INIT_FAILED"));
              assertThat(text).containsPattern("cuInit returned 999.*answer is \\d+ s old");
            });
    Machine.simulated("delay nvmlDeviceGetComputeMode 600", "gpu 9.0")
        .run(
            () -> {
              Diagnosis diagnosis;
              do {
                Thread.sleep(50);
                diagnosis = Cuda.diagnose(Duration.ofMillis(100));
              } while (!diagnosis.toString().contains("health: this answer is "));
              assertThat(diagnosis.has(Finding.OLD_ANSWER)).isTrue();
            });
  }

  @Test
  void timeoutThatIsNoNumberIsRefusedAndLogged() throws Exception {
    Machine machine = Machine.simulated("gpu 9.0").jvmOption("-Dgpufacts.timeoutSeconds=5s");
    String log = machine.run(() -> assertThat(Cuda.isAvailable()).isFalse()).err;
    assertThat(log).contains("-Dgpufacts.timeoutSeconds=5s is not a number of seconds above 0");
  }

  @Test
  void timeoutMustBePositive() throws Exception {
    for (String seconds : Arrays.asList("0", "soon", "NaN", "1e99")) {
      assertThat(Machine.host().binary("doctor", "--timeout", seconds).exited(2).err)
          .contains(seconds, "seconds above 0");
    }
  }
}
