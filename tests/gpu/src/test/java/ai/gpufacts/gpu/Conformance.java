package ai.gpufacts.gpu;

import static ai.gpufacts.support.RawCuda.call;
import static ai.gpufacts.support.RawCuda.require;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import ai.gpufacts.Cuda;
import ai.gpufacts.CudaDevice;
import ai.gpufacts.CudaException;
import ai.gpufacts.CudaMemInfo;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.RawCuda;
import com.sun.jna.ptr.IntByReference;
import com.sun.jna.ptr.LongByReference;
import com.sun.jna.ptr.PointerByReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What gpufacts assumes of a driver. A real card and the stand-in must both pass all of it. */
abstract class Conformance {
  abstract Machine machine() throws Exception;

  @Test
  void beforeInitialisationOnlyTheVersionAnswers() throws Exception {
    machine()
        .run(
            () -> {
              IntByReference version = new IntByReference();
              require("cuDriverGetVersion", version);
              assertThat(Cuda.getDriverVersion()).isEqualTo(version.getValue());
              assertThat(call("cuCtxGetCurrent", new PointerByReference())).isEqualTo(3);
              assertThat(call("cuDeviceGetCount", new IntByReference())).isEqualTo(3);
              assertThat(call("nvmlDeviceGetCount_v2", new IntByReference())).isEqualTo(1);
            });
  }

  @Test
  void misuseGivesTheCodesThatGpufactsReads() throws Exception {
    machine()
        .run(
            () -> {
              IntByReference out = new IntByReference();
              require("cuInit", 0);
              assertThat(RawCuda.threadHasContext()).isFalse();
              assertThat(call("cuCtxGetDevice", out)).isEqualTo(201);
              assertThat(call("cuMemGetInfo_v2", new LongByReference(), new LongByReference()))
                  .isEqualTo(201);
              assertThat(call("cuDeviceGet", out, Cuda.getDeviceCount())).isEqualTo(101);
              assertThat(call("cuDeviceGet", out, -1)).isEqualTo(101);
              assertThat(call("cuDeviceGetAttribute", out, 9999, 0)).isEqualTo(1);
              assertThat(call("cuDeviceGetAttribute", out, 0, 0)).isEqualTo(1);
              assertThat(call("cuDeviceGetAttribute", out, -1, 0)).isEqualTo(1);
            });
  }

  @Test
  void firstAnswerLeavesCudaUninitialisedAndTheDriverAgrees() throws Exception {
    machine()
        .run(
            () -> {
              Object quick = Cuda.getComputeCapability();
              Cuda.getDriverRelease();
              assertThat(RawCuda.isInitialised()).isFalse();
              assertThat(Cuda.getDevices())
                  .extracting(CudaDevice::computeCapability)
                  .allMatch(quick::equals);
            });
  }

  @Test
  void askingEverythingMakesNoContext() throws Exception {
    machine()
        .run(
            () -> {
              Questions.askAll();
              assertThat(RawCuda.threadHasContext()).isFalse();
              assertThat(Cuda.getDevices())
                  .noneMatch(device -> RawCuda.hasPrimaryContext(device.ordinal()));
            });
  }

  @Test
  void followsAnotherLibrarysContext() throws Exception {
    machine()
        .run(
            () -> {
              int last = Cuda.getDeviceCount() - 1;
              CudaMemInfo before = CudaDevice.of(last).memory();
              RawCuda.setDevice(last);
              LongByReference free = new LongByReference();
              LongByReference total = new LongByReference();
              require("cuMemGetInfo_v2", free, total);
              assertThat(Cuda.getDevice()).isEqualTo(last);
              assertThat(Cuda.memGetInfo().free).isEqualTo(free.getValue()).isLessThan(before.free);
              assertThat(Cuda.memGetInfo().total)
                  .isEqualTo(total.getValue())
                  .isEqualTo(before.total);
              assertThat(RawCuda.threadHasContext()).isTrue();
            });
  }

  @Test
  void stillAnswersAfterTheThreadsContextIsDestroyed() throws Exception {
    machine()
        .run(
            () -> {
              RawCuda.setDevice(0);
              require("cuDevicePrimaryCtxRelease_v2", 0);
              assertThat(RawCuda.threadHasContext()).isTrue();
              assertThat(Cuda.getDevice()).isZero();
              assertThat(Cuda.memGetInfo().free).isPositive();
              assertThat(RawCuda.hasPrimaryContext(0)).isFalse();
            });
  }

  /**
   * In these lists, UUID and PREFIX stand for the first GPU's UUID and its start. No machine has a
   * GPU 99.
   */
  @ParameterizedTest
  @CsvSource({
    "0, 0",
    "' 0', 0",
    "'0,', 0",
    "'0,99', 0",
    "'0,-1', 0",
    "0a, 0",
    "UUID, 0",
    "PREFIX, 0",
    "'', 100",
    "99, 100",
    "'99,0', 100",
    "-1, 100",
    "all, 100",
    "\"0\", 100",
    "GPU-00000000, 100",
    "'0,0', 101"
  })
  void visibleDevicesAreReadAlike(String value, int expected) throws Exception {
    String uuid = machine().binary("--json").objects("devices").get(0).get("uuid").getAsString();
    String list = value.replace("UUID", uuid).replace("PREFIX", uuid.substring(0, 12));
    initialisesWith(machine().env("CUDA_VISIBLE_DEVICES", list), expected);
  }

  @ParameterizedTest
  @CsvSource({"PCI_BUS_ID, 0", "FASTEST_FIRST, 0", "pci_bus_id, 101", "'', 101"})
  void deviceOrderIsReadAlike(String value, int expected) throws Exception {
    initialisesWith(machine().env("CUDA_DEVICE_ORDER", value), expected);
  }

  /** Checks cuInit's code, and that gpufacts refuses when it does, although NVML would answer. */
  static void initialisesWith(Machine machine, int expected) throws Exception {
    machine.run(
        () -> {
          CudaException thrown =
              catchThrowableOfType(CudaException.class, Cuda::getComputeCapabilityMajor);
          assertThat(thrown == null ? 0 : thrown.errorCode().getAsInt()).isEqualTo(expected);
          assertThat(call("cuInit", 0)).isEqualTo(expected);
          assertThat(Cuda.isAvailable()).isEqualTo(expected == 0);

          PointerByReference gpu = new PointerByReference();
          IntByReference major = new IntByReference();
          require("nvmlInit_v2");
          require("nvmlDeviceGetHandleByIndex_v2", 0, gpu);
          require(
              "nvmlDeviceGetCudaComputeCapability", gpu.getValue(), major, new IntByReference());
          assertThat(major.getValue()).isPositive();
        });
  }
}
