package ai.gpufacts.bench;

import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Places;
import java.nio.file.Path;

/** Whole processes on a real card: the doctor beside a bare start of CUDA, and with its trial. */
final class DoctorCost {
  private static final int ROUNDS = 21;

  private DoctorCost() {}

  static void run(Report report) throws Exception {
    Machine machine = Machine.realCard().env("CUDA_VISIBLE_DEVICES", 0);
    Path binary = Places.built("gpufacts");
    double[] millis =
        Timing.inTurns(
            ROUNDS,
            Timing.ofCommand(machine.command(binary, "discover")),
            Timing.ofCommand(machine.command(binary, "doctor")),
            Timing.ofCommand(machine.command(binary, "doctor", "--try")));
    report.figure("gpufacts discover, which only starts CUDA", millis[0], "ms");
    report.figure("gpufacts doctor", millis[1], "ms");
    report.figure("doctor / discover", millis[1] / millis[0], "times");
    report.atMost("what --try adds for one card", millis[2] - millis[1], "ms", 1000);
  }
}
