package ai.gpufacts;

import static ai.gpufacts.ComputeApi.CUDA;
import static ai.gpufacts.ComputeApi.OPENCL;
import static ai.gpufacts.OpenclDriver.ACCELERATOR;
import static ai.gpufacts.OpenclDriver.DEVICE_VERSION;
import static ai.gpufacts.OpenclDriver.DRIVER_VERSION;
import static ai.gpufacts.OpenclDriver.EXTENSIONS;
import static ai.gpufacts.OpenclDriver.GPU;
import static ai.gpufacts.OpenclDriver.NAME;
import static ai.gpufacts.OpenclDriver.UUID;
import static ai.gpufacts.OpenclDriver.VENDOR_ID;
import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Machine;
import ai.gpufacts.support.NeedsExtra;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What vendors' drivers answer, played through the real loader. */
@NeedsExtra
class OpenclVendorsTest {
  @Test
  void nvidiasEntryIsGroupedWithCudasByUuid() throws Exception {
    byte[] second = new byte[16];
    Arrays.fill(second, (byte) 0x51);
    ByteBuffer.wrap(second).putInt(0x51a70100);
    Machine machine =
        new OpenclDriver()
            .device(GPU)
            .text(NAME, "Second")
            .ints(VENDOR_ID, 0x10de)
            .text(DEVICE_VERSION, "OpenCL 3.0 CUDA")
            .text(EXTENSIONS, "cl_khr_device_uuid  cl_nv_device_attribute_query ")
            .bytes(UUID, second)
            .ints(0x4000, 8)
            .ints(0x4001, 0)
            .ints(0x4002, 65_536)
            .ints(0x4003, 32)
            .on(Machine.simulated("gpu 9.0", "gpu 8.0"));
    machine.run(
        () -> {
          Devices devices = Devices.list(CUDA, OPENCL);
          List<Device> all = devices.all();
          assertThat(devices.groups()).containsExactly(all.subList(0, 1), all.subList(1, 3));
          Device opencl = all.get(2);
          assertThat(opencl.uuid()).isEqualTo(all.get(1).uuid());
          assertThat(opencl.architecture()).hasValue("Ampere");
          assertThat(opencl.warpSize()).hasValue(32);
          assertThat(opencl.maxRegistersPerBlock()).hasValue(65_536);
          assertThat(opencl.status()).isEqualTo(CudaDevice.of(1).status());
        });
    assertThat(Loaders.vulkan(machine).binary().out)
        .containsOnlyOnce("CUDA 13.0, OpenCL 3.0")
        .containsOnlyOnce("GPU-51a70100")
        .doesNotContain("Second");
  }

  @Test
  void amdAndIntelGiveSubgroupsAndAddressesThroughTheirExtensions() throws Exception {
    ByteBuffer topology = ByteBuffer.allocate(24).order(ByteOrder.nativeOrder());
    topology.putInt(0, 1).put(21, (byte) 0xc3).put(22, (byte) 1).put(23, (byte) 2);
    new OpenclDriver()
        .device(GPU)
        .text(NAME, "gfx90a")
        .text(DEVICE_VERSION, "OpenCL 2.0 ")
        .text(DRIVER_VERSION, "3581.0 (HSA1.1,LC)")
        .text(EXTENSIONS, "cl_amd_device_attribute_query")
        .bytes(0x4037, topology.array())
        .ints(0x4043, 64)
        .ints(0x104a, 256)
        .device(GPU)
        .text(NAME, "Arc")
        .text(EXTENSIONS, "cl_intel_required_subgroup_size cl_khr_pci_bus_info")
        .longs(0x4108, 8, 32, 16)
        .ints(0x410f, 1, 0x3b, 0, 0)
        .ints(0x4003, 7)
        .on(Machine.host())
        .run(
            () -> {
              Device amd = Devices.list(OPENCL).all().get(0);
              assertThat(amd.warpSize()).hasValue(64);
              assertThat(amd.pciAddress()).hasValue("c3:01.2");
              assertThat(amd.imagePitchAlignmentPixels()).hasValue(256);
              assertThat(amd.computeVersion().get()).hasToString("2.0");
              assertThat(amd.apiVersion().get()).hasToString("2.1");
              assertThat(amd.driverVersion().get()).hasToString("3581.0");
              assertThat(amd.status().absent().get("usedMemoryBytes")).contains("only NVIDIA's");
              Device intel = Devices.list(OPENCL).all().get(1);
              assertThat(intel.warpSize()).hasValue(32);
              assertThat(intel.pciAddress()).hasValue("0001:3b:00.0");
            });
  }

  @Test
  void oddAnswersAreKeptAsTextOrAbsentAndNeverGuessed() throws Exception {
    String name = String.join("", Collections.nCopies(2000, "\u00e9\"\ud83d\ude00"));
    String driver = "OpenCL 2.0 QUALCOMM build: Compiler E031.37.12.01" + name;
    Machine machine =
        new OpenclDriver()
            .device(ACCELERATOR)
            .text(NAME, "  " + name + " ")
            .text(DRIVER_VERSION, driver)
            .bytes(DEVICE_VERSION, new byte[] {'v', (byte) 0xff})
            .text(EXTENSIONS, "cl_khr_device_uuid")
            .bytes(UUID, new byte[16])
            .bytes(0x1002, new byte[3])
            .longs(0x1004, -1)
            .ints(0x100c, 0)
            .device(GPU)
            .bytes(NAME, new byte[(1 << 20) + 1])
            .on(Machine.host());
    machine.run(
        () -> {
          Devices devices = Devices.list(OPENCL);
          assertThat(devices.warnings()).singleElement().asString().contains("limit is 1048576");
          assertThat(devices.all()).extracting(Device::name).containsExactly(name);
          Device odd = devices.all().get(0);
          assertThat(odd.kind()).isEqualTo(Device.Kind.OTHER);
          assertThat(odd.driverVersion()).isEmpty();
          assertThat(odd.driverVersionText()).hasValue(driver);
          assertThat(odd.computeVersion()).isEmpty();
          assertThat(odd.computeVersionText()).hasValue("v\ufffd");
          assertThat(odd.uuid()).isEmpty();
          assertThat(odd.multiprocessorCount()).isEmpty();
          assertThat(odd.maxThreadsPerBlock()).isEmpty();
          assertThat(odd.maxClockKilohertz()).isEmpty();
          assertThat(odd.totalMemoryBytes()).isEmpty();
        });
    assertThat(machine.binary("devices", "--api", "opencl").succeeded().out)
        .contains("\u00e9...", "Warning from OpenCL")
        .hasSizeLessThan(600);
  }
}
