package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import ai.gpufacts.support.Machine;
import ai.gpufacts.support.StandIn;
import java.io.File;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FailuresTest {
  private static CudaException failure(ThrowingCallable call) {
    CudaException thrown = catchThrowableOfType(CudaException.class, call);
    assertThat(thrown).isNotNull();
    return thrown;
  }

  private static void everyGetterThrows(Integer code, String name, String words) {
    List<ThrowingCallable> getters =
        Arrays.asList(
            Cuda::getComputeCapabilityMajor,
            Cuda::getComputeCapabilityMinor,
            Cuda::getComputeCapability,
            Cuda::getDriverRelease,
            Cuda::getDeviceCount,
            Cuda::getDevice,
            Cuda::getDevices,
            Cuda::getCurrentDevice,
            Cuda::getComputeMode,
            Cuda::getGpuUuid,
            Cuda::memGetInfo);
    for (ThrowingCallable getter : getters) {
      CudaException thrown = failure(getter);
      assertThat(thrown.errorName()).isEqualTo(name);
      assertThat(thrown).hasMessageContaining(words);
      if (code == null) {
        assertThat(thrown.errorCode()).isEmpty();
      } else {
        assertThat(thrown.errorCode()).hasValue(code);
        assertThat(thrown).hasMessageContaining(code + " (" + name + ")");
      }
    }
    assertThat(Cuda.isAvailable()).isFalse();
    assertThat(Cuda.findComputeCapability()).isEmpty();
  }

  @Test
  void noDriver() throws Exception {
    Machine.withoutDriver()
        .run(
            () -> {
              everyGetterThrows(null, "NO_DRIVER", "libcuda.so.1");
              assertThat(Cuda.getDriverVersion()).isZero();
            });
  }

  @Test
  void stubDriver() throws Exception {
    Machine.simulated("fail cu* 34", "gpu 9.0")
        .run(
            () -> {
              everyGetterThrows(34, "CUDA_ERROR_STUB_LIBRARY", "stub");
              assertThat(failure(Cuda::getDriverVersion).errorCode()).hasValue(34);
            });
  }

  @Test
  void mismatchedDriver() throws Exception {
    new StandIn("fail cuInit 803", "gpu 9.0")
        .libcudaNamed("libcuda.so.580.95.05")
        .machine()
        .run(() -> everyGetterThrows(803, "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", "kernel module"));
  }

  @ParameterizedTest
  @CsvSource({
    "CUDA_VISIBLE_DEVICES, '', 100, CUDA_ERROR_NO_DEVICE",
    "CUDA_VISIBLE_DEVICES, 1, 100, CUDA_ERROR_NO_DEVICE",
    "CUDA_VISIBLE_DEVICES, '0,0', 101, CUDA_ERROR_INVALID_DEVICE",
    "CUDA_DEVICE_ORDER, pci_bus_id, 101, CUDA_ERROR_INVALID_DEVICE"
  })
  void hiddenDevices(String variable, String value, int code, String name) throws Exception {
    Machine.simulated("gpu 9.0")
        .env(variable, value)
        .run(() -> everyGetterThrows(code, name, "GPU"));
  }

  @Test
  void anyOtherCodeIsNamedByTheDriver() throws Exception {
    new StandIn("fail cuInit 304", "gpu 9.0")
        .withoutNvml()
        .machine()
        .run(() -> everyGetterThrows(304, "CUDA_ERROR_OPERATING_SYSTEM", "cuInit"));
  }

  @Test
  void capabilityOfZeroIsNeverReturned() throws Exception {
    Machine.simulated("gpu 0.0")
        .run(() -> everyGetterThrows(null, "BAD_DRIVER_ANSWER", "capability 0.0"));
  }

  @Test
  void missingSymbolFailsOnlyWhatNeedsIt() throws Exception {
    new StandIn("gpu 9.0")
        .withoutSymbol("cuDeviceGetName")
        .machine()
        .run(
            () -> {
              assertThat(Cuda.getDeviceCount()).isEqualTo(1);
              assertThat(failure(Cuda::getDevices)).hasMessageContaining("cuDeviceGetName");
              assertThat(failure(Cuda::getDevices).errorName()).isEqualTo("MISSING_SYMBOL");
            });
  }

  @Test
  void badOrdinalNamesTheRange() throws Exception {
    Machine.simulated("gpu 9.0", "gpu 9.0")
        .run(
            () -> {
              assertThat(failure(() -> CudaDevice.of(2)))
                  .hasMessageContaining("ordinal 2", "0 to 1");
              assertThat(failure(() -> CudaDevice.of(-1)).errorCode()).hasValue(101);
            });
  }

  @Test
  void refusedMemoryQueryThrowsRatherThanMakeAContext() throws Exception {
    StandIn driver = new StandIn("gpu 12.0", "fail nvmlDeviceGetMemoryInfo* 3");
    driver
        .machine()
        .run(
            () -> {
              assertThat(failure(Cuda::memGetInfo))
                  .hasMessageContaining("NVML_ERROR_NOT_SUPPORTED");
              assertThat(Cuda.getDevices()).hasSize(1);
            });
    assertThat(driver.calls()).containsExactly("cuInit", "nvmlInit_v2");
  }

  @Test
  void releaseWithoutNvmlComesFromTheFileNameOrNotAtAll() throws Exception {
    Machine.withoutDriver()
        .searchFirst(new StandIn("gpu 9.0").withoutNvml().folder)
        .run(() -> assertThat(Cuda.getDriverRelease()).hasToString(StandIn.RELEASE));
    new StandIn("gpu 8.7")
        .withoutNvml()
        .libcudaNamed("libcuda.so.1.1")
        .machine()
        .run(
            () -> assertThat(failure(Cuda::getDriverRelease).errorName()).isEqualTo("NVML_FAILED"));
  }

  @Test
  void driverThatArrivesLaterIsFound() throws Exception {
    StandIn driver = new StandIn("gpu 9.0");
    File link = driver.folder.resolve("libcuda.so.1").toFile();
    File hidden = Files.move(link.toPath(), driver.folder.resolve("hidden")).toFile();
    Machine.withoutDriver()
        .searchFirst(driver.folder)
        .run(
            () -> {
              assertThat(Cuda.isAvailable()).isFalse();
              assertThat(Cuda.findComputeCapability()).isEmpty();
              Files.move(hidden.toPath(), link.toPath());
              assertThat(Cuda.findComputeCapability()).contains(ComputeCapability.of(9, 0));
              assertThat(Cuda.isAvailable()).isTrue();
            });
  }

  @Test
  void quickGuardDoesNotRepeatAFailedInitialisationAtEveryCall() throws Exception {
    StandIn driver = new StandIn("gpu 9.0");
    driver
        .machine()
        .env("CUDA_VISIBLE_DEVICES", "")
        .run(
            () -> {
              for (int call = 0; call < 1000; call++) {
                assertThat(Cuda.findComputeCapability()).isEmpty();
              }
            });
    assertThat(Collections.frequency(driver.calls(), "cuInit")).isBetween(1, 100);
  }

  @Test
  void ensureAvailableThrowsWithTheDiagnosis() throws Exception {
    Machine.simulated("fail cuInit 802", "gpu 9.0")
        .run(
            () -> {
              CudaException thrown = failure(Cuda::ensureAvailable);
              assertThat(thrown).hasMessage(Cuda.diagnose().toString());
              assertThat(thrown.errorName()).isEqualTo("CUDA_ERROR_SYSTEM_NOT_READY");
            });
  }
}
