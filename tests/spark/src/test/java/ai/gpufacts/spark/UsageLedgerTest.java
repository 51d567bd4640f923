package ai.gpufacts.spark;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.spark.internal.record.Use;
import ai.gpufacts.spark.internal.record.Use.Figure;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class UsageLedgerTest {
  private static final long BUCKET = 4000;

  private final Map<String, List<JsonNode>> events = new HashMap<>();
  private long now = TimeUnit.DAYS.toMillis(20_000);
  private final UsageLedger ledger =
      new UsageLedger((kind, keys) -> written(kind).add(keys), text -> text, () -> now);

  private List<JsonNode> written(String kind) {
    return events.computeIfAbsent(kind, unseen -> new ArrayList<>());
  }

  /** Adds a bucket that ends now, throughout which these stages held the card. */
  private void add(String executor, String uuid, Integer busyPercent, int... stages) {
    Holdings holdings = new Holdings();
    for (int stage : stages) {
      holdings.start(stage, 0);
    }
    add(executor, uuid, busyPercent, holdings);
  }

  private void add(String executor, String uuid, Integer busyPercent, Holdings holdings) {
    Use use = new Use().add(Figure.HELD, BUCKET);
    if (busyPercent != null) {
      use.add(Figure.SAMPLED, BUCKET).add(Figure.BUSY, BUCKET * busyPercent / 100);
    }
    Holdings.Held[] held = holdings.cut(at(BUCKET));
    // An executor's clock has nothing to do with the driver's.
    ledger.add(executor, -77, new Bucket(uuid, -77, use, held, busyPercent == null ? "MIG" : null));
  }

  private static long at(long millis) {
    return TimeUnit.MILLISECONDS.toNanos(millis);
  }

  private static void runTask(Holdings holdings, int stage, long start, long end) {
    holdings.start(stage, at(start));
    holdings.end(stage, at(end));
  }

  private long fleetsTotal(String key) {
    return written("usage").stream()
        .flatMap(event -> event.findValues(key).stream())
        .mapToLong(JsonNode::longValue)
        .sum();
  }

  @Test
  void aStageSumsItsCardsAndNamesTheLeastBusyExecutorFirst() {
    ledger.stageSubmitted(3, "train");
    add("a", "GPU-1", 90, 3);
    add("b", "GPU-2", 10, 3);
    ledger.close();
    JsonNode stage = written("stageUsed").get(0);
    assertThat(stage.path("name").asText()).isEqualTo("train");
    assertThat(stage.at("/use/heldMillis").longValue()).isEqualTo(2 * BUCKET);
    assertThat(stage.at("/use/busyMillis").longValue()).isEqualTo(BUCKET);
    assertThat(stage.at("/use/sharedMillis").longValue()).isZero();
    assertThat(stage.at("/leastBusy/0/executor").asText()).isEqualTo("b");
    assertThat(fleetsTotal("busyMillis")).isEqualTo(BUCKET);
  }

  @Test
  void aCardOfTwoExecutorsCountsOnceForTheFleet() {
    add("a", "GPU-1", 50, 1);
    add("b", "GPU-1", 50, 1);
    ledger.close();
    assertThat(fleetsTotal("heldMillis")).isEqualTo(BUCKET);
    assertThat(written("stageUsed").get(0).at("/use/heldMillis").longValue()).isEqualTo(BUCKET);
  }

  @Test
  void stagesThatShareACardBothSaySo() {
    add("a", "GPU-1", 50, 1, 2);
    ledger.close();
    assertThat(written("stageUsed"))
        .extracting(stage -> stage.at("/use/sharedMillis").longValue())
        .containsExactly(BUCKET, BUCKET);
  }

  @Test
  void aReadingOfMemoryCountsOnlyForAStageThatHadATaskThroughoutIt() {
    Holdings holdings = new Holdings();
    holdings.start(1, at(0));
    holdings.noteMemory(at(250), 4);
    holdings.end(1, at(500));
    holdings.noteMemory(at(499), 40);
    holdings.start(2, at(750));
    holdings.noteMemory(at(749), 40);
    holdings.end(2, at(800));
    add("a", "GPU-1", 50, holdings);
    ledger.close();
    assertThat(written("stageUsed"))
        .extracting(stage -> stage.at("/use/peakMemoryBytes").asText("none"))
        .containsExactly("4", "none");
  }

  @Test
  void aStageIsBlurredByTheTimeAroundItAndNotByTheGapsBetweenItsTasks() {
    Holdings holdings = new Holdings();
    runTask(holdings, 1, 0, 500);
    runTask(holdings, 1, 3000, 3500);
    add("a", "GPU-1", 50, holdings);
    runTask(holdings, 2, 0, 2500);
    add("a", "GPU-1", 50, holdings);
    runTask(holdings, 3, 0, 1500);
    runTask(holdings, 4, 1500, 2500);
    runTask(holdings, 3, 2500, 4000);
    add("a", "GPU-1", 50, holdings);
    ledger.close();
    assertThat(written("stageUsed"))
        .extracting(stage -> stage.at("/use/blurredMillis").longValue())
        .containsExactly(0L, 2500L, 3000L, 1000L);
  }

  @Test
  void aLoadThatWasNotMeasuredIsAbsentWithItsReason() {
    add("a", "GPU-1", null, 1);
    ledger.close();
    assertThat(events.toString())
        .contains("heldMillis", "MIG")
        .doesNotContain("busyMillis", "busyPercent");
  }

  @Test
  void aStreamingJobIsCappedForTheHourAndSaysWhatIsLeftOut() {
    int stages = UsageLedger.MOST_STAGE_EVENTS;
    for (int stage = 0; stage < stages; stage++) {
      add("a", "GPU-1", 50, stage);
    }
    ledger.close();
    assertThat(written("stageUsed")).hasSize(UsageLedger.MOST_EVENTS_OF_SHORT_STAGES);
    assertThat(fleetsTotal("stagesLeftOut")).isEqualTo(stages - written("stageUsed").size());

    now += TimeUnit.HOURS.toMillis(1);
    add("a", "GPU-1", 50, stages);
    ledger.close();
    assertThat(written("stageUsed")).hasSize(UsageLedger.MOST_EVENTS_OF_SHORT_STAGES + 1);
  }
}
