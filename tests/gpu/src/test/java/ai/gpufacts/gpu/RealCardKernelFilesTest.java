package ai.gpufacts.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.ComputeCapability;
import ai.gpufacts.Cuda;
import ai.gpufacts.CudaDevice;
import ai.gpufacts.support.Footprint;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.RawCuda;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests that the compute capability comes from the kernel's files. {@link Conformance} compares
 * that answer with the driver's for the forms of CUDA_VISIBLE_DEVICES that are odd or invalid.
 */
class RealCardKernelFilesTest {
  @BeforeEach
  void needsACardAndItsFiles() {
    Needs.realGpu();
    Needs.that(
        Files.isDirectory(Paths.get("/sys/bus/pci/drivers/nvidia")),
        "a machine that shows the kernel's files about its GPUs");
  }

  private static boolean hasLoadedNvml() throws IOException {
    return Footprint.mappings().stream().anyMatch(line -> line.contains("libnvidia-ml"));
  }

  private static void answersAsTheDriverDoes(Machine machine, boolean loadsNvml) throws Exception {
    machine.run(
        () -> {
          ComputeCapability first = Cuda.getComputeCapability();
          assertThat(hasLoadedNvml()).as("NVML is loaded").isEqualTo(loadsNvml);
          assertThat(RawCuda.isInitialised()).isFalse();
          assertThat(Cuda.getDevices())
              .extracting(CudaDevice::computeCapability)
              .containsOnly(first);
        });
  }

  @ParameterizedTest
  @NullSource
  @ValueSource(strings = {"0", "UUID", "PREFIX"})
  void theFilesAnswerForEachPlainList(String form) throws Exception {
    String uuid = NvidiaSmi.query("0", "uuid");
    String list =
        form == null ? null : form.replace("UUID", uuid).replace("PREFIX", uuid.substring(0, 12));
    answersAsTheDriverDoes(Machine.realCard().env("CUDA_VISIBLE_DEVICES", list), false);
  }

  @Test
  void nvmlAnswersWhenTheFilesAreSkipped() throws Exception {
    answersAsTheDriverDoes(Machine.realCard().withoutKernelFiles(), true);
  }
}
