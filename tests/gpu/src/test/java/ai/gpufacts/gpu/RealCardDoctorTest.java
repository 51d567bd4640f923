package ai.gpufacts.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.Cuda;
import ai.gpufacts.CudaVersion;
import ai.gpufacts.Diagnosis;
import ai.gpufacts.Finding;
import ai.gpufacts.Toolkit;
import ai.gpufacts.support.Command;
import ai.gpufacts.support.Compilers;
import ai.gpufacts.support.Footprint;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.RawCuda;
import com.google.gson.JsonObject;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** These expect NVIDIA's container image, with its compat folder, and PyTorch's wheels on PATH. */
class RealCardDoctorTest {
  @BeforeEach
  void needsACard() {
    Needs.realGpu();
  }

  private static void causeIs(Machine machine, String code, String... words) throws Exception {
    machine.run(
        () -> {
          Diagnosis diagnosis = Cuda.diagnose();
          Finding cause = diagnosis.findings().get(0);
          assertThat(diagnosis.isUsable()).isFalse();
          assertThat(cause.code()).isEqualTo(code);
          assertThat(cause + " " + cause.evidence()).contains(words);
          assertThatThrownBy(Cuda::getComputeCapabilityMajor)
              .hasMessageStartingWith(cause.summary() + " " + cause.remedy());
        });
  }

  @Test
  void healthyCardHasNoErrorAndNoContext() throws Exception {
    Machine.realCard()
        .run(
            () -> {
              Diagnosis diagnosis = Cuda.diagnose();
              assertThat(diagnosis.isUsable()).as(diagnosis.toString()).isTrue();
              assertThat(diagnosis.kernelModule().get())
                  .hasToString(NvidiaSmi.query("0", "driver_version"))
                  .isEqualTo(diagnosis.driverLibrary().get());
              assertThat(RawCuda.hasPrimaryContext(0)).isFalse();
              assertThat(Footprint.mappings())
                  .anyMatch(line -> line.endsWith(diagnosis.libcuda().get().toString()))
                  .noneMatch(line -> line.contains("libcudart"));
            });
  }

  @Test
  void healthyCardHasNoWarningAndEveryQuestionOfHealthIsAnswered() throws Exception {
    Machine machine = Machine.realCard();
    assertThat(machine.binary("doctor", "--json").succeeded().objects("findings"))
        .allMatch(finding -> finding.get("severity").getAsString().equals("info"));
    JsonObject health = machine.binary("report").json().getAsJsonObject("health");
    System.out.println(health);
    JsonObject card = health.getAsJsonArray("value").get(0).getAsJsonObject();
    assertThat(card.get("uuid").getAsString()).isEqualTo(NvidiaSmi.query("0", "uuid"));
    assertThat(NvidiaSmi.query("0", "pci.bus_id"))
        .endsWithIgnoringCase(card.get("pciAddress").getAsString());
    assertThat(card.get("recoveryAction").getAsInt()).isZero();
    assertThat(card.get("computeMode").getAsInt()).isZero();
    assertThat(card.getAsJsonObject("remapping").get("uncorrectedRows").getAsString())
        .isEqualTo(
            NvidiaSmi.run(
                "-i",
                "0",
                "--query-remapped-rows=remapped_rows.uncorrectable",
                "--format=csv,noheader"));
  }

  @Test
  void findsNvccsToolkitAndPytorchs() throws Exception {
    String printed = new Command(Needs.program("nvcc"), "--version").run().succeeded().out;
    String release = printed.split("release ")[1].split(",")[0];
    File root = Compilers.toolkit().toFile();
    String script = "import nvidia; print(list(nvidia.__path__)[0], end='')";
    String wheels = new Command(Needs.program("python3"), "-c", script).run().succeeded().out;
    Machine.realCard()
        .run(
            () -> {
              List<Toolkit> toolkits = Cuda.getToolkits();
              Toolkit chosen = toolkits.get(0);
              assertThat(chosen.root()).isEqualTo(root.toPath());
              assertThat(chosen.version().get().encoded())
                  .isEqualTo(CudaVersion.parse(release).encoded())
                  .isEqualTo(Cuda.getRuntimeVersion());
              assertThat(chosen.libdevice().get()).isRegularFile();
              assertThat(toolkits).extracting(Toolkit::root).doesNotHaveDuplicates();
              assertThat(toolkits)
                  .anyMatch(pip -> pip.root().startsWith(wheels) && pip.version().isPresent());
            });
  }

  @Test
  void stub() throws Exception {
    Path stub = Compilers.toolkit().resolve("lib64/stubs/libcuda.so").toRealPath();
    causeIs(BrokenSetUps.stub(), "STUB_DRIVER", stub.toString(), "LD_LIBRARY_PATH");
  }

  @Test
  void compat() throws Exception {
    Machine machine = BrokenSetUps.compat();
    Path library = Compilers.toolkit().resolve("compat/libcuda.so.1").toRealPath();
    String running = NvidiaSmi.query("0", "driver_version");
    causeIs(machine, "DRIVER_MISMATCH", library.toString(), running, "from LD_LIBRARY_PATH");
  }

  @ParameterizedTest
  @CsvSource({
    "CUDA_VISIBLE_DEVICES, '', DEVICES_HIDDEN",
    "CUDA_VISIBLE_DEVICES, 99, DEVICES_HIDDEN",
    "CUDA_VISIBLE_DEVICES, '0,0', DEVICES_HIDDEN",
    "CUDA_DEVICE_ORDER, pci_bus_id, BAD_DEVICE_ORDER"
  })
  void variables(String name, String value, String code) throws Exception {
    causeIs(Machine.realCard().env(name, value), code, name, value);
  }
}
