package ai.gpufacts.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.CudaDevice;
import ai.gpufacts.support.Machine;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class PolledGpuTest {
  /** While this has a value, the calling thread can make no other. */
  private static final class ThreadShortage extends InheritableThreadLocal<String> {
    @Override
    protected String childValue(String message) {
      throw new OutOfMemoryError(message);
    }
  }

  @Test
  void gaugesRecoverFromAShortageOfThreads() throws Exception {
    Machine.simulated("gpu 9.0")
        .run(
            () -> {
              try (PolledGpu gpu = new PolledGpu(CudaDevice.of(0), Duration.ofSeconds(20), false)) {
                PolledGpu.Reading first = gpu.last().get();
                // A reading stays fresh for a second.
                Thread.sleep(1100);
                ThreadShortage shortage = new ThreadShortage();
                shortage.set("no thread");
                assertThatThrownBy(gpu::refresh).hasMessage("no thread");
                shortage.remove();
                assertThat(gpu.refresh().last()).get().isNotSameAs(first);
              }
            });
  }
}
