package ai.gpufacts.spark;

import static ai.gpufacts.demo.LocalCluster.localMode;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.Cuda;
import ai.gpufacts.CudaException;
import ai.gpufacts.DriverRelease;
import ai.gpufacts.demo.LocalCluster;
import ai.gpufacts.demo.PascalJob;
import ai.gpufacts.support.GpuFiles;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.SharedLibraries;
import ai.gpufacts.support.Values;
import ai.gpufacts.testkit.Simulate;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.resource.ResourceID;
import org.apache.spark.resource.ResourceRequest;
import org.junit.jupiter.api.Test;

/** What needs no executor process. */
@ReleaseCheck
class LocalModeTest {
  private static void assertRefused(String key, String value, String complaint) {
    assertThatThrownBy(() -> new JavaSparkContext(localMode().set(key, value)).close())
        .hasMessageContainingAll(key, complaint);
  }

  @Test
  void badValuesAreRefusedByNameAndLikelyMistakesAreLogged() throws Exception {
    Outcome driver =
        LocalCluster.machine("sm_86")
            .run(
                () -> {
                  assertRefused(
                      "spark.gpufacts.workaround.rows", "true", "auto, on or off, not \"true\"");
                  assertRefused(Settings.MINIMUM, "pascal", "\"pascal\"");
                  assertRefused(Settings.DISCOVERY_MINIMUM, "", "\"\"");
                  assertRefused(Settings.DISCOVERY_HEALTHY, "yes", "yes");
                  assertRefused(Settings.HEALTH_SECONDS, "1m", "whole number of seconds");
                  assertRefused(Settings.CHECK, "absent.jar", "absent.jar cannot be read");
                  SparkConf hangs =
                      localMode()
                          .set("spark.executor.resource.gpu.amount", "1")
                          .set("spark.task.resource.gpu.amount", "1");
                  new JavaSparkContext(hangs).close();
                  try (JavaSparkContext spark =
                      new JavaSparkContext(
                          localMode()
                              .set("spark.gpufacts.chek", "a")
                              .set("spark.gpufacts.workaround.rwos", "on"))) {
                    assertThat(LocalCluster.onEach(spark, 1, Cuda::getComputeCapabilityMinor))
                        .containsEntry("driver", 6);
                    assertThatThrownBy(() -> Fleet.await(2, Duration.ZERO))
                        .isInstanceOf(TimeoutException.class)
                        .hasMessageStartingWith("1 of 2 executors");
                  }
                });
    assertThat(driver.err)
        .contains(
            "spark.gpufacts.chek is no setting",
            "workaround.rwos is set, but no task",
            "every job will hang",
            "INFO GpuFactsPlugin: 1 executor: 1 x GPU sm_86");
  }

  @Test
  void aLibraryThatWillNotLoadIsWarnedOfAndStopsNothing() throws Exception {
    Path folder = Places.newFolder();
    SharedLibraries.build(folder.resolve("libapp.so"), "libabsent.so");
    String build = Files.write(folder.resolve("code"), GpuFiles.cubin(86)).getParent().toString();
    Outcome driver =
        LocalCluster.machine("sm_86")
            .run(() -> new JavaSparkContext(localMode().set(Settings.CHECK, build)).close());
    assertThat(driver.err).containsPattern("WARN.*libapp.so will not load.*libabsent.so");
  }

  @Test
  void aLibraryWhoseOrdinaryCodeLacksTheCardStopsTheExecutor() throws Exception {
    byte[] usual = GpuFiles.join(Collections.nCopies(37, GpuFiles.cubin(80)));
    byte[] code = GpuFiles.join(Arrays.asList(usual, GpuFiles.cubin(90)));
    String file = Files.write(Places.newFolder().resolve("code"), code).toString();
    LocalCluster.machine("sm_90").run(() -> assertRefused(Settings.CHECK, file, "That is a hole"));
  }

  @Test
  @Simulate("sm_61,driver=535.104.05,cuda=12.2")
  void aWorkaroundIsTestedWithoutAContext() throws Exception {
    DriverRelease fixed = DriverRelease.parse("550.54");
    Workaround old =
        Workaround.of("old-driver", "a test", (gpu, driver) -> !driver.isAtLeast(fixed));
    assertThat(old.applies()).isTrue();
    assertThat(PascalJob.ROW_BY_ROW.applies()).isTrue();
    assertThat(Values.afterTravel(old)).isEqualTo(old).hasToString("old-driver (a test)");
    System.setProperty("spark.gpufacts.workaround.old-driver", "off");
    assertThat(old.applies()).isFalse();
    System.setProperty("spark.gpufacts.workaround.old-driver", "no");
    assertThatThrownBy(old::applies).hasMessageContaining("workaround.old-driver must be");
    assertThatThrownBy(() -> Workaround.of("a b", "", (gpu, driver) -> true))
        .hasMessageContaining("\"a b\"");
  }

  @Test
  @Simulate("no-driver")
  void withNoGpuAWorkaroundDoesNotGuess() {
    assertThatThrownBy(PascalJob.ROW_BY_ROW::applies).isInstanceOf(CudaException.class);
  }

  private static Optional<String> discover(String resource, int amount, SparkConf conf) {
    ResourceRequest request =
        new ResourceRequest(
            new ResourceID("spark.worker", resource), amount, Optional.empty(), Optional.empty());
    return new GpuDiscoveryPlugin()
        .discoverResource(request, conf)
        .map(found -> String.join(",", found.addresses()));
  }

  @Test
  void discoveryGivesOrdinalsOfTheVisibleAndFitGpus() throws Exception {
    LocalCluster.machine("sm_52,sm_80,sm_80,sm_90")
        .env("CUDA_VISIBLE_DEVICES", "1,3,0")
        .run(
            () -> {
              SparkConf picky = new SparkConf().set(Settings.DISCOVERY_MINIMUM, "7.0");
              assertThat(discover("gpu", 1, new SparkConf())).contains("0,1,2");
              assertThat(discover("gpu", 2, picky)).contains("0,2");
              assertThat(discover("fpga", 9, picky)).isEmpty();
              assertThatThrownBy(() -> discover("gpu", 3, picky))
                  .hasMessageContainingAll("minComputeCapability=7.0: 3 needed, 2 found", "sm_52");
            });
  }

  @Test
  @Simulate("sm_90")
  void aReportThatTrailsTheLossOfItsExecutorIsDropped() throws Exception {
    FleetRecord record = new FleetRecord(new SparkConf(), new FleetObserver() {});
    record.remove("1", "killed");
    for (String id : Arrays.asList("1", "2")) {
      record.add(
          new ExecutorFacts(
              id, "host\nforged", true, Collections.emptyList(), Cuda.diagnose(), false),
          Collections.emptyList(),
          null);
    }
    assertThat(record.snapshot().executors())
        .singleElement()
        .asString()
        .startsWith("Executor 2 on host forged:");
    record.close();
    assertThatThrownBy(() -> record.await(2, Duration.ofDays(1)))
        .hasMessageContainingAll("stopped", "1: killed");
  }
}
