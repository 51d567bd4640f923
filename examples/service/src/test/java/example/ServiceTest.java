package example;

import static org.junit.jupiter.api.Assertions.assertTrue;

import ai.gpufacts.Cuda;
import ai.gpufacts.CudaDevice;
import ai.gpufacts.testkit.Simulate;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.client.RestClient;

class ServiceTest {
  private static String get(ConfigurableApplicationContext service, String endpoint) {
    String port = service.getEnvironment().getProperty("local.server.port");
    String address = "http://127.0.0.1:" + port + "/actuator/" + endpoint;
    return RestClient.create().get().uri(address).retrieve().body(String.class);
  }

  @Test
  @Simulate("H100,load=30,H100,load=90")
  void theActuatorHasEveryCardAndTheDiagnosis() {
    try (ConfigurableApplicationContext service =
        SpringApplication.run(Service.class, "--server.port=0")) {
      String health = get(service, "health");
      assertTrue(health.contains("\"usable\":true") && health.contains("findings"), health);
      String scrape = get(service, "prometheus");
      for (CudaDevice gpu : Cuda.getDevices()) {
        for (String meter : new String[] {"hw_gpu_utilization", "hw_gpu_memory_usage_bytes"}) {
          assertTrue(scrape.contains(meter + "{hw_id=\"" + gpu.uuid()), scrape);
        }
      }
    }
  }
}
