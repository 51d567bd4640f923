package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.RawCuda;
import ai.gpufacts.support.StandIn;
import com.google.gson.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * What a first kernel needs reaches the doctor, and so does its trial. The rules' tests are in
 * Rust.
 */
class FirstKernelTest {
  private static final String[] FULL = {"gpu 9.0", "figure holder 4242", "figure held 16380"};

  private static Machine machine(String... lines) throws Exception {
    return Machine.simulated(lines).withPlainEnvironment();
  }

  @Test
  void onlyTheTrialMakesAContextAndOnlyInItsChild() throws Exception {
    StandIn driver = new StandIn("gpu 9.0", "gpu 9.0");
    Machine machine = driver.machine().withPlainEnvironment();
    assertThat(machine.binary("doctor").succeeded().out).contains("No kernel was run");
    assertThat(driver.calls()).doesNotContain("cuDevicePrimaryCtxRetain");
    machine.run(
        () -> {
          assertThat(Cuda.tryKernel().toString())
              .contains("A kernel ran on GPU 0", "A kernel ran on GPU 1");
          assertThat(RawCuda.hasPrimaryContext(0) || RawCuda.hasPrimaryContext(1)).isFalse();
        });
    assertThat(driver.calls()).filteredOn("cuDevicePrimaryCtxRetain"::equals).hasSize(2);
  }

  @Test
  void failedStepAndItsCodeGoIntoTheJsonAndTheReport() throws Exception {
    Machine machine = machine("gpu 9.0", "gpu 9.0", "fail cuLaunchKernel 719");
    Outcome doctor = machine.binary("doctor", "--try", "--json").succeeded();
    List<JsonObject> trial = doctor.objects("trial");
    assertThat(trial.get(0).toString()).contains("GPU-51a70000", "\"passed\":true");
    assertThat(trial.get(1).toString())
        .contains("\"passed\":false,\"step\":\"launch\",\"code\":719");
    assertThat(doctor.objects("findings").get(0).toString())
        .contains(Finding.TRIAL_FAILED, "GPU-51a70100");

    Path report = Places.newFolder().resolve("report.json");
    machine.binary("report", "--try", "-o", report).succeeded();
    assertThat(Machine.host().binary("doctor", "--json", "--from", report).objects("trial"))
        .isEqualTo(trial);
  }

  @Test
  void kernelThatHangsEndsAtTheDeadline() throws Exception {
    Outcome doctor =
        machine("hang cuCtxSynchronize", "gpu 9.0").binary("doctor", "--try", "--timeout", 2);
    assertThat(doctor.exited(1).out).contains(Finding.TIMED_OUT, "cuCtxSynchronize");
  }

  @Test
  void fullCardStopsOnlyTheDoctor() throws Exception {
    Machine machine = machine(FULL);
    assertThat(machine.binary("doctor").exited(1).out)
        .contains(Finding.GPU_MEMORY_FULL, "process 4242");
    assertThat(machine.binary("doctor", "--try").exited(1).out)
        .contains(Finding.GPU_MEMORY_FULL, "making a context");
    machine.binary("discover", "--healthy").succeeded();
    machine.run(Cuda::ensureAvailable);
  }

  @Test
  void cardThatTheCallerHoldsAloneIsNotTried() throws Exception {
    machine("gpu 9.0", "attribute 20 3")
        .run(
            () -> {
              RawCuda.setDevice(0);
              Diagnosis tried = Cuda.tryKernel();
              assertThat(tried.toString()).contains("GPU 0 was not tried");
              assertThat(tried.isUsable()).isTrue();
            });
  }

  @Test
  void aSavedTrialOfARealCardIsReplayed() throws Exception {
    Object report = Places.checkout("tests/reports/v1-h200-trial.json");
    assertThat(Machine.host().binary("doctor", "--from", report).succeeded().out)
        .contains("1 x NVIDIA H200", "A kernel ran on GPU 0")
        .doesNotContain("warning");
  }

  @Test
  void missingCompilerIsAWarning() throws Exception {
    StandIn driver = new StandIn("gpu 9.0");
    Files.write(driver.folder.resolve(StandIn.PTX_COMPILER), new byte[0]);
    assertThat(driver.machine().withPlainEnvironment().binary("doctor").succeeded().out)
        .contains("warning " + Finding.NO_PTX_COMPILER);
  }

  @Test
  void limitOnOpenFilesIsNamed() throws Exception {
    String script = "ulimit -n 22 && exec \"$0\" doctor";
    Outcome doctor = machine("gpu 9.0").command("sh", "-c", script, Places.built("gpufacts")).run();
    assertThat(doctor.out).contains(Finding.PROCESS_LIMIT, "open files is 22");
  }
}
