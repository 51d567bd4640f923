package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.StandIn;
import ai.gpufacts.support.Values;
import ai.gpufacts.support.Wheels;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class CudaDeviceTest {
  @Test
  void describesEachGpuWithoutAContextOrASlowAttribute() throws Exception {
    StandIn driver =
        new StandIn(
            "gpu 8.7",
            "name Orin",
            "attribute 18 1",
            "attribute 16 8",
            "gpu 9.0",
            "attribute 20 3");
    driver
        .machine()
        .run(
            () -> {
              assertThat(Cuda.getDevices()).extracting(CudaDevice::ordinal).containsExactly(0, 1);
              CudaDevice orin = Cuda.getDevices().get(1);
              assertThat(orin)
                  .hasToString("GPU 1: Orin (8.7, GPU-51a70000-5151-5151-5151-515151515151)");
              assertThat(orin.pciAddress()).isEqualTo("0000:1a:00.0");
              assertThat(orin.isIntegrated()).isTrue();
              assertThat(orin.multiprocessorCount()).isEqualTo(8);
              assertThat(orin.totalMemoryBytes()).isEqualTo(16L << 30);
              assertThat(orin.maxBlockDimensions()).containsExactly(1024, 1024, 64);
              assertThat(orin.computeMode()).isEqualTo(CudaComputeMode.DEFAULT);
              assertThat(Cuda.getComputeMode()).isEqualTo(CudaComputeMode.EXCLUSIVE_PROCESS);
              assertThat(Cuda.getGpuUuid()).hasSize(16).startsWith(0x51, 0xa7, 1, 0);
              assertThat(Cuda.memGetInfo()).hasToString("16384 MiB free of 16384 MiB");
            });
    assertThat(driver.calls()).containsExactly("cuInit", "nvmlInit_v2");
  }

  @Test
  void olderDriverLacksAttributesAndSymbolsWithoutError() throws Exception {
    new StandIn("attributes 111", "level 11000", "gpu 7.0")
        .withoutSymbol("cuDeviceGetUuid_v2")
        .withoutSymbol("nvmlDeviceGetMemoryInfo_v2")
        .machine()
        .run(
            () -> {
              CudaDevice device = Cuda.getCurrentDevice();
              assertThat(device.attribute(CudaAttribute.CLOCK_RATE)).hasValue(1_500_000);
              assertThat(device.attribute(10)).hasValue(32);
              assertThat(device.attribute(CudaAttribute.CLUSTER_LAUNCH)).isEmpty();
              assertThat(device.attribute(-1)).isEmpty();
              assertThat(device.uuid()).startsWith("GPU-51a70000");
              assertThat(Cuda.memGetInfo().free).isEqualTo(16L << 30);
              assertThat(Cuda.getDriverVersion()).isEqualTo(11_000);
            });
  }

  @Test
  void capabilityThatNoPersonMayTypePassesThrough() throws Exception {
    Machine.simulated("gpu 100.0")
        .run(() -> assertThat(CudaDevice.of(0).computeCapability()).hasToString("100.0"));
  }

  @Test
  void migInstanceHasItsOwnUuidAndMemory() throws Exception {
    Machine.simulated("gpu 8.0", "mig 2")
        .env("CUDA_VISIBLE_DEVICES", "MIG-51a70002-5151-5151-5151-515151515151")
        .run(
            () -> {
              assertThat(Cuda.getCurrentDevice().uuid()).startsWith("MIG-51a70002");
              assertThat(Cuda.memGetInfo().free).isEqualTo(8L << 30);
            });
  }

  @Test
  void fromDriver570AProcessSeesEveryMigInstanceAndWholeGpusBesideThem() throws Exception {
    Machine.simulated("gpu 9.0", "mig 2", "gpu 8.0")
        .run(
            () ->
                assertThat(Cuda.getDevices())
                    .extracting(gpu -> gpu.uuid().substring(0, 12))
                    .containsExactly("MIG-51a70001", "MIG-51a70002", "GPU-51a70100"));
  }

  @Test
  void eachKindOfGpuHasItsFreeMemoryThoughNvmlsNewerCallFails() throws Exception {
    long system =
        Long.parseLong(Files.readAllLines(Paths.get("/proc/meminfo")).get(0).replaceAll("\\D", ""))
            << 10;
    Machine.simulated(
            "gpu 12.1",
            "attribute 18 1",
            "fail nvmlDeviceGetMemoryInfo* 3",
            "gpu 8.6",
            "fail nvmlDeviceGetMemoryInfo_v2 999")
        .run(
            () -> {
              CudaMemInfo shared = CudaDevice.of(0).memory();
              assertThat(shared.total).isEqualTo(system);
              assertThat(shared.free).isBetween(1L, system);
              DeviceStatus status = CudaDevice.of(0).status();
              assertThat(
                      status.usedMemoryBytes().getAsLong() + status.freeMemoryBytes().getAsLong())
                  .isEqualTo(system);
              assertThat(CudaDevice.of(1).memory().free).isEqualTo(16L << 30);
            });
  }

  @Test
  void deviceThatTravelsNeverAnswersForAnotherCard() throws Exception {
    String file = Places.newFolder().resolve("device").toString();
    Machine.simulated("gpu 6.1", "gpu 9.0")
        .run(
            () -> {
              assertThat(Values.afterTravel(CudaDevice.of(0)))
                  .isEqualTo(CudaDevice.of(0))
                  .isNotEqualTo(CudaDevice.of(1));
              Files.write(Paths.get(file), Values.serialise(CudaDevice.of(0)));
            });
    Machine.simulated("gpu 6.1")
        .run(
            () -> {
              CudaDevice hopper =
                  (CudaDevice) Values.deserialise(Files.readAllBytes(Paths.get(file)));
              assertThat(hopper.computeCapability()).hasToString("9.0");
              assertThatThrownBy(() -> hopper.attribute(75))
                  .hasMessageContaining(hopper.uuid() + " is not among");
              assertThatThrownBy(() -> GpuCode.scan(Places.jar()).verdictOn(hopper))
                  .hasMessageContaining(hopper.uuid() + " is not among");
            });
  }

  @Test
  @ReleaseCheck
  void deviceThatTravelsWaitsForASlowDriver() throws Exception {
    String file = Places.newFolder().resolve("device").toString();
    Machine.simulated("gpu 9.0")
        .run(() -> Files.write(Paths.get(file), Values.serialise(CudaDevice.of(0))));
    Machine.simulated("gpu 9.0", "delay cuDeviceGetUuid* 2200")
        .run(
            () -> {
              Object device = Values.deserialise(Files.readAllBytes(Paths.get(file)));
              assertThat(((CudaDevice) device).attribute(75)).hasValue(9);
            });
  }

  @Test
  void aGpuThatGivesNoUuidDoesNotCostTheOthersTheirAttributes() throws Exception {
    Machine.simulated("gpu 9.0", "fail cuDeviceGetUuid* 999", "gpu 9.0")
        .run(() -> assertThat(CudaDevice.of(1).attribute(75)).hasValue(9));
  }

  @Test
  @ReleaseCheck
  void attributesAreThoseOfTheHeader() throws Exception {
    Path header = Wheels.fetch(Wheels.NEWEST_RUNTIME).resolve("nvidia/cu13/include/cuda.h");
    Matcher constant =
        Pattern.compile("(?m)^\\s+CU_DEVICE_ATTRIBUTE_(\\w+)\\s*=\\s*(\\d+)")
            .matcher(new String(Files.readAllBytes(header), StandardCharsets.UTF_8));
    Map<String, Integer> declared = new HashMap<>();
    while (constant.find()) {
      declared.put(constant.group(1), Integer.valueOf(constant.group(2)));
    }
    assertThat(CudaAttribute.values())
        .allSatisfy(
            attribute -> assertThat(declared).containsEntry(attribute.name(), attribute.id()))
        .extracting(CudaAttribute::id)
        .doesNotHaveDuplicates()
        .containsAll(declared.values());
  }
}
