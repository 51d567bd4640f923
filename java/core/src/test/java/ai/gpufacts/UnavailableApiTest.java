package ai.gpufacts;

import static ai.gpufacts.ComputeApi.CUDA;
import static ai.gpufacts.ComputeApi.OPENCL;
import static ai.gpufacts.ComputeApi.VULKAN;
import static ai.gpufacts.UnavailableApi.Cause.BROKEN_DRIVER;
import static ai.gpufacts.UnavailableApi.Cause.NO_DEVICE;
import static ai.gpufacts.UnavailableApi.Cause.NO_DRIVER;
import static ai.gpufacts.UnavailableApi.Cause.NO_LOADER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ai.gpufacts.UnavailableApi.Cause;
import ai.gpufacts.support.Compilers;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.NeedsExtra;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.junit.jupiter.api.Test;

/** Each API fails alone, and says how. */
@NeedsExtra
class UnavailableApiTest {
  private static Machine working() throws IOException {
    return Loaders.withSoftware(Machine.simulated("gpu 9.0"));
  }

  private static void failsAlone(Machine machine, ComputeApi api, Cause cause, String... words)
      throws Exception {
    machine.run(
        () -> {
          Devices devices = Devices.list();
          assertThat(devices.unavailable()).extracting(UnavailableApi::api).containsExactly(api);
          UnavailableApi failure = devices.unavailable().get(0);
          assertThat(failure.cause()).as(failure.reason()).isEqualTo(cause);
          assertThat(failure.reason()).contains(words);
          assertThat(devices.all()).extracting(Device::api).hasSize(2).doesNotContain(api);
        });
  }

  private static Machine hiding(String library, byte[] content) throws IOException {
    Path folder = Places.newFolder();
    Files.write(folder.resolve(library), content);
    return working().searchFirst(folder);
  }

  @Test
  void loaderThatDoesNotLoad() throws Exception {
    failsAlone(hiding("libOpenCL.so.1", new byte[0]), OPENCL, NO_LOADER, "libOpenCL.so.1");
    failsAlone(hiding("libvulkan.so.1", new byte[0]), VULKAN, NO_LOADER, "libvulkan.so.1");
  }

  @Test
  void loaderThatIsAnotherLibrary() throws Exception {
    byte[] other = Files.readAllBytes(Places.built("libgpufacts_standin.so"));
    failsAlone(hiding("libOpenCL.so.1", other), OPENCL, NO_LOADER, "clGetPlatformIDs");
    failsAlone(hiding("libvulkan.so.1", other), VULKAN, NO_LOADER, "vkGetInstanceProcAddr");
  }

  @Test
  void noDriverRegistered() throws Exception {
    failsAlone(Loaders.opencl(working()), OPENCL, NO_DRIVER, "the vendors has no .icd file");
    failsAlone(Loaders.vulkan(working()), VULKAN, NO_DRIVER, "VK_ERROR_INCOMPATIBLE_DRIVER");
    failsAlone(Loaders.withSoftware(Machine.withoutDriver()), CUDA, NO_DRIVER, "libcuda.so.1");
  }

  @Test
  void brokenOpenclDriver() throws Exception {
    failsAlone(Loaders.opencl(working(), "libgone.so"), OPENCL, BROKEN_DRIVER, "0.icd: libgone.so");
    failsAlone(Loaders.opencl(working(), ""), OPENCL, BROKEN_DRIVER, "names no library");
    failsAlone(
        Loaders.opencl(working(), "libm.so.6"), OPENCL, BROKEN_DRIVER, "not an OpenCL driver");
    // The loader does not strip a carriage return, so the reason has to show it.
    failsAlone(Loaders.opencl(working(), Loaders.pocl() + "\r"), OPENCL, BROKEN_DRIVER, "\\r");
    Machine refusing = new OpenclDriver().failingToListDevices().on(working());
    failsAlone(refusing, OPENCL, BROKEN_DRIVER, "Acme", "CL_OUT_OF_HOST_MEMORY");
  }

  @Test
  void brokenVulkanDriver() throws Exception {
    Machine missing = Loaders.vulkan(working(), Loaders.manifestOf("libgone.so"));
    failsAlone(missing, VULKAN, BROKEN_DRIVER, "libgone.so");
    Machine other = Loaders.vulkan(working(), Loaders.manifestOf("libm.so.6"));
    failsAlone(other, VULKAN, BROKEN_DRIVER, "libm.so.6");
    Path library =
        Compilers.program(
            "java/core/src/test/c/vulkan_driver.c", "-shared", "-fPIC", "-Wall", "-Werror");
    Machine refusing = Loaders.vulkan(working(), Loaders.manifestOf(library));
    failsAlone(refusing, VULKAN, BROKEN_DRIVER, "VK_ERROR_INCOMPATIBLE_DRIVER");
  }

  @Test
  void brokenCudaDriver() throws Exception {
    Machine mismatched = Loaders.withSoftware(Machine.simulated("fail cuInit 803", "gpu 9.0"));
    failsAlone(mismatched, CUDA, BROKEN_DRIVER, "803");
    StandIn cutShort = new StandIn();
    Files.write(cutShort.folder.resolve("libcuda.so.1"), new byte[0]);
    failsAlone(Loaders.withSoftware(cutShort.machine()), CUDA, BROKEN_DRIVER, "libcuda.so.1");
  }

  @Test
  void driverWithNoDevice() throws Exception {
    failsAlone(working().env("CUDA_VISIBLE_DEVICES", ""), CUDA, NO_DEVICE, "100");
    failsAlone(working().env("POCL_DEVICES", "none"), OPENCL, NO_DEVICE, "Portable Computing");
    assumeTrue(!Files.exists(Paths.get("/sys/module/amdgpu")), "needs a machine with no AMD GPU");
    failsAlone(
        Loaders.vulkan(working(), Loaders.mesa("radeon")), VULKAN, NO_DEVICE, "no driver shows");
  }

  @Test
  void oneFailureDoesNotHideTheOtherDevicesOfItsApi() throws Exception {
    Machine machine = Machine.simulated("gpu 9.0", "fail cuDeviceGetName 999", "gpu 8.0");
    new OpenclDriver().failingToListDevices().on(machine, Loaders.pocl());
    Loaders.vulkan(machine, Loaders.manifestOf("libgone.so"), Loaders.mesa("lvp"))
        .run(
            () -> {
              Devices devices = Devices.list();
              assertThat(devices.unavailable()).isEmpty();
              assertThat(devices.all())
                  .extracting(Device::api)
                  .containsExactly(CUDA, OPENCL, VULKAN);
              assertThat(devices.all().get(0).index()).isEqualTo(1);
              assertThat(String.join("\n", devices.warnings()))
                  .contains("CUDA: GPU 0 is left out", "OpenCL: Acme", "Vulkan: libgone.so");
            });
  }
}
