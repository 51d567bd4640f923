package ai.gpufacts.spark;

import java.util.List;
import java.util.Optional;

/**
 * An observer is told what the driver learns of its executors. {@link FleetRecord} calls it while
 * holding its own lock, so no method may wait.
 *
 * <p>There is no method for an executor that leaves. Spark announces that to its own listeners, so
 * an observer that needs to know listens to Spark, as {@link JournalWiring} arranges.
 *
 * <p>A {@code report} is null unless the observer wants reports, and where the executor's native
 * library did not load.
 */
interface FleetObserver {
  /** Whether the executors should send their saved reports. */
  default boolean wantsReports() {
    return false;
  }

  /** Returns where the executors' usage goes, unless it is not to be measured. */
  default Optional<UsageLedger> usage() {
    return Optional.empty();
  }

  /** An executor has started, or has news that replaces what it said before. */
  default void arrived(ExecutorFacts executor, List<Warning> warnings, RedactedReport report) {}

  /** An executor failed a check at its start, and is about to stop. */
  default void refused(
      ExecutorFacts executor, String reason, String remedy, RedactedReport report) {}

  /**
   * An executor that has arrived turns out to be meant for CPU work, and is no part of the fleet.
   * This happens when the application adds its first resource profile with GPUs.
   */
  default void leftOut(String executor) {}

  /** The driver has noticed something about an executor that the executor could not know. */
  default void warned(String executor, String warning) {}

  /** An executor has asked a workaround for the first time, or the workaround first applied. */
  default void decided(String workaround, String executor, boolean applies) {}
}
