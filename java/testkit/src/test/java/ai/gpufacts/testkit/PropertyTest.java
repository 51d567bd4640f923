package ai.gpufacts.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.Cuda;
import ai.gpufacts.CudaDevice;
import ai.gpufacts.CudaException;
import ai.gpufacts.Devices;
import ai.gpufacts.Finding;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.StandIn;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PropertyTest {
  private static Machine simulating(String machine) {
    return Machine.host().jvmOption("-Dgpufacts.simulate=" + machine);
  }

  private static Outcome commandLine(String machine, Object... arguments) throws Exception {
    return simulating(machine)
        .java("-cp", Places.classPath(), "ai.gpufacts.internal.CommandLine")
        .add(arguments)
        .run();
  }

  @Test
  void theRealNativeCodeAnswersForTheSimulatedCards() throws Exception {
    simulating(" SM_60 , 9.0,t4,driver=550.90.07")
        .run(
            () -> {
              assertThat(Cuda.getDevices())
                  .extracting(CudaDevice::name)
                  .containsExactly(
                      "GPU sm_90 (simulated)", "Tesla T4 (simulated)", "GPU sm_60 (simulated)");
              assertThat(Cuda.getDriverRelease()).hasToString("550.90.07");
              assertThat(Cuda.getDriverVersion()).isEqualTo(12040);
              assertThat(Cuda.diagnose().toString()).startsWith("[simulated] CUDA is usable");
              assertThat(Devices.list().all()).hasSize(3);
            });
  }

  @ParameterizedTest
  @ValueSource(strings = {"K80", "10.7"})
  void theDoctorHasNothingAgainstTheReleaseThatACardGets(String card) throws Exception {
    simulating(card)
        .run(
            () -> {
              assertThat(Cuda.diagnose().isUsable()).isTrue();
              assertThat(Cuda.diagnose().has(Finding.GPU_UNSUPPORTED_BY_DRIVER)).isFalse();
            });
  }

  @Test
  void theSimulationHidesARealDriver() throws Exception {
    StandIn real = new StandIn("gpu 9.0");
    real.machine()
        .jvmOption("-Dgpufacts.simulate=sm_75,mig=2")
        .run(
            () -> {
              assertThat(Cuda.getComputeCapability()).hasToString("7.5");
              assertThat(Cuda.getCurrentDevice().uuid()).startsWith("MIG-");
            });
    real.machine()
        .jvmOption("-Dgpufacts.simulate=no-driver")
        .run(
            () -> {
              assertThat(Cuda.isAvailable()).isFalse();
              assertThat(Cuda.getDriverVersion()).isZero();
            });
    assertThat(real.calls()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "no-driver|NO_DRIVER",
        "no-gpu|INIT_FAILED",
        "error=803|DRIVER_MISMATCH",
        "sm_90,error-803|DRIVER_MISMATCH",
        "sm_90,error 802|FABRIC_NOT_READY",
        "sm_86,error:804|COMPAT_UNSUPPORTED"
      })
  void aFailureThrowsAndIsDiagnosed(String machine, String code) throws Exception {
    simulating(machine)
        .run(
            () -> {
              assertThatThrownBy(Cuda::getComputeCapabilityMajor)
                  .isInstanceOf(CudaException.class)
                  .hasMessageStartingWith("[simulated] ")
                  .hasMessageContaining(code);
              assertThat(Cuda.diagnose().findings())
                  .extracting(Finding::code)
                  .containsExactly(code);
            });
  }

  @ParameterizedTest
  @ValueSource(strings = {"devices", "doctor", "toolkits"})
  void everyReportSaysSimulated(String command) throws Exception {
    assertThat(commandLine("sm_90", command).succeeded().out).startsWith("[simulated] ");
    assertThat(commandLine("sm_90", command, "--json").json().get("simulated").getAsBoolean())
        .isTrue();
    assertThat(Machine.host().binary(command, "--json").json().get("simulated").getAsBoolean())
        .isFalse();
  }

  @Test
  void aBadDescriptionNamesTheItemEvenToAGuard() throws Exception {
    Outcome outcome =
        simulating("sm_90,pascal")
            .run(
                () -> {
                  assertThat(Cuda.isAvailable()).isFalse();
                  assertThatThrownBy(Cuda::getDeviceCount)
                      .hasMessageContainingAll("\"pascal\"", "such as sm_90");
                });
    assertThat(outcome.err).containsOnlyOnce("cannot be simulated");
  }

  @Test
  void aSimulationThatCouldNotWriteItsFilesIsTriedAgain() throws Exception {
    String folder = Places.newFolder().resolve("later").toString();
    simulating("sm_90")
        .jvmOption("-Dgpufacts.library=" + Places.built("libgpufacts_jni.so"))
        .jvmOption("-Dgpufacts.tmpdir=" + folder)
        .run(
            () -> {
              assertThatThrownBy(Cuda::getDeviceCount)
                  .hasMessageContainingAll("files could not be written", "no such folder");
              Files.createDirectory(Paths.get(folder));
              while (!Cuda.isAvailable()) {
                Thread.sleep(50);
              }
              assertThat(Cuda.getComputeCapabilityMajor()).isEqualTo(9);
            });
  }

  @Test
  void thePropertyWithoutTheTestkitIsAClearError() throws Exception {
    assertThat(simulating("sm_90").jar("devices").exited(2).err)
        .contains("-Dgpufacts.simulate=sm_90", "Add ai.gpufacts:gpufacts-testkit");
  }

  @Test
  void noFileOutlivesTheJvm() throws Exception {
    Path folder = Places.newFolder();
    simulating("sm_90")
        .jvmOption("-Dgpufacts.tmpdir=" + folder)
        .run(() -> assertThat(Cuda.isAvailable()).isTrue());
    assertThat(folder).isEmptyDirectory();
  }
}
