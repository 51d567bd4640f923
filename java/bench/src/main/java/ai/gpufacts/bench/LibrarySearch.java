package ai.gpufacts.bench;

import ai.gpufacts.CudaLibraries;
import ai.gpufacts.support.Command;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.Wheels;
import java.io.File;
import java.nio.file.Path;

/** Finding the runtime in a wheel, beside cuda-pathfinder, as whole processes less their start. */
final class LibrarySearch {
  private static final int ROUNDS = 21;

  private LibrarySearch() {}

  static void run(Report report) throws Exception {
    Path environment = virtualEnvironment();
    Machine machine = Machine.simulated("gpu 9.0").env("VIRTUAL_ENV", environment);
    Path python = environment.resolve("bin/python");
    String jars =
        Places.jarOf(Probe.class) + File.pathSeparator + Places.jarOf(CudaLibraries.class);
    double[] millis =
        Timing.inTurns(
            ROUNDS,
            Timing.ofCommand(machine.java("-cp", jars, Probe.class.getName(), "libcudart.so.13")),
            Timing.ofCommand(machine.java("-cp", jars, Probe.class.getName())),
            Timing.ofCommand(machine.command(python, "-c", ToolkitSearch.FIND_CUDART)),
            Timing.ofCommand(machine.command(python, "-c", "pass")));
    double ours = millis[0] - millis[1];
    double theirs = millis[2] - millis[3];
    report.figure("CudaLibraries.named, less the JVM's start", ours, "ms");
    report.figure("cuda-pathfinder, less Python's start", theirs, "ms");
    report.atMost("gpufacts / cuda-pathfinder", ours / theirs, "times", 0.2);
  }

  /** Installs both wheels in a new environment, since cuda-pathfinder ignores PYTHONPATH. */
  private static Path virtualEnvironment() throws Exception {
    Path wheels = Wheels.fetch(ToolkitSearch.PATHFINDER, Wheels.NEWEST_RUNTIME);
    Path folder = Places.newFolder();
    new Command(Needs.program("python3"), "-m", "venv", "--without-pip", folder).run().succeeded();
    String copy = "cp -R \"$0\"/* \"$1\"/lib/python*/site-packages";
    new Command("sh", "-c", copy, wheels, folder).run().succeeded();
    return folder;
  }

  /** Finds the named libraries, or does nothing if none is named. */
  public static final class Probe {
    private Probe() {}

    public static void main(String[] names) {
      if (names.length > 0 && CudaLibraries.named(names).paths().isEmpty()) {
        throw new IllegalStateException("the search found nothing");
      }
    }
  }
}
