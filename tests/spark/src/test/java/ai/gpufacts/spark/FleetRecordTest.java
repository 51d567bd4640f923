package ai.gpufacts.spark;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.Cuda;
import ai.gpufacts.CudaDevice;
import ai.gpufacts.demo.LocalCluster;
import ai.gpufacts.support.ReleaseCheck;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the driver records and logs, without a cluster. */
@ReleaseCheck
class FleetRecordTest {
  private static final List<Warning> NO_WARNINGS = Collections.emptyList();

  private static List<Warning> warnings(String... texts) {
    return Arrays.stream(texts).map(Warning::new).collect(Collectors.toList());
  }

  private static SparkConf conf(String master) {
    return new SparkConf(false).setMaster(master).set(Settings.MINIMUM, "7.0");
  }

  private static FleetRecord record() {
    return new FleetRecord(conf("yarn"), new FleetObserver() {});
  }

  private static ExecutorFacts executor(Object id, boolean wasGivenGpus, CudaDevice... gpus) {
    return new ExecutorFacts(
        id.toString(),
        "node-7",
        wasGivenGpus,
        Arrays.asList(gpus),
        Cuda.diagnose(),
        gpus.length > 0);
  }

  @Test
  void refusalsAreLoggedWhateverWasWarnedOfBefore() throws Exception {
    String log =
        LocalCluster.machine("sm_60")
            .run(
                () -> {
                  FleetRecord record = record();
                  for (int id = 0; id < 30; id++) {
                    record.add(executor(id, true), warnings("warning " + id), null);
                  }
                  Unfit unfit = new Unfit(Unfit.Check.CAPABILITY, "It has a Pascal.", "details");
                  for (int id = 30; id < 40; id++) {
                    record.refuse(executor(id, true), unfit, null);
                  }
                  record.add(executor(0, true), warnings("warning 0", "a card is lost"), null);
                })
            .err;
    assertThat(log)
        .doesNotContain("warning 20")
        .containsOnlyOnce("warning 0")
        .containsOnlyOnce("a card is lost")
        .containsOnlyOnce("on node-7 stops. This executor is unfit. It has a Pascal.")
        .containsOnlyOnce("executors on node-7 have been refused")
        .contains("It has a Pascal. To keep the host out, set spark.yarn.exclude.nodes=node-7.");
  }

  @ParameterizedTest
  @CsvSource({
    "spark://m:7077, true, CAPABILITY, spark.gpufacts.discovery.minComputeCapability=7.0",
    "spark://m:7077, true, NO_GPU, without spark.worker.resource.gpu.amount",
    "spark://m:7077, false, NO_GPU, spark.gpufacts.gpuProfiles=true",
    "k8s://https://m, true, GPU_CODE, spark.kubernetes.executor.node.selector",
    "yarn, false, NO_GPU, spark.executor.resource.gpu.amount",
    "yarn, true, UNREADABLE_FILE, Correct spark.gpufacts.check"
  })
  void theRemedyFitsTheClusterAndTheCause(
      String master, boolean wasGivenGpus, Unfit.Check check, String setting) {
    assertThat(new Refusals(conf(master)).remedy("node-7", wasGivenGpus, check)).contains(setting);
  }

  @Test
  void anExecutorForCpuWorkAddsNoUsage() {
    UsageLedger ledger = new UsageLedger((kind, keys) -> {}, text -> text, () -> 0);
    FleetRecord record =
        new FleetRecord(
            conf("local"),
            new FleetObserver() {
              @Override
              public Optional<UsageLedger> usage() {
                return Optional.of(ledger);
              }
            });
    record.add(executor(1, false), NO_WARNINGS, null);
    record.add(executor(2, true), NO_WARNINGS, null);
    assertThat(record.usageOf("1")).isPresent();
    record.addGpuProfile();
    assertThat(record.usageOf("1")).isEmpty();
    assertThat(record.usageOf("2")).isPresent();
  }

  @Test
  void aGpuProfileTakesEarlierCpuExecutorsOutOfTheFleet() throws Exception {
    String log =
        LocalCluster.machine("sm_90")
            .run(
                () -> {
                  FleetRecord record = record();
                  CudaDevice gpu = CudaDevice.of(0);
                  record.add(executor(1, false), NO_WARNINGS, null);
                  record.add(executor(2, false, gpu), NO_WARNINGS, null);
                  record.add(executor(3, true, gpu), NO_WARNINGS, null);
                  assertThat(record.snapshot().lowestCapability()).isEmpty();

                  record.addGpuProfile();
                  record.add(executor(4, false), warnings("no driver"), null);
                  assertThat(record.snapshot().executors()).hasSize(1);
                  assertThat(record.snapshot().lowestCapability()).isPresent();

                  // A successor on the same card shares it with nobody.
                  record.remove("3", "idle");
                  record.add(executor(5, true, gpu), NO_WARNINGS, null);
                  record.add(executor(6, true), NO_WARNINGS, null);
                  assertThat(record.snapshot().lowestCapability()).isEmpty();
                })
            .err;
    assertThat(log).doesNotContain("WARN");
  }
}
