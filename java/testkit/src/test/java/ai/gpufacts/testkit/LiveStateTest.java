package ai.gpufacts.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.Cuda;
import ai.gpufacts.CudaDevice;
import ai.gpufacts.DeviceStatus;
import ai.gpufacts.testkit.internal.Description;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class LiveStateTest {
  @Test
  @Simulate(
      "H100, memory=80GiB, used=70GiB, process=MyTrainer:60GiB, load=30%, throttle=heat, ecc=2")
  void aCardIsAsFullAndAsBusyAsDescribed() {
    CudaDevice gpu = Cuda.getCurrentDevice();
    DeviceStatus status = gpu.status();
    assertThat(Cuda.memGetInfo().free).isEqualTo(10L << 30);
    assertThat(status.gpuUtilizationPercent()).hasValue(30);
    assertThat(status.isHeatThrottled()).contains(true);
    assertThat(status.uncorrectedEccErrors()).hasValue(2);
    assertThat(gpu.processes().get(0).name()).contains("MyTrainer");
    assertThat(gpu.processes().unseenMemoryBytes()).hasValue(10L << 30);
  }

  @Test
  @Simulate("T4, hang=nvml")
  void aHungNvmlLeavesTheFiguresAbsent() {
    assertThat(Cuda.getCurrentDevice().status().usedMemoryBytes()).isEmpty();
  }

  @Test
  @Simulate("T4, hang=cuda")
  @Simulate("hang=cuda")
  void aHungDriverDoesNotStart() {
    assertThat(Cuda.isAvailable(Duration.ofMillis(200))).isFalse();
  }

  @Test
  @Simulate("@../../tests/reports/v1-h100.json")
  void aReplayedMachineHasItsSavedFigures() {
    assertThat(Cuda.getCurrentDevice().status().temperatureCelsius()).hasValue(44);
    assertThat((Cuda.memGetInfo().total - Cuda.memGetInfo().free) >> 20).isBetween(3L, 4L);
  }

  @Test
  void aBadItemIsRefusedByName() {
    for (String item :
        new String[] {"used=70", "process=7GiB", "load=101", "throttle=yes", "hang=all"}) {
      assertThatThrownBy(() -> Description.parse("T4," + item)).hasMessageContaining(item);
    }
    assertThatThrownBy(() -> Description.parse("load=1,T4"))
        .hasMessageContaining("must follow a GPU");
  }
}
