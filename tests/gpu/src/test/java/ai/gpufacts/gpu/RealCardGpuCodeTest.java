package ai.gpufacts.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.Verdict.Kind;
import ai.gpufacts.support.Compilers;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import com.google.gson.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Holds the verdicts of {@code check} against what the driver does. */
class RealCardGpuCodeTest {
  /** Uses cuBLAS, cuBLASLt, cuDNN and PyTorch's own kernels, then lists the loaded libraries. */
  private static final String TORCH_PROGRAM =
      String.join(
          "\n",
          "import torch",
          "x = torch.ones(1, 8, 64, 64, device='cuda', dtype=torch.half)",
          "assert (x @ x).relu().max().item() == 64",
          "assert torch.nn.functional.linear(x[0, 0], x[0, 0], x[0, 0, 0]).max().item() == 65",
          "assert torch.conv2d(x, x[:, :, :3, :3]).max().item() == 72",
          "files = {line.split(None, 5)[-1].strip() for line in open('/proc/self/maps')}",
          "print(*sorted(f for f in files if '.so' in f and '-packages/' in f), sep='\\n')");

  private static final List<String> JIT_VARIABLES =
      Arrays.asList(
          "CUDA_FORCE_PTX_JIT", "CUDA_FORCE_JIT", "CUDA_DISABLE_PTX_JIT", "CUDA_DISABLE_JIT");

  @BeforeEach
  void needsACard() {
    Needs.realGpu();
  }

  private static Machine firstCard() {
    return Machine.realCard().env("CUDA_VISIBLE_DEVICES", 0).env("CUDA_CACHE_DISABLE", 1);
  }

  /** The verdict on each file, by its path. */
  private static Map<String, Kind> check(Machine machine, List<?> files) throws Exception {
    Outcome outcome = machine.command(Places.built("gpufacts"), "check", "--json").add(files).run();
    assertThat(outcome.err).isEmpty();
    Map<String, Kind> verdicts = new LinkedHashMap<>();
    for (JsonObject library : outcome.objects("libraries")) {
      String verdict = library.get("verdict").getAsString().toUpperCase(Locale.ROOT);
      verdicts.put(library.get("path").getAsString(), Kind.valueOf(verdict));
    }
    return verdicts;
  }

  @Test
  void theVerdictIsWhatTheDriverDoes() throws Exception {
    List<Path> files = new ArrayList<>();
    for (Path folder :
        Arrays.asList(KernelBuilds.byInstalledToolkit(), KernelBuilds.byNewestToolkit())) {
      try (Stream<Path> builds = Files.list(folder)) {
        builds.sorted().forEach(files::add);
      }
    }
    Path launch = Compilers.program("tests/gpu/src/test/cuda/launch.cu", "-lcuda");
    String[] statuses = launch(firstCard(), launch, files);
    String[] withoutJit = launch(firstCard().env("CUDA_DISABLE_PTX_JIT", 1), launch, files);

    Map<String, Kind> observed = new LinkedHashMap<>();
    for (int index = 0; index < files.size(); index++) {
      Kind kind = observe(statuses[index], withoutJit[index]);
      observed.put(files.get(index).toString(), kind);
      System.out.printf(
          "%-8s %-8s without JIT %-8s %s%n",
          kind, statuses[index], withoutJit[index], files.get(index).getFileName());
    }
    assertThat(observed).hasSizeGreaterThan(40).containsValues(Kind.RUNS, Kind.JIT, Kind.FAILS);
    assertThat(check(firstCard(), files)).containsExactlyInAnyOrderEntriesOf(observed);

    List<String> disagreements = new ArrayList<>();
    for (String variable : JIT_VARIABLES) {
      Machine machine = firstCard().env(variable, 1);
      Map<String, Kind> verdicts = check(machine, files);
      String[] under = launch(machine, launch, files);
      for (int index = 0; index < files.size(); index++) {
        Kind kind = observe(under[index], under[index]);
        // When the driver passes over cubins, all that runs has been compiled, but for a bare
        // cubin.
        boolean isCompiled =
            kind == Kind.RUNS
                && variable.startsWith("CUDA_FORCE_")
                && !files.get(index).toString().endsWith(".cubin");
        Kind verdict = verdicts.get(files.get(index).toString());
        if (verdict != (isCompiled ? Kind.JIT : kind)) {
          disagreements.add(
              String.format(
                  "%s under %s: %s for the statuses %s",
                  files.get(index), variable, verdict, under[index]));
        }
      }
    }
    assertThat(disagreements).isEmpty();
  }

  private static String[] launch(Machine machine, Path launch, List<Path> files) throws Exception {
    return machine.command(launch).add(files).run().succeeded().out.split("\n");
  }

  private static Kind observe(String statuses, String withoutJit) {
    List<String> launches = Arrays.asList(statuses.split(" "));
    if (!launches.stream().allMatch("0"::equals)) {
      return launches.contains("0") ? Kind.PARTIAL : Kind.FAILS;
    }
    return withoutJit.equals(statuses) ? Kind.RUNS : Kind.JIT;
  }

  @Test
  void librariesThatPyTorchRunsOnAreNotCalledFailing() throws Exception {
    Outcome torch = firstCard().command(PyTorch.python(), "-c", TORCH_PROGRAM).run();
    List<String> files = Arrays.asList(torch.succeeded().out.split("\n"));
    Outcome report =
        firstCard().command(Places.built("gpufacts"), "check", "--json").add(files).run();
    assertThat(report.objects("libraries"))
        .filteredOn(library -> library.get("hole").getAsBoolean())
        .extracting(library -> library.get("path") + ": " + library.get("reason"))
        .isEmpty();
    Map<String, Kind> verdicts = check(firstCard(), files);
    verdicts.values().removeIf(Kind.UNKNOWN::equals);
    verdicts.forEach((path, kind) -> System.out.printf("%-8s %s%n", kind, path));
    assertThat(verdicts).doesNotContainValue(Kind.FAILS);
    assertThat(String.join(" ", verdicts.keySet()))
        .contains("libtorch_cuda.so", "libcublas.so", "libcublasLt.so");
  }
}
