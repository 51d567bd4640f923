package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Outcome;
import com.google.gson.JsonObject;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** NVML's answers about a card reach the doctor. The rules have their own tests in Rust. */
class HealthTest {
  private static List<JsonObject> alarms(Outcome doctor) {
    return doctor.objects("findings").stream()
        .filter(finding -> !finding.get("severity").getAsString().equals("info"))
        .collect(Collectors.toList());
  }

  private static Outcome doctor(Machine machine) throws Exception {
    return machine.withPlainEnvironment().binary("doctor", "--json");
  }

  @ParameterizedTest
  @CsvSource({
    "gpu 9.0;fail nvmlDeviceGetTotalEccErrors 15, GPU_LOST, 1",
    "gpu 9.0;fail nvmlDeviceGetComputeMode 16, GPU_NEEDS_RESET, 1",
    "gpu 9.0;figure recovery 1, GPU_NEEDS_RESET, 1",
    "gpu 9.0;figure uncorrected 2, GPU_MEMORY_FAULT, 1",
    "gpu 9.0;figure rows-failed 1, GPU_MEMORY_FAULT, 1",
    "gpu 7.0;figure pages 63, GPU_MEMORY_FAULT, 1",
    "gpu 9.0;figure events 128, GPU_SLOWED, 0",
    "gpu 9.0;figure licence 1, VGPU_UNLICENSED, 0",
    "gpu 9.0;attribute 20 2, COMPUTE_MODE, 1",
    "gpu 9.0;attribute 20 3;figure holder 1, COMPUTE_MODE, 1",
    "gpu 9.0;mig 0, MIG_WITHOUT_INSTANCE, 1"
  })
  void faultNamesItsCard(String lines, String code, int status) throws Exception {
    List<JsonObject> alarms = alarms(doctor(Machine.simulated(lines.split(";"))).exited(status));
    assertThat(alarms).hasSize(1);
    assertThat(alarms.get(0).toString()).contains(code, "0000:1a:00.0", "GPU-51a70000");
  }

  @ParameterizedTest
  @CsvSource({
    "gpu 9.0;mig 2",
    "gpu 9.0;figure licence 2",
    "gpu 9.0;attribute 20 3",
    "gpu 9.0;fail nvmlDeviceGet* 3"
  })
  void healthyOrSilentCardHasNoWarning(String lines) throws Exception {
    assertThat(alarms(doctor(Machine.simulated(lines.split(";"))).succeeded())).isEmpty();
  }

  @Test
  void lostCardThatIsHiddenLeavesCudaUsable() throws Exception {
    Machine machine = Machine.simulated("gpu 9.0", "gpu 9.0", "fail nvml* 15");
    List<JsonObject> alarms = alarms(doctor(machine.env("CUDA_VISIBLE_DEVICES", 0)).succeeded());
    assertThat(alarms.toString()).contains(Finding.GPU_LOST, "warning");
  }

  @Test
  void theGoodCardOfTwoIsUsable() throws Exception {
    Machine.simulated("gpu 9.0", "figure uncorrected 2", "gpu 9.0")
        .withPlainEnvironment()
        .run(
            () -> {
              Diagnosis diagnosis = Cuda.diagnose();
              assertThat(diagnosis.isUsable()).isTrue();
              assertThat(diagnosis.findings().get(0).gpuUuid()).contains(CudaDevice.of(0).uuid());
              assertThat(Cuda.getDevices())
                  .filteredOn(diagnosis::isUsable)
                  .containsExactly(CudaDevice.of(1));
            });
  }
}
