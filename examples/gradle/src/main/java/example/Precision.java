package example;

import ai.gpufacts.Cuda;
import ai.gpufacts.Feature;

/** Chooses a number format by what the GPU supports, and falls back to the CPU without one. */
public final class Precision {
  private Precision() {}

  static String choose() {
    if (!Cuda.isAvailable()) {
      System.err.println(Cuda.diagnose());
      return "FP32 on the CPU";
    }
    boolean hasBf16 = Cuda.getComputeCapability().supports(Feature.BF16);
    return hasBf16 ? "BF16 on the GPU" : "FP32 on the GPU";
  }

  public static void main(String[] arguments) {
    System.out.println(choose());
  }
}
