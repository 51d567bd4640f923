package ai.gpufacts;

import static ai.gpufacts.ComputeApi.CUDA;
import static ai.gpufacts.ComputeApi.OPENCL;
import static ai.gpufacts.ComputeApi.VULKAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.support.DeviceTools;
import ai.gpufacts.support.Footprint;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.NeedsExtra;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Race;
import ai.gpufacts.support.RawCuda;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.StandIn;
import ai.gpufacts.support.Values;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

/** Listings with the stand-in for CUDA, and the real PoCL and lavapipe. */
class DevicesTest {
  private static Machine allThree() throws IOException {
    return Loaders.withSoftware(Machine.simulated("gpu 9.0"));
  }

  @Test
  @NeedsExtra
  void poclAgreesWithClinfo() throws Exception {
    assertThat(DeviceTools.agreeWithClinfo(Loaders.withSoftware(Machine.host())))
        .extracting(device -> device.get("driverName").getAsString())
        .containsExactly("Portable Computing Language");
  }

  @Test
  @NeedsExtra
  void lavapipeAgreesWithVulkaninfo() throws Exception {
    assertThat(DeviceTools.agreeWithVulkaninfo(Loaders.withSoftware(Machine.host())))
        .extracting(device -> device.get("driverName").getAsString())
        .containsExactly("llvmpipe");
  }

  @Test
  @NeedsExtra
  void javaHasEveryAttributeOfTheJsonUnderTheSameName() throws Exception {
    Machine machine = allThree();
    String json = machine.binary("--json").succeeded().out;
    machine.run(
        () -> {
          List<JsonElement> entries =
              JsonParser.parseString(json).getAsJsonObject().getAsJsonArray("devices").asList();
          List<Device> devices = Devices.list().all();
          assertThat(devices).extracting(Device::api).containsExactly(CUDA, OPENCL, VULKAN);
          for (int index = 0; index < devices.size(); index++) {
            JsonObject entry = entries.get(index).getAsJsonObject();
            entry.keySet().removeAll(Arrays.asList("group", "status", "processes"));
            for (String key : entry.keySet()) {
              Object value = Device.class.getMethod(key).invoke(devices.get(index));
              String text = value.toString().replaceFirst("^Optional\\w*\\[(.*)]$", "$1");
              assertThat(plain(text.endsWith(".empty") ? "null" : text))
                  .as(key)
                  .isEqualTo(plain(entry.get(key).toString()));
            }
          }
        });
  }

  private static String plain(String text) {
    return text.replaceAll("[\" ]", "").toLowerCase(Locale.ROOT);
  }

  @Test
  void cudaHasItsDriversReleaseAndEachDevicesOwnFreeMemory() throws Exception {
    Machine.simulated("gpu 9.0", "gpu 6.1", "memory 1000")
        .run(
            () -> {
              RawCuda.setDevice(0);
              List<Device> gpus = Devices.list(CUDA).all();
              assertThat(gpus.get(0).freeMemoryBytes()).hasValue((16L << 30) - (527 << 20));
              Device pascal = gpus.get(1);
              assertThat(pascal).hasToString("CUDA 1: Simulated GPU sm_61");
              assertThat(pascal.freeMemoryBytes()).hasValue(1000);
              assertThat(pascal.architecture()).hasValue("Pascal");
              assertThat(pascal.computeVersion()).hasValue(DeviceVersion.parse("6.1"));
              assertThat(pascal.apiVersion()).hasValue(DeviceVersion.parse("13.0"));
              assertThat(pascal.apiVersionText()).hasValue("13000");
              assertThat(pascal.driverVersion().get()).hasToString(StandIn.RELEASE);
              assertThat(pascal.maxClockKilohertz()).hasValue(1_500_000);
              assertThat(pascal.globalCacheBytes()).hasValue(4 << 20);
              assertThat(pascal.maxBlockDimensions()).hasValue(Arrays.asList(1024L, 1024L, 64L));
              assertThat(pascal.imagePitchAlignmentPixels()).isEmpty();
              assertThat(RawCuda.hasPrimaryContext(1)).isFalse();
            });
  }

