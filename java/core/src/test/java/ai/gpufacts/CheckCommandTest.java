package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Command;
import ai.gpufacts.support.GpuFiles;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.StandIn;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class CheckCommandTest {
  private static Path folder;

  @BeforeAll
  static void writeFiles() throws IOException {
    folder = Places.newFolder();
    Files.write(folder.resolve("cubin"), GpuFiles.cubin(80));
    Files.write(folder.resolve("ptx"), GpuFiles.ptx(80, 9, 1));
    Files.write(
        folder.resolve("both"),
        GpuFiles.join(Arrays.asList(GpuFiles.cubin(80), GpuFiles.cubin(90))));
    byte[] usual = GpuFiles.join(Collections.nCopies(37, GpuFiles.cubin(80)));
    Files.write(folder.resolve("hole"), GpuFiles.join(Arrays.asList(usual, GpuFiles.cubin(90))));
    Files.write(folder.resolve("empty.jar"), GpuFiles.jar(Collections.emptyMap()));
    Files.write(folder.resolve("cut"), Arrays.copyOf(GpuFiles.cubin(80), 30));
  }

  private static Outcome check(Machine machine, String arguments) throws Exception {
    Command command = machine.command(Places.built("gpufacts"), "check").in(folder);
    return command.add(Arrays.asList(arguments.split(" "))).run();
  }

  private static Outcome check(String arguments) throws Exception {
    return check(Machine.host(), arguments);
  }

  @Test
  void theStatusFollowsTheVerdict() throws Exception {
    String[][] cases = {
      {"cubin --for 8.6", "runs", "0", "0"},
      {"ptx --for sm_90", "jit", "0", "1"},
      {"both --for 90", "partial", "0", "1"},
      {"hole --for 90", "partial", "1", "1"},
      {"hole --for A100 --fail-on jit", "partial", "0", "1"},
      {"hole --for A100 --fail-on partial", "partial", "1", "1"},
      {"ptx --for H100 --fail-on jit", "jit", "1", "1"},
      {"ptx --for rtx4090 --driver 535.104.05", "fails", "1", "1"},
      {"cubin ptx --for 80 --ignore p*", "runs", "0", "0"},
      {"cubin --for 90", "fails", "1", "1"},
      {"ptx --for 90 --cuda 13.0", "fails", "1", "1"},
      {"cubin empty.jar --for 80", "runs", "0", "0"},
      {"empty.jar --for 80", "unknown", "1", "1"},
    };
    for (String[] row : cases) {
      JsonObject report = check(row[0] + " --json").exited(Integer.parseInt(row[2])).json();
      assertThat(report.get("verdict").getAsString()).as(row[0]).isEqualTo(row[1]);
      check(row[0] + " --strict").exited(Integer.parseInt(row[3]));
    }
  }

  @Test
  void theStatusSurvivesAReaderThatLeaves() throws Exception {
    Path many = Places.newFolder();
    for (int copy = 0; copy < 2000; copy++) {
      Files.copy(folder.resolve("cubin"), many.resolve("cubin" + copy));
    }
    // The report is larger than a pipe holds, so a write is sure to fail.
    new Command("bash", "-c", "set -o pipefail; \"$@\" | head -1", "bash")
        .add(Places.built("gpufacts"), "check", "--for", "90", many)
        .run()
        .exited(1);
  }

  @Test
  void severalGpusGiveATable() throws Exception {
    Outcome outcome = check("cubin ptx both --for sm_80 --for sm_90 --cuda 13.1").exited(1);
    assertThat(outcome.out)
        .startsWith("cubin\n  cubins  sm_80\n  on 8.0  runs: It has a cubin for 8.0.\n")
        .contains("  PTX     compute_80 (ISA 9.1)\n", "-gencode arch=compute_90,code=sm_90")
        .endsWith(
            "LIBRARY  8.0      9.0\n"
                + "cubin    runs     fails\n"
                + "ptx      jit      jit\n"
                + "both     partial  partial\n\n"
                + "Verdict for 8.0, 9.0 with a driver for CUDA 13.1: fails\n"
                + "The check fails. Loading was not judged: name the system's files with"
                + " --root.\n");
    assertThat(outcome.err).isEmpty();
  }

  @Test
  void jsonIsTheSameFromTheJarAndTheBinary() throws Exception {
    Object[] arguments = {"check", folder.resolve("both"), "--for", "9.0", "--json"};
    JsonObject report = Machine.host().jar(arguments).succeeded().json();
    assertThat(report).isEqualTo(Machine.host().binary(arguments).json());
    JsonObject library = report.getAsJsonArray("libraries").get(0).getAsJsonObject();
    assertThat(library.keySet())
        .containsExactly(
            "path", "targets", "verdict", "reason", "remedy", "containers", "hole", "gpus");
    assertThat(library.get("containers"))
        .isEqualTo(JsonParser.parseString("{cubin: 1, jit: 0, unusable: 1}"));
    assertThat(library.getAsJsonArray("targets").get(1))
        .isEqualTo(
            JsonParser.parseString(
                "{name: sm_90, kind: cubin, computeCapability: '9.0', suffix: '',"
                    + " ptxVersion: null, containers: 1, images: 1}"));
  }

  @Test
  void withoutForItJudgesEachKindOfGpuHereUnderThisDriver() throws Exception {
    Machine mixed = Machine.simulated("gpu 8.6", "gpu 9.0", "gpu 9.0");
    assertThat(check(mixed, "cubin --json").exited(1).json().getAsJsonArray("gpus"))
        .extracting(Object::toString)
        .containsExactlyInAnyOrder(
            "{\"computeCapability\":\"8.6\",\"cudaVersion\":\"13.0\",\"verdict\":\"runs\"}",
            "{\"computeCapability\":\"9.0\",\"cudaVersion\":\"13.0\",\"verdict\":\"fails\"}");
    assertThat(check(mixed, "ptx").exited(1).out).contains("Install driver 590.44.01");
    check(mixed, "ptx --cuda 13.1").succeeded();
  }

  @Test
  void aNamedGpuOwesNothingToThisMachinesDriver() throws Exception {
    StandIn driver = new StandIn("gpu 9.0");
    assertThat(check(driver.machine(), "ptx --for 9.0").succeeded().out)
        .contains("given a driver for CUDA 13.1 or newer");
    assertThat(driver.calls()).isEmpty();
  }

  @Test
  void eachSavedMachineIsJudgedUnderItsOwnDriverAndVariables() throws Exception {
    Machine plain = Machine.simulated("gpu 8.0");
    plain.binary("report", "-o", folder.resolve("a.json")).succeeded();
    plain.env("CUDA_FORCE_PTX_JIT", 1).binary("report", "-o", folder.resolve("b.json")).succeeded();
    check(plain, "cubin").exited(1);
    check(plain, "cubin --for 8.0").succeeded();
    assertThat(check(plain, "cubin --from a.json --from b.json").exited(1).out)
        .contains("On 8.0 in a.json: runs", "On 8.0 (CUDA_FORCE_PTX_JIT) in b.json: fails");
  }

  @Test
  void withNoGpuItStillListsTheTargets() throws Exception {
    assertThat(check(Machine.withoutDriver(), "both").exited(1).out)
        .contains("sm_80, sm_90", "unknown: There is no GPU", "--for sm_90");
  }

  @Test
  void badInputExitsWithTwoAndGivesNoVerdict() throws Exception {
    Outcome cut = check("cubin cut --for 80").exited(2);
    assertThat(cut.err).startsWith("gpufacts: cut: cut off").contains("--ignore").hasLineCount(2);
    assertThat(cut.out).isEmpty();
    assertThat(check("absent --for 80").exited(2).err).contains("absent");
    assertThat(check("cubin --for ampere").exited(2).err).contains("ampere", "sm_90a");
    assertThat(check("cubin --for 3.7 --cuda 12.4").exited(1).out).contains("470");
    assertThat(check("cubin --cuda 550.54").exited(2).err).contains("550.54", "12.4");
  }

  @Test
  void aPipeIsRefusedAndNotWaitedFor() throws Exception {
    Path pipe = Places.newFolder().resolve("pipe");
    new Command(Needs.program("mkfifo"), pipe).run().succeeded();
    assertThat(Machine.host().binary("check", pipe).exited(2).err).contains("regular file");
    Machine.host().binary("check", pipe.getParent(), "--for", "90").exited(1);
  }

  @Test
  void anEntrysNameStaysText() throws Exception {
    String name = "\u001b[2J\"\n.fatbin";
    byte[] jar = GpuFiles.jar(Collections.singletonMap(name, GpuFiles.cubin(90)));
    Files.write(folder.resolve("odd.jar"), jar);
    assertThat(check("odd.jar --for 90,80").out).contains("odd.jar!/\\u{1b}[2J\"\\n.fatbin");
    assertThat(
            check("odd.jar --for 90 --json").objects("libraries").get(0).get("path").getAsString())
        .isEqualTo("odd.jar!/" + name);
    assertThat(check("odd.jar --for 90 --ignore *").exited(1).out).contains("left out every file");
  }
}
