package ai.gpufacts.spark;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.Cuda;
import ai.gpufacts.internal.GpuFault;
import ai.gpufacts.internal.Survey;
import ai.gpufacts.spark.internal.record.Note;
import ai.gpufacts.spark.internal.record.RecordedExecutor;
import ai.gpufacts.spark.internal.record.RecordedFleet;
import ai.gpufacts.support.Machine;
import java.util.Arrays;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Test;

class JournalTest {
  private static Journal journalOf(RecordedFleet fleet) {
    return new Journal(
        event -> fleet.read(event.body()), () -> 0, Redaction.of(new SparkConf(false)));
  }

  @Test
  void aGpuExecutorThatLeavesWithoutAReportIsAWarningAndACpuOneIsNot() {
    RecordedFleet fleet = new RecordedFleet();
    Journal journal = journalOf(fleet);
    journal.expect("1");
    journal.left("1", "Command exited with code 137");
    journal.left("2", "idle");

    assertThat(fleet.executors()).hasSize(1);
    RecordedExecutor lost = fleet.executors().get(0);
    assertThat(lost.hasLeft()).isTrue();
    assertThat(lost.notes().get(0).summary()).contains("before it had reported", "code 137");
  }

  @Test
  void aFaultIsLeftOutOfTheWarningsByItsKindAndNotByItsWords() throws Exception {
    Machine.simulated("gpu 9.0", "figure rows-failed 1", "gpu 9.0")
        .run(
            () -> {
              Survey survey = Survey.of(new String[0]);
              GpuFault fault = survey.faults.get(0);
              String lookalike = fault.text + " So says another check.";
              RecordedFleet fleet = new RecordedFleet();
              journalOf(fleet)
                  .arrived(
                      new ExecutorFacts(
                          "1", "host", true, Cuda.getDevices(), survey.diagnosis, true),
                      Arrays.asList(new Warning(fault), new Warning(lookalike)),
                      null);

              assertThat(fleet.executors().get(0).notes())
                  .filteredOn(note -> note.code.isEmpty())
                  .extracting(Note::summary)
                  .containsExactly(lookalike);
              assertThat(fleet.executors().get(0).notes())
                  .filteredOn(note -> note.code.equals(fault.code))
                  .extracting(note -> note.level)
                  .containsExactly(Note.Level.ERROR);
            });
  }
}
