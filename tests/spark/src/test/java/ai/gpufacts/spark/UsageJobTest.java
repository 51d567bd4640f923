package ai.gpufacts.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.demo.LocalCluster;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.SharedLibraries;
import ai.gpufacts.support.Texts;
import java.io.File;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.Test;

/** Short jobs in local mode, whose usage is still on its way when the application stops. */
class UsageJobTest {
  private static SparkConf logging(Path folder) {
    return LocalCluster.localMode()
        .set("spark.eventLog.enabled", "true")
        .set("spark.eventLog.compress", "false")
        .set("spark.eventLog.rolling.enabled", "false")
        .set("spark.eventLog.dir", folder.toUri().toString());
  }

  private static String logIn(Path folder) throws Exception {
    File[] logs = folder.toFile().listFiles(file -> !file.isHidden());
    return Texts.read(logs[0].toPath());
  }

  private static void workAndFail(JavaSparkContext spark) {
    spark.parallelize(Arrays.asList(1), 1).foreach(row -> Thread.sleep(1200));
    assertThatThrownBy(
            () ->
                spark
                    .parallelize(Arrays.asList(1, 2, 3, 4, 5), 5)
                    .foreach(
                        row -> {
                          throw new IllegalStateException("no memory");
                        }))
        .hasMessageContaining("no memory");
  }

  @Test
  void theLogHasTheLastStagesAndAFailedTasksCardUnlessUsageIsOff() throws Exception {
    LocalCluster.machine("H100,load=70,process=trainer:2GiB")
        .run(
            () -> {
              Path on = Places.newFolder();
              try (JavaSparkContext spark = new JavaSparkContext(logging(on))) {
                workAndFail(spark);
              }
              assertThat(logIn(on))
                  .contains(
                      "\"stageUsed\"",
                      "\"busyPercent\":70",
                      "\"taskFailed\"",
                      "\"name\":\"trainer\"");

              Path off = Places.newFolder();
              try (JavaSparkContext spark =
                  new JavaSparkContext(logging(off).set(Settings.USAGE, "false"))) {
                workAndFail(spark);
                assertThat(Thread.getAllStackTraces().keySet())
                    .extracting(Thread::getName)
                    .doesNotContain("gpufacts-stages");
              }
              assertThat(logIn(off))
                  .contains("\"arrived\"")
                  .doesNotContain("heldMillis", "taskFailed");
            });
  }

  @Test
  void theLoadSettingLetsATaskLoadItsLibraryOrNamesWhatIsMissing() throws Exception {
    Path environment = Places.newFolder();
    SharedLibraries.build(
        environment.resolve("lib/python3.12/site-packages/nvidia/base/lib/libbase.so.1"));
    String app =
        SharedLibraries.build(Places.newFolder().resolve("libapp.so"), "libbase.so.1").toString();
    String folder = environment.toString();
    LocalCluster.machine("H100")
        .run(
            () -> {
              SparkConf conf = LocalCluster.localMode().set(Settings.LOAD, app);

              try (JavaSparkContext spark =
                  new JavaSparkContext(conf.clone().set(Settings.LOAD_PATH, folder))) {
                assertThatThrownBy(
                        () -> LibraryLoading.load(conf.set(Settings.LOAD, "libabsent.so.1")))
                    .hasMessageContaining("libabsent.so.1");
                spark.parallelize(Arrays.asList(app), 1).foreach(file -> System.load(file));
              }
              assertThat(Texts.read(Paths.get("/proc/self/maps"))).contains(app);
            });
  }
}
