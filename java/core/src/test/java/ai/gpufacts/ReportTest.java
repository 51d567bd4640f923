package ai.gpufacts;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.DeadMount;
import ai.gpufacts.support.FileTree;
import ai.gpufacts.support.GpuFiles;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.NeedsExtra;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.Replay;
import ai.gpufacts.support.Texts;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** Saving a machine, and answering from the file. */
class ReportTest {
  private static final Path HEALTHY = Places.checkout("tests/reports/v1-modelled-healthy.json");
  private static final Path BROKEN = Places.checkout("tests/reports/v1-modelled-broken.json");

  private static Path file(String text) throws IOException {
    return Files.write(Places.newFolder().resolve("report.json"), text.getBytes(UTF_8));
  }

  @Test
  @NeedsExtra
  void eachCommandGivesFromTheFileWhatItGaveOnTheMachine() throws Exception {
    Machine machine =
        Loaders.withSoftware(Machine.simulated("gpu 7.5", "gpu 9.0").withPlainEnvironment());
    machine.env("CUDA_HOME", new FileTree().toolkit("cuda", "12.9.1").at("cuda"));
    // PoCL sizes its memory by what is free, unless it is told.
    machine.env("POCL_MEMORY_LIMIT", 1);
    Path saved = Replay.save(machine);
    for (String command : Arrays.asList("doctor", "devices", "toolkits")) {
      assertThat(Machine.host().binary(command, "--from", saved).succeeded().out)
          .isEqualTo(machine.binary(command).out);
      // A report does not hold the processes on a card.
      String live =
          machine.binary(command, "--json").out.replaceAll("(\"processes\": )\\{[^}]*}", "$1null");
      assertThat(Machine.host().binary(command, "--json", "--from", saved).out).isEqualTo(live);
    }
  }

  @Test
  void reportOfARealCardGivesTheLinesThatWerePrintedThere() throws Exception {
    Path h100 = Places.checkout("tests/reports/v1-h100.json");
    assertThat(Machine.host().binary("doctor", "--from", h100).succeeded().out)
        .startsWith("CUDA is usable: 1 x NVIDIA H100 80GB HBM3 (9.0).\nNo kernel was run.")
        .containsIgnoringWhitespaces(
            "Kernel module 580.178.04 /sys/module/nvidia/version",
            "libcuda.so.580.178.04, found through LD_LIBRARY_PATH",
            "libcudart.so.13.0.96, found through /etc/ld.so.cache",
            "cuda.h, found by CUDA_HOME; 1 more installed");
    assertThat(Machine.host().binary("devices", "--from", h100).succeeded().out)
        .containsIgnoringWhitespaces(
            "cuda:0 NVIDIA H100 80GB HBM3 9.0 Hopper 81079 MiB 580.178.04 CUDA 13.0, OpenCL 3.0",
            "cuda:0 3 MiB 81075 MiB 0% 44 C 73 W 345 MHz idle",
            "No Vulkan devices: no loader.");
  }

  @Test
  void javaGivesTheCommandsTextAndJson() throws Exception {
    Machine machine = Machine.simulated("fail cuInit 803", "gpu 9.0").withPlainEnvironment();
    Loaders.without(machine);
    assertThat(machine.run(() -> System.out.print(Cuda.report())).out)
        .isEqualTo(machine.binary("report").succeeded().out);
    assertThat(machine.run(() -> System.out.println(Cuda.diagnose().toJson())).out)
        .isEqualTo(machine.binary("doctor", "--json").out);
  }

  @Test
  void diagnosisWithoutTheNativeLibraryHasTheSameKeys() throws Exception {
    Machine machine = Machine.host().jvmOption("-Dgpufacts.library=/no\"such\\\nfile");
    Outcome own = machine.run(() -> System.out.println(Cuda.diagnose().toJson()));
    Outcome usual = Machine.host().binary("doctor", "--json", "--from", BROKEN);
    assertThat(own.json().keySet()).isEqualTo(usual.json().keySet());
    JsonObject finding = own.objects("findings").get(0);
    assertThat(finding.keySet()).isEqualTo(usual.objects("findings").get(0).keySet());
    assertThat(finding.get("summary").getAsString()).contains("/no\"such\\\nfile");
  }

