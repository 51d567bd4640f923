package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Command;
import ai.gpufacts.support.Conda;
import ai.gpufacts.support.FileTree;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.Replay;
import ai.gpufacts.support.StandIn;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The findings that files alone provoke, under --root. */
class DoctorFilesTest {
  private static final String LIB = "usr/lib/x86_64-linux-gnu";
  private static final String GPU = "sys/bus/pci/devices/0000:3b:00.0";

  private FileTree image;
  private final Machine machine = Machine.host().withPlainEnvironment();

  @BeforeEach
  void emptyImage() throws Exception {
    image = new FileTree();
  }

  private FileTree module(String release) throws IOException {
    return image.text("sys/module/nvidia/version", release + "\n");
  }

  private void causeIs(String code, String... words) throws Exception {
    JsonObject cause =
        Replay.doctor(machine, "--root", image.root).exited(1).objects("findings").get(0);
    assertThat(cause.get("code").getAsString()).isEqualTo(code);
    assertThat(cause.get("severity").getAsString()).isEqualTo("error");
    assertThat(cause.getAsJsonArray("evidence")).isNotEmpty();
    assertThat(cause.toString().replace(image.root.toString(), "")).contains(words);
  }

  @Test
  void healthyFilesHaveNoFindingAndNothingIsLoaded() throws Exception {
    StandIn driver = new StandIn("gpu 9.0");
    module("580.178.04").driver(LIB, "580.178.04").toolkit("usr/local/cuda", "12.4.1");
    image.files("dev", "nvidiactl", "nvidia-uvm");
    Outcome outcome = Replay.doctor(machine.searchFirst(driver.folder), "--root", image.root);
    assertThat(outcome.succeeded().objects("findings")).isEmpty();
    assertThat(outcome.json().get("kernelModule").getAsString()).isEqualTo("580.178.04");
    assertThat(outcome.json().get("driverLevel").isJsonNull()).isTrue();
    assertThat(driver.calls()).isEmpty();
  }

  @Test
  void noDriverSaysWhichPartIsMissing() throws Exception {
    causeIs("NO_DRIVER", "no PCI bus");
    image.text(GPU + "/vendor", "0x10de\n").text(GPU + "/class", "0x040300\n");
    causeIs("NO_DRIVER", "no NVIDIA GPU on this machine's PCI bus");
    image.text(GPU + "/class", "0x030200\n").link(GPU + "/driver", "../../drivers/nouveau");
    causeIs("NO_DRIVER", "GPU, but no NVIDIA driver", "0000:3b:00.0, bound to nouveau");
    module("550.90.07");
    causeIs("NO_DRIVER", "container started without GPU access", "550.90.07");
  }

  @ParameterizedTest
  @ValueSource(strings = {"run/opengl-driver/lib", "usr/lib/wsl/lib", "usr/local/nvidia/lib64"})
  void driverOffThePath(String folder) throws Exception {
    image.driver(folder, "550.90.07");
    causeIs("DRIVER_NOT_ON_PATH", "Add '/" + folder + "' to LD_LIBRARY_PATH");
    Replay.doctor(machine.env("LD_LIBRARY_PATH", "/" + folder), "--root", image.root).succeeded();
  }

  @Test
  @ReleaseCheck
  void copyOfNvidiasRealStubIsKnownByItsContent() throws Exception {
    Path stub = Conda.toolkit().resolve("targets/x86_64-linux/lib/stubs/libcuda.so");
    Files.copy(stub, image.files(LIB).at(LIB + "/libcuda.so.1"));
    causeIs("STUB_DRIVER", "Delete libcuda.so.1 from '/" + LIB + "'");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "NVRM version: NVIDIA UNIX x86_64 Kernel Module  570.124.06  Wed Feb 26 02:12:04 UTC 2025",
        "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  570.124.06  Release Build"
      })
  void upgradeWithoutAReboot(String line) throws Exception {
    image.text("proc/driver/nvidia/version", line + "\nGCC version:  gcc version 13.3.0\n");
    image.driver(LIB, "570.124.04");
    causeIs("DRIVER_MISMATCH", "is release 570.124.04", "module is 570.124.06", "Reboot");
  }

  @Test
  void compatLibraryMayBeNewerThanTheModuleAndNotOlder() throws Exception {
    image.driver("usr/local/cuda/compat", "580.95.05").driver(LIB, "580.178.04");
    machine.env("LD_LIBRARY_PATH", "/usr/local/cuda/compat");
    module("580.178.04");
    causeIs("DRIVER_MISMATCH", "Remove '/usr/local/cuda/compat' from LD_LIBRARY_PATH", LIB);
    module("535.54.03");
    Replay.doctor(machine, "--root", image.root).succeeded();
  }

  @Test
  void linuxDriverInsideWsl() throws Exception {
    image.files("usr/lib/wsl/lib", "libcuda.so.1").files("dev", "dxg").driver(LIB, "535.54.03");
    causeIs("WSL_DRIVER_SHADOWED", LIB + "/libcuda.so.535.54.03", "Remove the packages");
  }

  @Test
  void deviceNodes() throws Exception {
    module("580.178.04").driver(LIB, "580.178.04").files("dev", "nvidiactl");
    causeIs("DEVICE_NODES", "/dev/nvidia-uvm is missing", "nvidia-modprobe");
    image.files("dev", "nvidia-uvm");
    new Command("chmod", "600", image.at("dev/nvidiactl")).run().succeeded();
    assertThat(machine.binary("doctor", "--root", image.root).out)
        .contains("warning DEVICE_NODES", "/dev/nvidiactl is not permitted (mode 0600)");
  }

  @Test
  void runtimeTooNewForTheDriversRelease() throws Exception {
    image.driver(LIB, "550.54.14").files("usr/local/cuda/lib64", "libcudart.so.13.0.96");
    causeIs("RUNTIME_TOO_NEW", "runtime 13.0", "driver 550.54.14", "580.65.06 or newer");
  }
}
