package ai.gpufacts.bench;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.FileTree;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.Wheels;
import java.io.IOException;
import java.nio.file.Path;

/** Whole processes: {@code gpufacts toolkits} beside cuda-pathfinder, and as toolkits multiply. */
final class ToolkitSearch {
  private static final int ROUNDS = 21;
  static final String PATHFINDER = "cuda-pathfinder==1.10.2";
  static final String FIND_CUDART =
      "from cuda.pathfinder import load_nvidia_dynamic_lib as load; print(load('cudart').abs_path)";

  private ToolkitSearch() {}

  static void run(Report report) throws Exception {
    Machine machine = Machine.host();
    Path python = Needs.program("python3");
    if (machine.command(python, "-c", FIND_CUDART).run().status != 0) {
      Path site = Wheels.fetch(PATHFINDER, Wheels.NEWEST_RUNTIME);
      machine.env("PYTHONPATH", site).env("CUDA_HOME", site.resolve("nvidia/cu13"));
      machine.searchFirst(site.resolve("nvidia/cu13/lib"));
    }
    Path binary = Places.built("gpufacts");
    assertThat(machine.command(binary, "toolkits").run().out).contains("cudart");
    double[] millis =
        Timing.inTurns(
            ROUNDS,
            Timing.ofCommand(machine.command(binary, "toolkits")),
            Timing.ofCommand(machine.command(python, "-c", FIND_CUDART)),
            Timing.ofCommand(machine.command(binary, "toolkits", "--root", image(5))),
            Timing.ofCommand(machine.command(binary, "toolkits", "--root", image(50))));
    report.figure("gpufacts toolkits", millis[0], "ms");
    report.figure("Python finding cudart with cuda-pathfinder", millis[1], "ms");
    report.atMost("gpufacts / Python", millis[0] / millis[1], "times", 0.2);
    report.figure("5 toolkits", millis[2], "ms");
    report.figure("50 toolkits", millis[3], "ms");
    report.atMost("50 / 5", millis[3] / millis[2], "times", 10);
  }

  private static Path image(int toolkits) throws IOException {
    FileTree image = new FileTree();
    for (int minor = 0; minor < toolkits; minor++) {
      image.toolkit("usr/local/cuda-12." + minor, "12." + minor + ".1");
    }
    return image.root;
  }
}