  @Test
  @NeedsExtra
  void openclAndVulkanAreNeverLoadedIntoTheJvm() throws Exception {
    allThree()
        .run(
            () -> {
              Cuda.getComputeCapability();
              Cuda.getDevices().get(0).status();
              Cuda.memGetInfo();
              Devices.list(CUDA);
              assertThat(Footprint.mappings()).asString().doesNotContain("libOpenCL", "libvulkan");
              assertThat(Devices.list(VULKAN).all()).isNotEmpty();
              assertThat(Footprint.mappings()).asString().doesNotContain("libOpenCL", "libvulkan");
            });
    allThree()
        .run(
            () -> {
              assertThat(Devices.list(OPENCL).all()).isNotEmpty();
              assertThat(Footprint.mappings())
                  .asString()
                  .doesNotContain("libOpenCL", "libvulkan", "libcuda");
            });
  }

  @Test
  @NeedsExtra
  void jvmKeepsItsSignalHandlersThroughPocl() throws Exception {
    Outcome outcome =
        Loaders.withSoftware(Machine.host())
            .run(
                () -> {
                  int zero = Devices.list(OPENCL, VULKAN).unavailable().size();
                  for (int round = 0; round < 3; round++) {
                    assertThatThrownBy(() -> System.out.println(1 / zero))
                        .isInstanceOf(ArithmeticException.class);
                  }
                });
    assertThat(outcome.err).isEmpty();
  }

  @Test
  @NeedsExtra
  void listingIsAnImmutableValueThatTravels() throws Exception {
    allThree()
        .run(
            () -> {
              List<Devices> racing = Race.run(6, Devices::list);
              Devices devices = Devices.list(VULKAN, OPENCL, CUDA, VULKAN);
              for (Devices other : racing) {
                assertThat((Object) other).isEqualTo(devices).hasSameHashCodeAs(devices);
              }
              assertThat(Values.afterTravel(devices)).isEqualTo(devices);
              assertThat((Object) Devices.list(CUDA)).isNotEqualTo(devices);
              assertThat(devices.toString()).hasLineCount(3).endsWith(" [software]");
              assertThat(devices.groups()).hasSize(3);
              assertThatThrownBy(() -> devices.groups().get(0).clear())
                  .isInstanceOf(UnsupportedOperationException.class);
              assertThatThrownBy(() -> Devices.list(null)).hasMessage("api");
            });
  }

  @Test
  void eachFailureReachesJavaUtilLogging() throws Exception {
    Loaders.without(Machine.simulated("gpu 9.0", "fail cuDeviceGetName 999", "gpu 8.0"))
        .run(
            () -> {
              List<LogRecord> records = new ArrayList<>();
              Logger logger = Logger.getLogger("ai.gpufacts");
              logger.setLevel(Level.FINE);
              logger.setFilter(records::add);
              Devices.list();
              assertThat(records).extracting(LogRecord::getLevel).containsOnly(Level.FINE);
              assertThat(records)
                  .extracting(LogRecord::getMessage)
                  .anyMatch(text -> text.contains("CUDA: GPU 0 is left out"))
                  .anyMatch(text -> text.matches("no Vulkan devices: .*libvulkan.so.1.*"));
            });
  }

  @Test
  @ReleaseCheck
  void listingsAndStatusReadsLeaveTheProcessFlat() throws Exception {
    Outcome outcome =
        Footprint.steady(allThree())
            .run(
                () -> {
                  Footprint.staysFlat("listings", 1000, Devices::list);
                  Footprint.staysFlat("status reads", 100_000, CudaDevice.of(0)::status);
                });
    System.out.print(outcome.out);
    Footprint.steady(Loaders.without(Machine.simulated("fail cuInit 803")))
        .run(() -> Footprint.staysFlat("listings that fail", 1000, Devices::list));
  }
}
