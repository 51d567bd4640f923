package example;

import java.util.Scanner;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;

/** Launches this jar's one kernel through JCuda. */
public final class Launch {
  private Launch() {}

  public static void main(String[] arguments) {
    JCudaDriver.setExceptionsEnabled(true);
    JCudaDriver.cuInit(0);
    CUdevice device = new CUdevice();
    JCudaDriver.cuDeviceGet(device, 0);
    JCudaDriver.cuCtxCreate(new CUcontext(), 0, device);
    CUmodule module = new CUmodule();
    try (Scanner ptx = new Scanner(Launch.class.getResourceAsStream("/nothing.ptx"), "UTF-8")) {
      JCudaDriver.cuModuleLoadData(module, ptx.useDelimiter("\\A").next());
    }
    CUfunction kernel = new CUfunction();
    JCudaDriver.cuModuleGetFunction(kernel, module, "nothing");
    JCudaDriver.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, null, null, null);
    JCudaDriver.cuCtxSynchronize();
  }
}
