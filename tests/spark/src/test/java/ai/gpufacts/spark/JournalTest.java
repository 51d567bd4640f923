package ai.gpufacts.spark;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.spark.internal.record.RecordedExecutor;
import ai.gpufacts.spark.internal.record.RecordedFleet;
import org.junit.jupiter.api.Test;

class JournalTest {
  @Test
  void aGpuExecutorThatLeavesWithoutAReportIsAWarningAndACpuOneIsNot() {
    RecordedFleet fleet = new RecordedFleet();
    Journal journal = new Journal(event -> fleet.read(event.body()), () -> 0);
    journal.expect("1");
    journal.left("1", "Command exited with code 137");
    journal.left("2", "idle");

    assertThat(fleet.executors()).hasSize(1);
    RecordedExecutor lost = fleet.executors().get(0);
    assertThat(lost.hasLeft()).isTrue();
    assertThat(lost.notes().get(0).summary()).contains("before it had reported", "code 137");
  }
}
