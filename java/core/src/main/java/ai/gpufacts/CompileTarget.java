package ai.gpufacts;

import ai.gpufacts.internal.Fields;
import java.io.Serializable;
import java.util.Objects;
import java.util.Optional;

/**
 * What some GPU code was compiled for, such as {@code sm_90a} or {@code compute_80}. The serialised
 * form is for sending between JVMs on one release of gpufacts, not for storage.
 *
 * @see GpuCode.Library#targets
 */
public final class CompileTarget implements Serializable {
  private static final long serialVersionUID = 1;

  /** The form of the code. */
  public enum Kind {
    /** Machine code for one compute capability. */
    CUBIN,
    /** Portable assembly text, which the driver compiles for the GPU when it loads the code. */
    PTX,
    /** Input for link-time optimisation, which no driver loads. */
    LTO,
    /** A form that gpufacts does not judge, such as Tile IR. */
    OTHER
  }

  private final String name;
  private final Kind kind;
  private final ComputeCapability capability;
  private final String suffix;
  private final String ptxVersion;

  CompileTarget(Object struct) {
    Fields fields = new Fields(struct);
    name = fields.text("name");
    kind = Fields.constant(Kind.class, fields.text("kind"));
    capability = ComputeCapability.fromNative(fields.text("computeCapability"));
    suffix = fields.text("suffix");
    ptxVersion = (String) fields.nullable("ptxVersion");
  }

  /**
   * Returns the name, as nvcc's {@code code=} spells it.
   *
   * @return {@code sm_90a}, {@code compute_80} or {@code lto_90}
   */
  public String name() {
    return name;
  }

  /**
   * Returns the form of the code.
   *
   * @return the kind
   */
  public Kind kind() {
    return kind;
  }

  /**
   * Returns the hardware that the target names.
   *
   * @return 9.0 for {@code sm_90a}
   */
  public ComputeCapability computeCapability() {
    return capability;
  }

  /**
   * Returns the suffix, which narrows the GPUs that can use the code.
   *
   * @return {@code a} for this capability alone, {@code f} for its family, or the empty string
   */
  public String suffix() {
    return suffix;
  }

  /**
   * Returns the version of the PTX instruction set, which a driver must know to compile the code.
   *
   * @return a version such as {@code 8.4}; empty unless the code is PTX
   */
  public Optional<String> ptxVersion() {
    return Optional.ofNullable(ptxVersion);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof CompileTarget
        && name.equals(((CompileTarget) other).name)
        && Objects.equals(ptxVersion, ((CompileTarget) other).ptxVersion);
  }

  @Override
  public int hashCode() {
    return Objects.hash(name, ptxVersion);
  }

  /** Returns {@code sm_90a}, or for PTX {@code compute_80 (ISA 8.4)}. */
  @Override
  public String toString() {
    return ptxVersion == null ? name : name + " (ISA " + ptxVersion + ")";
  }
}
