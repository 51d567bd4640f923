package example;

import ai.gpufacts.Cuda;
import ai.gpufacts.Diagnosis;
import ai.gpufacts.micrometer.GpuMetrics;
import java.time.Duration;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** A service whose actuator has the GPUs' meters, and says whether CUDA is usable. */
@SpringBootApplication
public class Service {
  public static void main(String[] arguments) {
    SpringApplication.run(Service.class, arguments);
  }

  @Bean
  GpuMetrics gpuMetrics() {
    return new GpuMetrics();
  }

  @Bean
  HealthIndicator cudaHealthIndicator() {
    return () -> {
      Diagnosis diagnosis = Cuda.diagnose(Duration.ofSeconds(2));
      Health.Builder health = diagnosis.isUsable() ? Health.up() : Health.down();
      return health.withDetails(diagnosis.toMap()).build();
    };
  }
}
