package example;

import ai.gpufacts.CudaException;
import java.io.IOException;

/** A library with native code, which its jar holds in one build for each major release of CUDA. */
public final class Kernels {
  private Kernels() {}

  private static native int runtimeVersion();

  public static void main(String[] arguments) throws IOException {
    try {
      NativeBuilds.load();
    } catch (IllegalStateException | CudaException e) {
      System.err.println(e.getMessage());
      System.exit(1);
    }
    System.out.println("Loaded the build for CUDA " + runtimeVersion() / 1000);
  }
}
