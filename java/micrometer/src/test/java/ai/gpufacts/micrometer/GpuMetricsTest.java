package ai.gpufacts.micrometer;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Machine;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import org.junit.jupiter.api.Test;

class GpuMetricsTest {
  /** Scrapes until the text has a match, since a busy machine can miss the quarter second. */
  private static String scrapeUntil(String pattern) throws InterruptedException {
    PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    new GpuMetrics().bindTo(registry);
    String text = "";
    for (int round = 0; round < 30 && !text.matches("(?s).*" + pattern + ".*"); round++) {
      Thread.sleep(1100);
      System.gc();
      text = registry.scrape().replaceAll("hw_(id|model|type|vendor)=\"[^\"]*\",?", "");
    }
    return text.replace(",}", "}");
  }

  @Test
  void everyCardHasItsMeanLoadAndItsCauseOfThrottling() throws Exception {
    Machine.simulated(
            "gpu 9.0", "load 30", "process 7 1024", "gpu 9.0", "load 80", "figure events 32")
        .run(
            () ->
                assertThat(scrapeUntil("utilization.hw_name=.cuda:0.,. 0.3.*cuda:1.,. 0.8"))
                    .contains(
                        "hw_gpu_utilization{hw_name=\"cuda:0\"} 0.3",
                        "hw_gpu_utilization{hw_name=\"cuda:1\"} 0.8",
                        "hw_gpu_memory_utilization{hw_name=\"cuda:0\"} 0.0625",
                        "hw_gpu_throttled{cause=\"heat\",hw_name=\"cuda:1\"} 1.0",
                        "hw_gpu_throttled{cause=\"power\",hw_name=\"cuda:1\"} 0.0",
                        "hw_energy_joules_total{hw_name=\"cuda:1\"}"));
  }

  @Test
  void aScrapeEndsWhileNvmlHangsForEver() throws Exception {
    Machine.simulated("hang nvmlDeviceGetHandleByUUID", "gpu 9.0")
        .run(
            () ->
                assertThat(scrapeUntil("hw_gpu_utilization"))
                    .contains(
                        "hw_gpu_utilization{hw_name=\"cuda:0\"} NaN", "hw_gpu_memory_limit_bytes"));
  }

  @Test
  void aMachineWithoutAGpuHasNoMeters() throws Exception {
    Machine.withoutDriver()
        .run(
            () -> {
              PrometheusMeterRegistry registry =
                  new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
              new GpuMetrics().bindTo(registry);
              assertThat(registry.getMeters()).isEmpty();
            });
  }
}
