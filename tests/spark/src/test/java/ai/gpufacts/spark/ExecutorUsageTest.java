package ai.gpufacts.spark;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.Cuda;
import ai.gpufacts.CudaDevice;
import ai.gpufacts.UsageMeter;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.Scenario;
import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** An executor's measuring thread on the stand-in driver, with no Spark around it. */
class ExecutorUsageTest {
  /** Runs two stages of one task each, and returns the use that the driver records for each. */
  private static List<JsonNode> twoStages(Scenario between) throws Exception {
    List<JsonNode> uses = new ArrayList<>();
    UsageLedger ledger =
        new UsageLedger(
            (kind, keys) -> uses.addAll(keys.findValues("use")),
            text -> text,
            System::currentTimeMillis);
    List<CudaDevice> gpus = Cuda.getDevices();
    ExecutorUsage usage =
        new ExecutorUsage("0", gpus, message -> ((Message.Used) message).enterIn(ledger));
    ledger.expect("0");
    usage.start();
    for (int stage = 0; stage < 2; stage++) {
      ExecutorUsage.Task task = usage.begin(stage, stage, gpus);
      Thread.sleep(1000);
      task.end(null);
      if (stage == 0) {
        between.run();
      }
    }
    usage.stop();
    ledger.close();
    return uses;
  }

  @Test
  void memoryThatIsTakenJustAfterAStageIsNotItsPeak() throws Exception {
    String trigger = Places.newFolder().resolve("allocated").toString();
    Machine.simulated("gpu 9.0", "process 7 8192", "figures-after " + trigger)
        .run(
            () ->
                assertThat(twoStages(() -> Files.createFile(Paths.get(trigger))))
                    .extracting(use -> use.path("peakMemoryBytes").longValue())
                    .containsExactly(0L, 8L << 30));
  }

  @Test
  @ReleaseCheck
  void whileNvmlHangsAStageHasItsTimeAndNoPeak() throws Exception {
    Machine.simulated("hang nvmlInit_v2", "gpu 9.0")
        .run(
            () -> {
              // Only the first meter waits for the hang.
              UsageMeter.start().close();
              assertThat(twoStages(() -> {}))
                  .hasSize(2)
                  .noneMatch(use -> use.has("peakMemoryBytes"));
            });
  }
}