  @Test
  void reportHoldsNoOtherVariableAndRedactionKeepsTheFinding() throws Exception {
    FileTree tree = new FileTree().toolkit("grace/moonshot/cuda", "12.9.1");
    Machine machine =
        Loaders.without(Machine.simulated("gpu 9.0", "gpu 9.0").withPlainEnvironment());
    machine.env("CUDA_HOME", tree.at("grace/moonshot/cuda"));
    machine.env("CUDA_SECRET", "hunter2").env("CUDA_VISIBLE_DEVICES", "GPU-51a70100,GPU-51a70900");
    assertThat(Texts.read(Replay.save(machine)))
        .contains("grace", "51a70100")
        .doesNotContain("hunter2");
    Path redacted = Replay.save(machine, "--redact");
    assertThat(Texts.read(redacted))
        .containsPattern("/name\\d+/cuda")
        .doesNotContain("grace", "moonshot", "51a7");
    assertThat(machine.run(() -> System.out.print(Cuda.redactedReport())).out)
        .isEqualTo(Texts.read(redacted));
    assertThat(
            JsonParser.parseString(Texts.read(redacted))
                .getAsJsonObject()
                .get("hostName")
                .isJsonNull())
        .isTrue();
    assertThat(Machine.host().binary("doctor", "--from", redacted).out)
        .contains("warning DEVICES_HIDDEN", "only 1 of the 2", "matches no GPU");
  }

  @Test
  void badFileGetsExitTwoWithItsNameAndTheCause() throws Exception {
    Path cut = file(Texts.read(HEALTHY).substring(0, 900));
    for (String command : Arrays.asList("doctor", "devices", "toolkits")) {
      assertThat(Machine.host().binary(command, "--from", cut).exited(2).err)
          .contains(cut.toString(), "cut off");
    }
    assertThat(Machine.host().binary("doctor", "--from", cut, "--root", "/").exited(2).err)
        .contains("cannot be used with");
    assertThat(Machine.host().binary("toolkits", "--from", BROKEN).exited(2).err)
        .contains("reading /mnt/shared did not return");
  }

  /** Runs a line of shell in a new folder, with the binary as $0 and the healthy report as $1. */
  private static Outcome shell(String line) throws Exception {
    return Machine.host()
        .command("sh", "-c", line, Places.built("gpufacts"), HEALTHY)
        .in(Places.newFolder())
        .run();
  }

  @Test
  void reportSentToAnOpenFileIsAddedToIt() throws Exception {
    String report = "\"$0\" report --root . -o ";
    for (String target : Arrays.asList("/dev/stdout", "-", "/dev/stderr")) {
      String line = "echo old > log; " + report + target + " >> log 2>&1";
      assertThat(shell(line + "; cat log").succeeded().out).startsWith("old\n{").endsWith("}\n");
    }
    String between = "{ echo first; " + report + "/dev/stdout; echo last; } > log; cat log";
    assertThat(shell(between).succeeded().out).startsWith("first\n{").endsWith("}\nlast\n");
  }

  @Test
  void reportIsReadFromStandardInputAndAsPowerShellSavesIt() throws Exception {
    String expected = Machine.host().binary("doctor", "--from", HEALTHY).succeeded().out;
    assertThat(shell("cat \"$1\" | \"$0\" doctor --from -").succeeded().out).isEqualTo(expected);
    assertThat(shell("\"$0\" doctor --from - < /dev/null").exited(2).err)
        .contains("standard input", "empty");
    String text = "\ufeff" + Texts.read(HEALTHY).replace("\n", "\r\n");
    Path saved = Files.write(Places.newFolder().resolve("r.json"), text.getBytes(UTF_16LE));
    assertThat(Machine.host().binary("doctor", "--from", saved).out).isEqualTo(expected);
  }

  @Test
  void textInAReportStaysTextAndNoPathInItIsOpened() throws Exception {
    Path odd =
        file(Texts.read(HEALTHY).replace("A10", "\\u001b[2J\\n").replace("alice", "dead-mount\\r"));
    Machine machine = DeadMount.on(Machine.host(), "dead-mount");
    for (String command : Arrays.asList("doctor", "devices", "toolkits")) {
      assertThat(machine.binary(command, "--from", odd).succeeded().out)
          .containsAnyOf("\\u{1b}[2J\\n", "dead-mount\\r")
          .doesNotContain("\033", "\r");
    }
  }

  @Test
  void checkJudgesForSavedMachinesAndIsNotGreenForOneWithNoGpu() throws Exception {
    Path code = Files.write(Places.newFolder().resolve("k.fatbin"), GpuFiles.cubin(86));
    assertThat(Machine.host().binary("check", code, "--from", HEALTHY).succeeded().out)
        .contains("runs");
    assertThat(
            Machine.host().binary("check", code, "--from", HEALTHY, "--from", BROKEN).exited(1).out)
        .contains(BROKEN.toString(), "803");
  }

  @Test
  void fullStandardErrorGivesExitTwo() throws Exception {
    Machine machine = Machine.simulated("fail cuInit 803", "gpu 9.0");
    for (String arguments : Arrays.asList("doctor --from /absent", "discover", "--no-such-flag")) {
      machine
          .command("sh", "-c", "\"$0\" " + arguments + " 2>/dev/full", Places.built("gpufacts"))
          .run()
          .exited(2);
    }
  }
}
