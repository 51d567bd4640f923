package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.support.Compilers;
import ai.gpufacts.support.Conda;
import ai.gpufacts.support.FileTree;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.Replay;
import ai.gpufacts.support.StandIn;
import ai.gpufacts.support.Texts;
import ai.gpufacts.support.Values;
import ai.gpufacts.support.Wheels;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The findings that a running driver provokes. */
class DiagnosisTest {
  private static final Set<Machine> MODELLED = new HashSet<>();

  private static Machine machine(String... description) throws IOException {
    Machine machine = Machine.simulated(description).withPlainEnvironment();
    MODELLED.add(machine);
    return machine;
  }

  @AfterEach
  void eachMachinesReportGivesTheSameDiagnosis() throws Exception {
    List<Machine> machines = new ArrayList<>(MODELLED);
    MODELLED.clear();
    for (Machine machine : machines) {
      // The doctor reads nothing from OpenCL or Vulkan, which are slow to start.
      Replay.doctor(Loaders.without(machine));
    }
  }

  private static Finding only(String code) {
    List<Finding> findings = Cuda.diagnose().findings();
    assertThat(findings).extracting(Finding::code).containsOnlyOnce(code);
    return findings.stream().filter(finding -> finding.code().equals(code)).findFirst().get();
  }

  /** Checks the diagnosis, and that an exception gives the same cause and remedy. */
  private static void causeIs(Machine machine, String code, String... words) throws Exception {
    MODELLED.add(machine);
    machine.run(
        () -> {
          Diagnosis diagnosis = Cuda.diagnose();
          Finding cause = diagnosis.findings().get(0);
          assertThat(diagnosis.isUsable()).isFalse();
          assertThat(cause.code()).isEqualTo(code);
          assertThat(cause.evidence()).isNotEmpty();
          assertThat(diagnosis.toString())
              .startsWith("CUDA is not usable. " + cause.summary())
              .contains(words)
              .hasSizeLessThan(2500);
          assertThatThrownBy(Cuda::getDeviceCount)
              .hasMessageStartingWith(cause.summary() + " " + cause.remedy() + " [" + code);
        });
  }

  @Test
  @ReleaseCheck
  void healthyMachineHasNoErrorAndShowsEachVersionsSource() throws Exception {
    StandIn driver = new StandIn("level 13050", "gpu 9.0", "gpu 9.0");
    File file = driver.folder.resolve("libcuda.so." + StandIn.RELEASE).toFile();
    Machine machine = driver.machine().withPlainEnvironment();
    machine.searchFirst(Conda.toolkit().resolve("lib")).env("CUDA_HOME", Conda.toolkit());
    machine.run(
        () -> {
          Diagnosis diagnosis = Cuda.diagnose();
          assertThat(diagnosis.isUsable()).isTrue();
          assertThat(diagnosis.findings()).allMatch(f -> f.severity() == Finding.Severity.INFO);
          assertThat(diagnosis.libcuda()).contains(file.toPath());
          assertThat(diagnosis.kernelModule()).isPresent();
          assertThat(diagnosis.driverLibrary().get()).hasToString(StandIn.RELEASE);
          assertThat(diagnosis.driverLevel().get()).hasToString("13.5");
          assertThat(diagnosis.runtime().get()).hasToString("12.9");
          assertThat(diagnosis.toolkit().get()).hasToString("12.9");
          assertThat(diagnosis.toString())
              .startsWith("CUDA is usable: 2 x Simulated GPU sm_90 (9.0).")
              .contains(
                  file + ", found through LD_LIBRARY_PATH", "cuDriverGetVersion", "CUDA_HOME");
          assertThat(Values.afterTravel(diagnosis)).isEqualTo(diagnosis);
        });
    assertThat(machine.jar("doctor", "--json").succeeded().json().get("usable").getAsBoolean())
        .isTrue();
    assertThat(driver.calls()).containsOnly("cuInit", "nvmlInit_v2");
  }

  @Test
  void noDriver() throws Exception {
    causeIs(Machine.withoutDriver(), "NO_DRIVER", "libcuda.so.1");
    Machine.withoutDriver().jar("doctor").exited(1);
  }

  @Test
  void libraryThatDoesNotLoadIsNamed() throws Exception {
    FileTree broken = new FileTree().driver("lib", "550.54.14");
    Machine machine = Machine.withoutDriver().searchFirst(broken.at("lib"));
    causeIs(machine, "NO_DRIVER", "libcuda.so.550.54.14", "does not load");
  }

