package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Compilers;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.RawCuda;
import ai.gpufacts.support.StandInCupti;
import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StreamsCommandTest {
  private static Path guest;
  private static Path binary;

  private Path temporary;
  private Machine machine;
  private boolean fromJar;

  @BeforeAll
  static void build() throws Exception {
    guest = Compilers.program("java/core/src/test/c/stream_guest.c", "-ldl");
    // The binary is copied so that it is alone in its folder, as it is once installed.
    binary = Files.copy(Places.built("gpufacts"), Places.newFolder().resolve("gpufacts"));
  }

  @BeforeEach
  void simulate() throws Exception {
    temporary = Files.createDirectory(Places.newFolder().resolve("with space"));
    machine = new StandInCupti().machine().env("TMPDIR", temporary);
  }

  @AfterEach
  void nothingIsLeftOnDisk() {
    assertThat(temporary).isEmptyDirectory();
  }

  private Outcome streams(Object... words) throws Exception {
    return (fromJar
            ? machine.java("-Djava.io.tmpdir=" + temporary, "-jar", Places.jar(), "streams")
            : machine.command(binary, "streams"))
        .add(Arrays.asList(words))
        .run();
  }

  @ParameterizedTest(name = "from the jar: {0}")
  @ValueSource(booleans = {true, false})
  void reportFollowsTheProgramsOwnOutput(boolean jar) throws Exception {
    fromJar = jar;
    Outcome outcome =
        streams("--", guest, "init", "legacy", "explicit", "legacy", "copy", "say", "$HOME --json");
    assertThat(outcome.succeeded().out.split("\n"))
        .containsExactly(
            "$HOME --json",
            "Stream guard: 3 calls on a forbidden stream",
            "",
            "cuLaunchKernel on the legacy default stream, 2 times, thread \"program\"",
            "    kernel void demo::fill<int>(int*)",
            "",
            "cuMemcpyDtoH_v2 on the legacy default stream, 1 time, thread \"program\"");
    assertThat(outcome.err).isEmpty();
  }

  @ParameterizedTest(name = "from the jar: {0}")
  @ValueSource(booleans = {true, false})
  void requestToEndReachesTheProgramAndTheReportIsStillPrinted(boolean jar) throws Exception {
    fromJar = jar;
    Outcome ended = streams("--", guest, "init", "legacy", "signal-parent", 15, "sleep", 60_000);
    assertThat(ended.exited(128 + 15).out).contains("demo::fill");
    Outcome interrupted =
        streams("--", guest, "init", "legacy", "signal-parent", 2, "sleep", 20_000);
    assertThat(interrupted.exited(128 + 2).out).contains("demo::fill");
  }

  @Test
  void installedLibraryIsInjectedAndLeftWhereItIs() throws Exception {
    fromJar = true;
    Path library = Places.newFolder().resolve("installed.so");
    Files.copy(Places.built("libgpufacts_jni.so"), library);
    machine.jvmOption("-Dgpufacts.library=" + library).jvmOption("-Dgpufacts.tmpdir=/no/such");
    assertThat(streams("--", guest, "init", "legacy").succeeded().out).contains("demo::fill");
    assertThat(library).exists();
  }

  @Test
  void statusIsTheProgramsUnlessFailFindsViolations() throws Exception {
    streams("--", guest, "init", "legacy", "exit", 7).exited(7);
    streams("--fail", "--", guest, "init", "explicit", "exit", 7).exited(7);
    streams("--fail", "--", guest, "init", "legacy", "exit", 7).exited(1);
    assertThat(streams("--fail", "--", guest, "init", "explicit", "per-thread").succeeded().out)
        .isEqualTo("Stream guard: no violations\n");
    streams("--fail", "--forbid-per-thread", "--", guest, "init", "per-thread").exited(1);
    streams("--fail", "--allow=fill", "--allow=cuMemcpy*", "--", guest, "init", "legacy", "copy")
        .succeeded();
  }

  @Test
  void jsonSurvivesAKillAndHasStandardOutputToItself() throws Exception {
    String name = "a\"b\\\n\u001b[31m";
    Outcome outcome =
        streams(
            "--json", "--", guest, "say", "hello", "init", "kernel", name, "many", 1200, "kill");
    assertThat(outcome.exited(128 + 9).err).isEqualTo("hello\n");
    JsonObject report = outcome.json();
    assertThat(report.keySet())
        .contains("schema", "exitStatus", "processes", "sawCalls", "gaps", "failures");
    assertThat(report.get("dropped").getAsInt()).isEqualTo(201);
    JsonArray violations = report.getAsJsonArray("violations");
    assertThat(violations).hasSize(1000);
    assertThat(violations.get(0).getAsJsonObject().get("kernel").getAsString()).isEqualTo(name);
    assertThat(streams("--", guest, "init", "kernel", name).out).contains("\\n\\u{1b}[31m");
  }

  @Test
  void everyProcessOfTheProgramIsWatchedWhereverItMoves() throws Exception {
    String script = "cd / && \"$0\" init legacy & \"$0\" init copy; wait";
    assertThat(streams("--", "sh", "-c", script, guest).succeeded().out)
        .contains("2 calls", "cuLaunchKernel", "cuMemcpyDtoH_v2", " of process ");
  }

  /** A Java program with no use of gpufacts. */
  static final class Guest {
    private Guest() {}

    public static void main(String[] arguments) {
      RawCuda.require("cuInit", 0);
      System.out.println(new Throwable().getStackTrace()[0].getLineNumber() + 1);
      StandInCupti.launch(StandInCupti.FILL, 0);
    }
  }

  @ParameterizedTest(name = "from the jar: {0}")
  @ValueSource(booleans = {true, false})
  void javaProgramGetsItsLine(boolean jar) throws Exception {
    fromJar = jar;
    String out =
        streams("--", Places.java(), "-cp", Places.classPath(), Guest.class.getName())
            .succeeded()
            .out;
    String line = out.substring(0, out.indexOf('\n'));
    assertThat(out)
        .contains("thread \"main\"")
        .endsWith("at " + Guest.class.getName() + ".main(StreamsCommandTest.java:" + line + ")\n");
  }

  @Test
  void runThatWasNotSeenIsNeverCalledClean() throws Exception {
    assertThat(streams("--", "true").succeeded().out).contains("nothing was checked");
    streams("--fail", "--", "true").exited(2);
    String[] scrubbed = {
      "--fail", "--", "env", "-uCUDA_INJECTION64_PATH", "" + guest, "init", "copy"
    };
    assertThat(streams((Object[]) scrubbed).exited(2).out).contains("nothing was checked");
    assertThat(streams("--", guest, "profile", "init", "legacy").exited(2).out)
        .contains("no verdict", "another has it");
    assertThat(streams("--", guest, "init", "explicit", "finalize", "legacy").exited(2).out)
        .contains("no verdict", "cuptiFinalize");
    assertThat(streams("--", guest, "init", "explicit", "fill-disk", "legacy").exited(2).out)
        .contains("no verdict", "could not all be written");
  }

  @Test
  void processThatSkipsTheLastCheckIsDeclaredAsAGap() throws Exception {
    assertThat(streams("--", guest, "init", "explicit", "finalize", "legacy", "exit", 0).out)
        .contains("cannot vouch")
        .containsPattern("Gap: process \\d+ ended abruptly or is still running");
  }

  @Test
  void accentsReachTheProgramFromAJvmInTheCLocale() throws Exception {
    // The shell spells the accent, since this JVM may be in that locale too.
    String script = "exec \"$@\" \"$(printf 'caf\\303\\251')\"";
    Outcome outcome =
        machine
            .env("LC_ALL", "C")
            .command("sh", "-c", script, "sh", Places.java(), "-jar", Places.jar())
            .add("streams", "--", guest, "say")
            .run();
    assertThat(outcome.succeeded().out).startsWith("caf\u00e9\n");
  }

  @Test
  void badUsageIsRefusedBeforeAnythingRuns() throws Exception {
    assertThat(streams().exited(2).err).contains("<COMMAND>");
    assertThat(streams("--", "no such program").exited(2).err).contains("\"no such program\"");
    assertThat(streams("--allow", "f(int)", "--", "true").exited(2).err).contains("f(int)");
    assertThat(streams("--", binary, "streams", "--", "true").exited(2).err)
        .contains("another tool", "CUDA_INJECTION64_PATH");
    machine.env("TMPDIR", temporary.resolve("absent"));
    assertThat(streams("--", "true").exited(2).err).contains("temporary folder", "absent");
  }
}
