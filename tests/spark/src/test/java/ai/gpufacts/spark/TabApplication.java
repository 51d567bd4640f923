package ai.gpufacts.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.demo.LocalCluster;
import ai.gpufacts.demo.PascalJob;
import java.time.Duration;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import scala.collection.immutable.Map$;

/** An application on three GPUs, one of them too old, which runs until its process is ended. */
final class TabApplication {
  private TabApplication() {}

  private static boolean fail() {
    throw new IllegalStateException("out of memory <script>");
  }

  /** Takes the folder for the event log. */
  public static void main(String[] arguments) throws Exception {
    SparkConf conf =
        LocalCluster.conf(3)
            .set(Settings.MINIMUM, "6.0")
            .set("spark.ui.enabled", "true")
            .set("spark.ui.port", "0")
            .set("spark.acls.enable", "true")
            .set("spark.ui.view.acls", "viewer")
            .set("spark.eventLog.enabled", "true")
            .set("spark.eventLog.dir", arguments[0]);
    try (JavaSparkContext spark = new JavaSparkContext(conf)) {
      assertThat(spark.sc().listenerBus().metrics().metricRegistry().getCounters())
          .containsKey(JournalWiring.DROPPED_EVENTS);
      Fleet.await(1, Duration.ofMinutes(3));
      // All three have been launched by now, and Spark would replace the refused one for ever.
      spark.sc().requestTotalExecutors(2, 0, Map$.MODULE$.empty());
      LocalCluster.onEach(spark, 2, () -> PascalJob.ROW_BY_ROW.applies());
      assertThatThrownBy(() -> LocalCluster.onEach(spark, 2, TabApplication::fail))
          .hasMessageContaining("out of memory");
      System.out.println(
          "id " + spark.sc().applicationId() + ", at " + spark.sc().uiWebUrl().get() + ".");
      Thread.currentThread().join();
    }
  }
}
