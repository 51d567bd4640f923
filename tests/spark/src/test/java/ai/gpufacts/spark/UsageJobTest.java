package ai.gpufacts.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.demo.LocalCluster;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.Texts;
import java.io.File;
import java.nio.file.Path;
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
}
