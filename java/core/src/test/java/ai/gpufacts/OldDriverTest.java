package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.support.StandIn;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** A driver of branch 375, which lacks functions that later ones have. */
class OldDriverTest {
  private static final int K40 = 0x1023;

  private static StandIn driver375() throws IOException {
    String id = "figure id " + K40;
    // CUDA puts the faster card first, so only the address can join its order to NVML's.
    return new StandIn(
            "release 375.26",
            "level 8000",
            "gpu 3.5",
            id,
            "uuid a",
            "gpu 3.5",
            id,
            "uuid b",
            "speed 99")
        .libcudaNamed("libcuda.so.375.26")
        .withoutSymbol("cuDeviceGetUuid")
        .withoutSymbol("cuDeviceGetUuid_v2")
        .withoutSymbol("nvmlDeviceGetPciInfo_v3")
        .withoutSymbol("nvmlDeviceGetCudaComputeCapability")
        .withoutSymbol("nvmlDeviceGetMigMode");
  }

  @Test
  void theOlderFormsGiveTheSameFacts() throws Exception {
    StandIn driver = driver375();
    driver.machine().run(() -> assertThat(Cuda.getComputeCapabilityMajor()).isEqualTo(3));
    assertThat(driver.calls()).doesNotContain("cuInit");
    driver
        .machine()
        .withPlainEnvironment()
        .run(
            () -> {
              assertThat(Cuda.diagnose().findings())
                  .allMatch(finding -> finding.severity() == Finding.Severity.INFO);
              assertThat(Cuda.getDevices())
                  .extracting(CudaDevice::uuid)
                  .containsExactly(
                      "GPU-00000000-0000-0000-0000-00000000000b",
                      "GPU-00000000-0000-0000-0000-00000000000a");
            });
  }

  @Test
  void noUuidIsInventedWhereNothingGivesOne() throws Exception {
    driver375()
        .withoutNvml()
        .machine()
        .withPlainEnvironment()
        .run(
            () -> {
              Diagnosis diagnosis = Cuda.diagnose();
              assertThat(diagnosis.isUsable()).isTrue();
              assertThat(diagnosis.has(Finding.GPU_WITHOUT_UUID)).isTrue();
              assertThatThrownBy(Cuda::getGpuUuid).hasMessageContaining("UUID is not known");
            });
  }
}
