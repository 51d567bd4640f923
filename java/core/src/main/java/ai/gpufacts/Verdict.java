package ai.gpufacts;

import ai.gpufacts.internal.Fields;
import java.io.Serializable;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/**
 * Whether {@link GpuCode} runs on a GPU, why, and what to do about it. The wording of the reason
 * and the remedy is for people and may change. The serialised form is for sending between JVMs on
 * one release of gpufacts, not for storage.
 */
public final class Verdict implements Serializable {
  private static final long serialVersionUID = 1;

  /**
   * The answer, from best to worst. The compiler packs the GPU code of each source file into a
   * <em>container</em>, which holds machine code (a cubin) or portable PTX for each target.
   */
  public enum Kind {
    /** Every container has a cubin for the GPU. */
    RUNS,
    /**
     * Some containers have only PTX for the GPU. The driver must compile that, so the first start
     * is slow.
     */
    JIT,
    /**
     * Some containers have no code for the GPU. That is normal in a library that picks its kernels
     * by architecture, as cuBLAS does, unless {@link Verdict#hasHole()} is true.
     */
    PARTIAL,
    /** No GPU code was found, or none that can be judged. */
    UNKNOWN,
    /** The driver can load none of the code. */
    FAILS
  }

  private final Kind kind;
  private final boolean passes;
  private final boolean hasHole;
  private final String reason;
  private final String remedy;

  Verdict(Fields fields) {
    kind = Fields.constant(Kind.class, fields.text("verdict"));
    passes = fields.flag("passes");
    hasHole = fields.flag("hole");
    reason = fields.text("reason");
    remedy = (String) fields.nullable("remedy");
  }

  /**
   * Returns the answer.
   *
   * @return the kind of verdict
   */
  public Kind kind() {
    return kind;
  }

  /**
   * Tells whether the GPU code can be expected to run. A {@link Gate} also judges loading.
   *
   * @return true for {@link Kind#RUNS}, for {@link Kind#JIT}, and for {@link Kind#PARTIAL} unless
   *     some of the library's ordinary code has nothing for the GPU
   */
  public boolean passes() {
    return passes;
  }

  /**
   * Tells whether a {@link Kind#PARTIAL} verdict is harmful.
   *
   * @return true if the GPU cannot use some of the library's ordinary code, so that kernels will
   *     probably fail; false if the only code that it cannot use is meant for other GPUs, and for
   *     every other kind of verdict
   */
  public boolean hasHole() {
    return hasHole;
  }

  /**
   * Returns the reason for the verdict.
   *
   * @return one sentence, which counts the containers if they do not all fare alike
   */
  public String reason() {
    return reason;
  }

  /**
   * Returns what to do.
   *
   * @return one sentence with the nvcc flag or the driver release; empty if none is needed or known
   */
  public Optional<String> remedy() {
    return Optional.ofNullable(remedy);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Verdict
        && kind == ((Verdict) other).kind
        && hasHole == ((Verdict) other).hasHole
        && reason.equals(((Verdict) other).reason)
        && Objects.equals(remedy, ((Verdict) other).remedy);
  }

  @Override
  public int hashCode() {
    return Objects.hash(kind.name(), reason, remedy);
  }

  /** Returns the kind in lower case, the reason and the remedy, on one line. */
  @Override
  public String toString() {
    String text = kind.name().toLowerCase(Locale.ROOT) + ": " + reason;
    return Text.printable(remedy == null ? text : text + " " + remedy);
  }
}
