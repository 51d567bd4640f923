package ai.gpufacts.spark.internal;

import ai.gpufacts.Cuda;
import ai.gpufacts.Diagnosis;
import ai.gpufacts.Finding;
import java.time.Duration;

/** Fails a task's questions quickly on an executor whose NVIDIA driver hung at the start. */
public final class HungDriver {
  private static final Duration TASK_DEADLINE = Duration.ofSeconds(4);
  private static final Duration DIAGNOSIS_DEADLINE = Duration.ofSeconds(1);

  private static volatile boolean hangs;

  private HungDriver() {}

  /** Records whether the executor's latest survey timed out. */
  public static void noteSurvey(Diagnosis diagnosis) {
    hangs = diagnosis.has(Finding.TIMED_OUT);
  }

  /** Throws while the driver hangs. It asks anew, as the driver may only have been slow. */
  static void requireAnswer(String address) {
    if (hangs && !Cuda.isAvailable(TASK_DEADLINE)) {
      Diagnosis diagnosis = Cuda.diagnose(DIAGNOSIS_DEADLINE);
      if (diagnosis.has(Finding.TIMED_OUT)) {
        throw new IllegalStateException(
            "The GPU at this task's address \"" + address + "\" does not answer. " + diagnosis);
      }
    }
  }
}