  @Test
  @ReleaseCheck
  void nvidiasRealStubAheadOfAGoodDriver() throws Exception {
    Path stub = Conda.toolkit().resolve("targets/x86_64-linux/lib/stubs/libcuda.so");
    FileTree links = new FileTree().link("lib/libcuda.so.1", stub.toString());
    StandIn good = new StandIn("gpu 9.0");
    causeIs(
        good.machine().searchFirst(links.at("lib")),
        "STUB_DRIVER",
        stub + " is the toolkit's link-time stub",
        "Remove '" + links.at("lib") + "' from LD_LIBRARY_PATH");
    assertThat(good.calls()).doesNotContain("cuInit");
  }

  @Test
  void mismatchGivesBothReleasesInFull() throws Exception {
    StandIn driver = new StandIn("release 570.124.06", "fail cuInit 803", "gpu 9.0");
    Machine machine = Machine.withoutDriver().searchFirst(driver.folder);
    driver.libcudaNamed("libcuda.so.570.124.04");
    causeIs(machine, "DRIVER_MISMATCH", "is release 570.124.04", "is 570.124.06", "Reboot");
  }

  @ParameterizedTest
  @CsvSource({
    "804, COMPAT_UNSUPPORTED, cuda-compat",
    "802, FABRIC_NOT_READY, Fabric Manager",
    "999, INIT_FAILED, nvidia_uvm",
    "2, INIT_FAILED, could not reserve memory",
    "304, INIT_FAILED, CUDA_ERROR_OPERATING_SYSTEM",
    "100, INIT_FAILED, CUDA_ERROR_NO_DEVICE"
  })
  void failedStart(int code, String finding, String words) throws Exception {
    causeIs(machine("fail cuInit " + code, "gpu 9.0"), finding, words, "cuInit returned " + code);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "''    | it is empty",
        "2     | the entry \"2\" matches no GPU",
        "\"0\" | has quotes",
        "1,1   | the entry \"1\" repeats",
        "-1    | ends the list",
        "MIG-0 | no MIG instance"
      })
  void hiddenDevices(String value, String words) throws Exception {
    Machine machine = machine("gpu 9.0", "gpu 9.0").env("CUDA_VISIBLE_DEVICES", value);
    causeIs(machine, "DEVICES_HIDDEN", words, "CUDA_VISIBLE_DEVICES=", "GPU-51a70100", "0 to 1");
  }

  @Test
  void goodListIsNotBlamedForAMachineWithNoGpu() throws Exception {
    causeIs(machine().env("CUDA_VISIBLE_DEVICES", "0"), "INIT_FAILED", "CUDA_ERROR_NO_DEVICE");
  }

  @Test
  void listThatTheDriverCutsShortIsAWarning() throws Exception {
    machine("gpu 9.0", "gpu 9.0")
        .env("CUDA_VISIBLE_DEVICES", " 0,7,1")
        .run(
            () -> {
              assertThat(only("DEVICES_HIDDEN").severity()).isEqualTo(Finding.Severity.WARNING);
              assertThat(only("DEVICES_HIDDEN").summary()).contains("only 1 of the 3", "\"7\"");
            });
  }

  @Test
  void secondMigInstanceIsBlamedAndNotTheOneInUse() throws Exception {
    machine("release 550.90.07", "gpu 9.0", "mig 2")
        .env("CUDA_VISIBLE_DEVICES", "MIG-51a70001,MIG-51a70002")
        .run(() -> assertThat(only("DEVICES_HIDDEN").summary()).contains("not \"MIG-51a70002\""));
  }

  @Test
  void libcudaIsItsOwnFileWhereAnotherLibraryGivesItsFunctions() throws Exception {
    Path hook = Compilers.program("tests/support/src/main/c/hooked_dlsym.c", "-shared", "-fPIC");
    Machine machine = Machine.simulated("gpu 9.0").withPlainEnvironment().env("LD_PRELOAD", hook);
    assertThat(machine.binary("doctor", "--json").json().get("libcuda").getAsString())
        .endsWith("/libcuda.so." + StandIn.RELEASE);
  }

  @Test
  void eachOfNvmlsNewerSignsOfHealthReachesTheDoctor() throws Exception {
    String done = "figure fabric-state 3";
    Machine machine =
        Machine.simulated(
            "gpu 9.0",
            "figure unrepairable 1",
            "gpu 9.0",
            "figure sram 1",
            "gpu 9.0",
            done,
            "figure fabric-status 999",
            "gpu 9.0",
            done,
            "figure fabric-health 1",
            "gpu 9.0",
            "figure fabric-state 2",
            "figure fabric-status 10");
    assertThat(machine.withPlainEnvironment().binary("doctor").out)
        .contains("cannot be repaired", "(SRAM)", "error 999", "degraded bandwidth")
        .doesNotContain("error 10");
  }

  @Test
  void confidentialGpuThatIsNotMarkedReady() throws Exception {
    Machine machine = machine("fail cuInit 802", "gpu 9.0", "figure confidential 1");
    causeIs(machine, "GPU_NOT_ATTESTED", "conf-compute");
  }

  @Test
  void misspeltOrderStaysText() throws Exception {
    Machine machine = machine("gpu 9.0").env("CUDA_DEVICE_ORDER", "pci\n\033[2J");
    causeIs(machine, "BAD_DEVICE_ORDER", "\"pci\\n\\u{1b}[2J\"", "FASTEST_FIRST or PCI_BUS_ID");
  }

  @ParameterizedTest
  @CsvSource({"12040, ERROR, 580.65.06 or newer", "13000, WARNING, PTX"})
  @ReleaseCheck
  void runtimeTooNew(int level, Finding.Severity severity, String words) throws Exception {
    machine("level " + level, "gpu 9.0")
        .searchFirst(Wheels.fetch(Wheels.NEWEST_RUNTIME).resolve("nvidia/cu13/lib"))
        .run(
            () -> {
              assertThat(only("RUNTIME_TOO_NEW").severity()).isEqualTo(severity);
              assertThat(only("RUNTIME_TOO_NEW").toString()).contains("runtime 13.5", words);
            });
  }

  @ParameterizedTest
  @CsvSource({
    "6.1, 13.0.2, ERROR, Use CUDA 8.0 to 12.9.",
    "12.0, 12.4.1, WARNING, Use CUDA 12.8 or newer."
  })
  void gpuThatTheToolkitLacks(String gpu, String toolkit, Finding.Severity severity, String remedy)
      throws Exception {
    FileTree toolkits = new FileTree().toolkit("chosen", toolkit).toolkit("other", "12.9.1");
    Machine machine = machine("gpu " + gpu).env("CUDA_HOME", toolkits.at("chosen"));
    machine.run(
        () -> {
          Finding finding = only("GPU_UNSUPPORTED_BY_TOOLKIT");
          assertThat(finding.severity()).isEqualTo(severity);
          assertThat(finding.evidence().toString())
              .contains(remedy.substring(4, remedy.length() - 1));
        });
    assertThat(machine.env("CUDA_PATH", toolkits.at("other")).binary("doctor").out)
        .contains("Set CUDA_HOME to '" + toolkits.at("other") + "'");
  }

  @Test
  void mixedGpusShowBothOrders() throws Exception {
    machine("gpu 7.5", "gpu 9.0")
        .run(
            () -> {
              assertThat(only("MIXED_GPUS").severity()).isEqualTo(Finding.Severity.WARNING);
              assertThat(only("MIXED_GPUS").evidence())
                  .containsExactly(
                      "CUDA ordinal 0, PCI order 1 (0000:1b:00.0): Simulated GPU sm_90 (9.0)",
                      "CUDA ordinal 1, PCI order 0 (0000:1a:00.0): Simulated GPU sm_75 (7.5)");
            });
  }

  @ParameterizedTest
  @CsvSource({"0, 0.0", "100000, 100.0"})
  void oddCudaVersionOfTheDriverDoesNotCostTheFindings(int level, String shown) throws Exception {
    machine("level " + level, "gpu 7.5", "gpu 9.0")
        .run(
            () -> {
              Diagnosis diagnosis = Cuda.diagnose();
              assertThat(diagnosis.findings())
                  .extracting(Finding::code)
                  .contains(Finding.MIXED_GPUS)
                  .doesNotContain(Finding.INTERNAL_ERROR);
              assertThat(diagnosis.driverLevel().get()).hasToString(shown);
            });
  }

  @Test
  void searchNotes() throws Exception {
    machine("gpu 9.0")
        .env("CUDA_HOME", "/nowhere")
        .run(() -> assertThat(only("SEARCH_NOTES").evidence().toString()).contains("/nowhere"));
  }

  @Test
  void everyCodeHasAConstantAndAHeadingInTheManual() throws Exception {
    String source = Texts.read(Places.checkout("native/model/src/doctor/finding.rs"));
    String variants = source.split("enum Code \\{")[1].split("}")[0];
    List<String> manual = Files.readAllLines(Places.checkout("docs/findings.md"));
    for (String name : (variants + "NativeLibrary").trim().split(",\\s*")) {
      String code = name.replaceAll("\\B([A-Z])", "_$1").toUpperCase(Locale.ROOT);
      assertThat(Finding.class.getField(code).get(null)).isEqualTo(code);
      assertThat(manual.contains("## " + code)).as("a heading for " + code).isTrue();
    }
  }
}
