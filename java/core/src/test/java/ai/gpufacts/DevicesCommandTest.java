package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Machine;
import ai.gpufacts.support.NeedsExtra;
import ai.gpufacts.support.StandIn;
import com.google.gson.JsonObject;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DevicesCommandTest {
  @Test
  void tableListsGpusInCudaOrder() throws Exception {
    Machine machine =
        Machine.simulated(
            "gpu 6.1",
            "name Tesla P4",
            "gpu 14.0",
            "name Next",
            "figure events 32",
            "figure uncorrected 1");
    assertThat(machine.jar("devices", "--api", "cuda").succeeded().out.split("\n"))
        .containsExactly(
            "DEVICE  NAME      CAPABILITY  ARCHITECTURE  MEMORY     DRIVER      APIS",
            "cuda:0  Next      14.0        -             16384 MiB  580.178.04  CUDA 13.0",
            "cuda:1  Tesla P4  6.1         Pascal        16384 MiB  580.178.04  CUDA 13.0",
            "",
            "DEVICE  USED   FREE       BUSY  TEMP  POWER  CLOCK     THROTTLE                  UUID",
            "cuda:0  0 MiB  16384 MiB  21%   41 C  71 W   1201 MHz  powerCap,softwareThermal "
                + " GPU-51a70100-5151-5151-5151-515151515151",
            "cuda:1  0 MiB  16384 MiB  20%   40 C  70 W   1200 MHz  none                     "
                + " GPU-51a70000-5151-5151-5151-515151515151",
            "",
            "Uncorrected ECC errors on cuda:0: 1");
  }

  @Test
  void tablesFitTheColumnsOfATerminal() throws Exception {
    Machine machine = Machine.simulated("gpu 9.0", "name NVIDIA H100 80GB HBM3").env("COLUMNS", 80);
    assertThat(machine.binary("devices", "--api", "cuda").succeeded().out)
        .contains("NVIDIA H100 80GB HBM3", "Hopper", "use --json to see APIS, UUID.")
        .doesNotContainPattern(".{81}");
  }

  @Test
  void noColorTurnsStylesOffEvenWhereTheyAreForced() throws Exception {
    Machine machine = Machine.simulated("gpu 9.0").env("CLICOLOR_FORCE", 1);
    assertThat(machine.env("NO_COLOR", null).binary("devices", "--api", "cuda").out)
        .contains("\u001b[1mDEVICE");
    assertThat(machine.env("NO_COLOR", 1).binary("devices", "--api", "cuda").out)
        .startsWith("DEVICE")
        .doesNotContain("\u001b");
  }

  @Test
  void versionIsPrinted() throws Exception {
    assertThat(Machine.host().binary("--version").succeeded().out)
        .matches("gpufacts \\d+\\.\\d+\\.\\d+\\S*\n");
  }

  @Test
  void labelIsTheCudaOrdinalAndNotTheRow() throws Exception {
    Machine machine = Machine.simulated("gpu 9.0", "fail cuDeviceGetName 999", "gpu 8.0");
    assertThat(machine.binary("devices", "--api", "cuda").succeeded().out)
        .containsPattern("(?m)^cuda:1 .* Ampere ")
        .contains("GPU 0 is left out")
        .doesNotContain("cuda:0");
  }

  @Test
  @NeedsExtra
  void softwareDevicesAreLabelledAndHaveNoStatus() throws Exception {
    assertThat(Loaders.withSoftware(Machine.simulated()).binary().succeeded().out)
        .containsPattern("(?m)^opencl:0 .*\\[software] .* OpenCL \\d")
        .containsPattern("(?m)^vulkan:0  llvmpipe.*\\[software] .* Vulkan 1\\.")
        .contains("No CUDA devices")
        .doesNotContain("USED");
  }

  @Test
  void gpuStaysWhenItsStatusCannotBeRead() throws Exception {
    Machine machine = new StandIn("gpu 8.7").withoutNvml().machine();
    assertThat(machine.binary("devices", "--api", "cuda").succeeded().out)
        .contains("Simulated GPU", "Status of cuda:0 is incomplete: NVML could not be loaded");
  }

  @Test
  void jsonIsTheSameFromTheJarAndTheBinary() throws Exception {
    Machine machine = Machine.simulated("gpu 9.0");
    JsonObject report = machine.jar("devices", "--api", "cuda", "--json").succeeded().json();
    assertThat(report).isEqualTo(machine.binary("--json", "devices", "--api", "cuda").json());
    assertThat(report.get("schema").getAsInt()).isEqualTo(1);
    assertThat(report.getAsJsonArray("unavailable")).isEmpty();
    JsonObject device = report.getAsJsonArray("devices").get(0).getAsJsonObject();
    assertThat(
            Stream.of("api", "computeVersion", "driverVersion", "uuid")
                .map(key -> device.get(key).getAsString()))
        .containsExactly(
            "cuda", "9.0", StandIn.RELEASE, "GPU-51a70000-5151-5151-5151-515151515151");
    assertThat(device.keySet())
        .contains(
            "index",
            "pciAddress",
            "architecture",
            "apiVersion",
            "totalMemoryBytes",
            "multiprocessorCount");
    assertThat(device.getAsJsonObject("status").get("temperatureCelsius").getAsInt()).isEqualTo(40);
  }

  @Test
  void nameFromTheDriverStaysText() throws Exception {
    String name = "A \"B\" \\ \u001b[31m\u00e9";
    Machine machine = Loaders.without(Machine.simulated("gpu 9.0", "name " + name));
    assertThat(machine.binary("--json").objects("devices").get(0).get("name").getAsString())
        .isEqualTo(name);
    assertThat(machine.binary().out).contains("\\u{1b}[31m\u00e9").doesNotContain("\u001b");
  }

  @Test
  void noGpuIsAnAnswerWithItsReason() throws Exception {
    Machine machine = Loaders.without(Machine.withoutDriver());
    assertThat(machine.jar().succeeded().out)
        .contains("libcuda.so.1", "No OpenCL devices: no loader", "No Vulkan devices: no loader")
        .hasLineCount(2);
    assertThat(machine.binary("devices", "--api", "Vulkan").succeeded().out)
        .contains("libvulkan.so.1")
        .hasLineCount(1);
    JsonObject report = machine.binary("--json").succeeded().json();
    assertThat(report.getAsJsonArray("devices")).isEmpty();
    assertThat(report.getAsJsonArray("unavailable").toString())
        .contains("\"cuda\"", "libcuda.so.1", "\"opencl\"", "\"vulkan\"", "\"noLoader\"");
  }

  @Test
  void badUsageExitsWithTwo() throws Exception {
    assertThat(Machine.host().jar("devices", "--api", "metal").exited(2).err)
        .contains("metal", "cuda, opencl, vulkan");
    assertThat(Machine.host().jar("--help").succeeded().out).contains("Usage: gpufacts");
  }
}
