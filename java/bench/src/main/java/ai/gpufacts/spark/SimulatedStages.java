package ai.gpufacts.spark;

import ai.gpufacts.spark.internal.record.Use;
import ai.gpufacts.spark.internal.record.Use.Figure;
import java.util.concurrent.TimeUnit;

/** Gives the running driver the usage of stages, each of which has held every executor's GPU. */
final class SimulatedStages {
  private static final long STAGE_MILLIS = 5000;

  private SimulatedStages() {}

  /** Returns the driver's ledger, which still holds the last stages. */
  static UsageLedger run(int executors, int stages) {
    UsageLedger ledger = DriverSide.record().usage().get();
    for (int stage = 0; stage < stages; stage++) {
      ledger.stageSubmitted(stage, "mapPartitions at Training.scala:" + stage);
      Holdings holdings = new Holdings();
      holdings.start(stage, 0);
      holdings.noteMemory(0, 40L << 30);
      Holdings.Held[] held = holdings.cut(TimeUnit.MILLISECONDS.toNanos(STAGE_MILLIS));
      long end = (stage - stages) * STAGE_MILLIS;
      for (int index = 0; index < executors; index++) {
        Bucket bucket = new Bucket("GPU-" + index, end, use(stage, index), held, null);
        ledger.add(Integer.toString(index), 0, bucket);
      }
      ledger.stageCompleted(stage);
      ledger.write();
    }
    return ledger;
  }

  private static Use use(int stage, int executor) {
    return new Use()
        .add(Figure.HELD, STAGE_MILLIS)
        .add(Figure.SAMPLED, STAGE_MILLIS)
        .add(Figure.BUSY, stage % 200 * 20 + executor % 1000)
        .add(Figure.ENERGY, 300 * STAGE_MILLIS)
        .add(Figure.ENERGY_COUNTED, STAGE_MILLIS);
  }
}
