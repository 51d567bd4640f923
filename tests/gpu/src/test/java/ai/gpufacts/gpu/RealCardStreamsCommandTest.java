package ai.gpufacts.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Command;
import ai.gpufacts.support.Compilers;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import com.google.gson.JsonObject;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Unmodified programs under {@code gpufacts streams}, with the real CUPTI. */
class RealCardStreamsCommandTest {
  private static final String CALLS = "tests/gpu/src/test/cuda/stream_calls.cu";

  @BeforeEach
  void needsACard() {
    Needs.realGpu();
  }

  private static Command fromBinary(Object... program) {
    return Machine.realCard()
        .command(Places.built("gpufacts"), "streams", "--json", "--fail", "--forbid-per-thread")
        .add(program);
  }

  private static Command fromJar(Object... program) {
    return Machine.realCard()
        .java("-jar", Places.jar(), "streams", "--json", "--fail", "--forbid-per-thread")
        .add(program);
  }

  private static Set<String> all(JsonObject report, String key) {
    return report.getAsJsonArray("violations").asList().stream()
        .map(violation -> violation.getAsJsonObject().get(key))
        .filter(value -> !value.isJsonNull())
        .map(value -> value.getAsString())
        .collect(Collectors.toSet());
  }

  /** Checks that each call that the program lists was caught, and returns the report. */
  private static JsonObject catchesEachCall(Command command, int calls, String... kinds)
      throws Exception {
    Outcome outcome = command.run().exited(1);
    JsonObject report = outcome.json();
    assertThat(report.get("exitStatus").getAsInt()).as(outcome.err).isZero();
    assertThat(report.getAsJsonArray("failures")).isEmpty();
    List<String> made =
        Arrays.stream(outcome.err.split("\n"))
            .filter(line -> line.startsWith("call-"))
            .collect(Collectors.toList());
    Set<String> threads = all(report, "thread");
    assertThat(made).hasSize(calls).allMatch(line -> threads.contains(line.split(" ")[0]));
    assertThat(all(report, "streamKind")).containsExactlyInAnyOrder(kinds);
    System.out.printf(
        "%d calls caught in %d driver functions%n", calls, all(report, "function").size());
    return report;
  }

  private static void checkProgram(Path program, int calls, String... kinds) throws Exception {
    JsonObject report = catchesEachCall(fromBinary(program, "default"), calls, kinds);
    assertThat(all(report, "function")).hasSizeGreaterThanOrEqualTo(25);
    assertThat(all(report, "kernel")).containsExactly("void demo::fill<int>(int*)");
    // With --fail, 0 also says that calls were seen.
    fromBinary(program, "explicit").run().succeeded();
  }

  @Test
  void programWithAStaticRuntime() throws Exception {
    Path program = Compilers.program(CALLS, "--cudart=static");
    checkProgram(program, 39, "legacy");
    catchesEachCall(fromJar(program, "default"), 39, "legacy");
  }

  @Test
  void programBuiltForThePerThreadStream() throws Exception {
    Path program = Compilers.program(CALLS, "--cudart=static", "--default-stream=per-thread");
    checkProgram(program, 39, "perThread", "legacy");
    // cuda_runtime_api.h gives these two no per-thread form.
    Outcome outcome = Machine.realCard().binary("streams", "--json", program).succeeded();
    Set<String> onLegacy = all(outcome.json(), "thread");
    assertThat(Arrays.stream(outcome.err.split("\n")).map(line -> line.split("[ (]")))
        .filteredOn(words -> onLegacy.contains(words[0]))
        .extracting(words -> words[1])
        .containsExactly("cudaMemcpyPeerAsync", "cudaMemcpyPeer");
  }

  @Test
  void programOnTheCuda12Runtime() throws Exception {
    Path program = Cuda12Program.get();
    assertThat(fromBinary(program, "explicit").run().err).startsWith("runtime 12090");
    checkProgram(program, 38, "legacy");
  }

  @Test
  void pytorch() throws Exception {
    Path python = PyTorch.python();
    Path script = Places.checkout("tests/gpu/src/test/cuda/stream_calls.py");
    JsonObject report = catchesEachCall(fromJar(python, script, "default"), 13, "legacy");
    assertThat(all(report, "kernel"))
        .anyMatch(kernel -> kernel.contains("at::native::FillFunctor<float>"))
        .noneMatch(kernel -> kernel.startsWith("_Z"));
    fromBinary(python, script, "explicit").run().succeeded();
  }

  @Test
  void anotherToolInsideOrAroundTheGuardIsNoCleanRun() throws Exception {
    Path sanitizer = Needs.program("compute-sanitizer");
    Path program = Compilers.program(CALLS);
    Path binary = Places.built("gpufacts");
    Outcome around = Machine.realCard().command(sanitizer, binary, "streams", program).run();
    assertThat(around.exited(2).err).contains("another");
    assertThat(around.out).doesNotContain("call-");
    Outcome inside = fromBinary(sanitizer, program, "default").run();
    System.out.println(around.err + inside.json().get("failures"));
    assertThat(inside.status).as(inside.out).isNotZero();
  }
}
