package ai.gpufacts.spark;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.Cuda;
import ai.gpufacts.demo.LocalCluster;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.Wine;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.Test;

/** Local mode on a Windows JVM under Wine, as on a developer's laptop. */
@ReleaseCheck
class WindowsTest {
  @Test
  void pluginReportsTheGpuAndATaskAsksForIt() throws Exception {
    Wine windows = new Wine().withDriver("gpu 6.1").jvmOption("-Xmx1g");
    windows.env("SPARK_LOCAL_IP", "127.0.0.1").env("SPARK_LOCAL_HOSTNAME", "127.0.0.1");
    LocalCluster.openPackages().forEach(windows::jvmOption);
    Outcome driver =
        windows.run(
            () -> {
              try (JavaSparkContext spark = new JavaSparkContext(LocalCluster.localMode())) {
                assertThat(LocalCluster.onEach(spark, 1, Cuda::getComputeCapabilityMajor))
                    .containsEntry("driver", 6);
              }
            });
    assertThat(driver.err).contains("1 executor: 1 x Simulated GPU sm_61");
  }
}
