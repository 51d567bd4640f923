package ai.gpufacts;

/**
 * Who may create contexts on a GPU. The constants have the same names and order as in the cuDF
 * library.
 */
public enum CudaComputeMode {
  /** Any number of processes may use the GPU. */
  DEFAULT,
  /** Only one thread of one process may use the GPU. Current drivers no longer offer this mode. */
  EXCLUSIVE,
  /** No process may use the GPU. */
  PROHIBITED,
  /** Only one process may use the GPU, with any number of threads. */
  EXCLUSIVE_PROCESS;

  /** Reads a GPU's mode. The driver's number for a mode is the position of its constant here. */
  static CudaComputeMode ofDevice(int ordinal) {
    Long mode = CudaDevice.readAttribute(ordinal, CudaAttribute.COMPUTE_MODE.id());
    if (mode == null || mode < 0 || mode >= values().length) {
      throw new CudaException(
          0,
          "BAD_DRIVER_ANSWER",
          "the driver reports compute mode " + mode + ", which gpufacts does not know");
    }
    return values()[mode.intValue()];
  }
}
