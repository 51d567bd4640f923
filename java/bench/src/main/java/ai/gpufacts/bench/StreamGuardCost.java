package ai.gpufacts.bench;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.Cuda;
import ai.gpufacts.StreamGuard;
import ai.gpufacts.StreamViolation;
import ai.gpufacts.Toolkit;
import ai.gpufacts.support.Compilers;
import ai.gpufacts.support.Footprint;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.StandInCupti;
import com.google.gson.Gson;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A launch under the stream guard, against one under an empty CUPTI callback. */
final class StreamGuardCost {
  private static final int ROUNDS = 101;

  /** Few enough to fit the driver's queue, so that the host never waits for the GPU. */
  private static final int BATCH = 500;

  private static final int WARM_VIOLATIONS = 50_000;
  private static final int VIOLATIONS = 1_000_000;

  private StreamGuardCost() {}

  /** What the child JVM measures. */
  private static final class Samples {
    final List<Double> bare = new ArrayList<>();
    final List<Double> empty = new ArrayList<>();
    final List<Double> closed = new ArrayList<>();
    final List<Double> clean = new ArrayList<>();
    final List<Double> violating = new ArrayList<>();
    final List<Double> startAndClose = new ArrayList<>();
    long grownBytes;
  }

  private static native void prepare();

  private static native double launch(int count, boolean clean);

  private static native void listen(boolean on);

  static void run(Report report) throws Exception {
    boolean real = Needs.hasRealGpu();
    Machine machine = real ? Machine.realCard() : new StandInCupti().machine();
    Path library = Compilers.jniLibrary("java/bench/src/main/native/launches.c");
    String printed =
        machine
            .java("-Xint", "-cp", Places.classPath(), StreamGuardCost.class.getName(), library)
            .run()
            .succeeded()
            .out;
    Samples samples = new Gson().fromJson(printed, Samples.class);

    report.note(
        real ? "on the real driver:" : "on the stand-in, so without the driver's own cost:");
    double empty = Timing.median(samples.empty);
    double clean = Timing.median(samples.clean);
    report.figure("a launch with no subscriber", Timing.median(samples.bare), "ns");
    report.figure("a launch under an empty callback", empty, "ns");
    report.figure("a launch after the last guard has closed", Timing.median(samples.closed), "ns");
    report.figure("a clean launch under the guard", clean, "ns");
    report.figure("a repeated violation, from Java", Timing.median(samples.violating), "ns");
    report.figure("starting and closing a guard", Timing.median(samples.startAndClose) / 1e6, "ms");
    report.atMost(
        "resident memory that a million violations add", samples.grownBytes / 1e6, "MB", 1);
    Needs.realGpu();
    report.atMost("clean launch / empty callback", clean / empty, "times", 1.1);
  }

  /** The child JVM. The loops are native, and it only interprets, so that no JIT takes memory. */
  public static void main(String[] arguments) throws IOException {
    System.load(arguments[0]);
    prepare();
    Samples samples = new Samples();
    // The first guard keeps CUPTI, so the rounds without one come first.
    System.load(cupti().toString());
    for (int round = 0; round < ROUNDS; round++) {
      samples.bare.add(warmLaunch(true));
      listen(true);
      samples.empty.add(warmLaunch(true));
      listen(false);
    }
    for (int round = 0; round < ROUNDS; round++) {
      long start = System.nanoTime();
      StreamGuard.start().close();
      samples.startAndClose.add((double) (System.nanoTime() - start));
      samples.closed.add(warmLaunch(true));
      try (StreamGuard guard = StreamGuard.start()) {
        samples.clean.add(warmLaunch(true));
        assertThat(guard.report()).startsWith("Stream guard: no violations");
        samples.violating.add(warmLaunch(false));
      }
    }
    try (StreamGuard guard = StreamGuard.start()) {
      for (int count : new int[] {WARM_VIOLATIONS, VIOLATIONS}) {
        long before = Footprint.residentKilobytes();
        launch(count, false);
        samples.grownBytes = 1024 * (Footprint.residentKilobytes() - before);
      }
      assertThat(guard.violations())
          .extracting(StreamViolation::count)
          .containsExactly((long) WARM_VIOLATIONS + VIOLATIONS);
    }
    System.out.println(new Gson().toJson(samples));
  }

  private static Path cupti() {
    for (Toolkit toolkit : Cuda.getToolkits()) {
      if (toolkit.cupti().isPresent()) {
        return toolkit.cupti().get();
      }
    }
    throw new IllegalStateException("no toolkit has CUPTI");
  }

  private static double warmLaunch(boolean clean) {
    launch(BATCH / 10, clean);
    return launch(BATCH, clean);
  }
}
