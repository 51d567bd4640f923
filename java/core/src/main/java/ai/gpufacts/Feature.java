package ai.gpufacts;

/**
 * Something that GPUs offer from a certain compute capability up.
 *
 * @see CudaDevice#supports
 * @see ComputeCapability#supports
 */
public enum Feature {
  /** Half-precision arithmetic, from 5.3. */
  FP16(5, 3),
  /** Atomic addition of doubles, from 6.0. */
  FP64_ATOMIC_ADD(6, 0),
  /** Dot products of 8-bit integers ({@code dp4a}), from 6.1. */
  INT8(6, 1),
  /** Tensor cores, with FP16 inputs, from 7.0. Some cards of 7.5 have none. */
  TENSOR_CORES(7, 0),
  /** INT8 inputs to tensor cores, from 7.2. Some cards of 7.5 have none. */
  INT8_TENSOR_CORES(7, 2),
  /** The bfloat16 type, from 8.0. */
  BF16(8, 0),
  /** TensorFloat-32 inputs to tensor cores, from 8.0. */
  TF32(8, 0),
  /** Asynchronous copies from global to shared memory ({@code cp.async}), from 8.0. */
  ASYNC_COPY(8, 0),
  /** 8-bit floating-point inputs to tensor cores, from 8.9. */
  FP8(8, 9),
  /** Thread block clusters, from 9.0. */
  THREAD_BLOCK_CLUSTERS(9, 0),
  /** Bulk copies by the Tensor Memory Accelerator, from 9.0. */
  TENSOR_MEMORY_ACCELERATOR(9, 0),
  /** 6-bit floating-point inputs to tensor cores, from 10.0. */
  FP6(10, 0),
  /** 4-bit floating-point inputs to tensor cores, from 10.0. */
  FP4(10, 0);

  private final ComputeCapability minimum;

  Feature(int major, int minor) {
    minimum = ComputeCapability.of(major, minor);
  }

  /**
   * Returns the lowest capability that has this feature.
   *
   * @return the capability
   */
  public ComputeCapability minimum() {
    return minimum;
  }
}
