package ai.gpufacts;

/**
 * A generation of NVIDIA GPUs.
 *
 * <p>Later releases add constants, so give a {@code switch} a default. To ask whether a GPU is new
 * enough, compare its {@link ComputeCapability}.
 */
public enum Architecture {
  /**
   * A generation that this release of gpufacts does not know. The GPU's {@link ComputeCapability}
   * still has the right numbers.
   */
  UNKNOWN,
  /** The generation of the K80. */
  KEPLER,
  /** The generation of the M60 and the GTX 900 series. */
  MAXWELL,
  /** The generation of the P100, the P4 and the GTX 10 series. */
  PASCAL,
  /** The generation of the V100 and Jetson Xavier. */
  VOLTA,
  /** The generation of the T4 and the RTX 20 series. */
  TURING,
  /** The generation of the A100, the A10, the RTX 30 series and Jetson Orin. */
  AMPERE,
  /** The generation of the L4, the L40S and the RTX 40 series. */
  ADA,
  /** The generation of the H100 and the H200. */
  HOPPER,
  /** The generation of the B200, the RTX 50 series, the GB10 and Jetson Thor. */
  BLACKWELL,
  /** The generation after Blackwell. */
  RUBIN
}
