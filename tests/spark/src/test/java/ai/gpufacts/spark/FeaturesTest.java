package ai.gpufacts.spark;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.Cuda;
import ai.gpufacts.CudaDevice;
import ai.gpufacts.Feature;
import ai.gpufacts.spark.internal.GpuJson;
import ai.gpufacts.testkit.Simulate;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class FeaturesTest {
  private static Set<Feature> sharedBy(List<CudaDevice> gpus) {
    ExecutorFacts executor = new ExecutorFacts("1", "host", true, gpus, Cuda.diagnose(), true);
    return new Fleet(Arrays.asList(executor), Collections.emptyMap()).sharedFeatures();
  }

  @Test
  @Simulate("T4,GTX 1650")
  void aCardWithoutTensorCoresIsToldFromOneOfTheSameCapability() {
    List<CudaDevice> t4 = Arrays.asList(CudaDevice.of(0));
    CudaDevice gtx = CudaDevice.of(1);
    assertThat(Feature.values())
        .filteredOn(gtx::supports)
        .containsExactly(Feature.FP16, Feature.FP64_ATOMIC_ADD, Feature.INT8);

    assertThat(sharedBy(t4)).contains(Feature.TENSOR_CORES, Feature.INT8_TENSOR_CORES);
    assertThat(sharedBy(Cuda.getDevices())).contains(Feature.INT8).allMatch(gtx::supports);

    assertThat(GpuJson.gpus(t4)).contains("TENSOR_CORES");
    assertThat(GpuJson.gpus(Arrays.asList(gtx))).doesNotContain("TENSOR_CORES");
  }
}
