package ai.gpufacts;

import ai.gpufacts.internal.CudaNatives;
import ai.gpufacts.internal.Fields;
import ai.gpufacts.internal.NativeLibrary;
import java.io.Serializable;
import java.util.Objects;

/**
 * A GPU's memory at one moment. The fields have the same names as in the cuDF library. The
 * serialised form is for sending between JVMs on one release of gpufacts, not for storage.
 */
public final class CudaMemInfo implements Serializable {
  private static final long serialVersionUID = 1;

  /** The bytes that no process has allocated. */
  public final long free;

  /**
   * The bytes that CUDA can use. The total of {@code nvidia-smi} is larger, because it includes the
   * memory that the driver reserves for itself.
   */
  public final long total;

  private CudaMemInfo(Fields memory) {
    free = memory.number("free");
    total = memory.number("total");
  }

  static CudaMemInfo ofDevice(int ordinal) {
    // Only the thread that has a context can ask it.
    boolean handsOff = NativeLibrary.isOnVirtualThread() && !CudaNatives.hasContextOn(ordinal);
    return new CudaMemInfo(
        new Fields(
            handsOff
                ? SharedCall.ask(() -> CudaNatives.getMemory(ordinal), "getMemory", ordinal)
                : CudaNatives.getMemory(ordinal)));
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof CudaMemInfo
        && free == ((CudaMemInfo) other).free
        && total == ((CudaMemInfo) other).total;
  }

  @Override
  public int hashCode() {
    return Objects.hash(free, total);
  }

  @Override
  public String toString() {
    return (free >> 20) + " MiB free of " + (total >> 20) + " MiB";
  }
}
