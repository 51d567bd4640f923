package ai.gpufacts.spark;

import ai.gpufacts.CudaDevice;
import ai.gpufacts.CudaVersion;
import ai.gpufacts.Diagnosis;
import ai.gpufacts.DriverRelease;
import ai.gpufacts.Finding;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The latest that one executor has reported of its GPUs. An executor reports at its start, and
 * again when something slow on its machine, such as NVML, answers or a card turns bad. The value is
 * serialisable for transport, but not for storage.
 *
 * <p>Its devices are descriptions: their live methods, such as {@code memory()}, work only in a
 * process that sees that GPU.
 */
public final class ExecutorFacts implements Serializable {
  private static final long serialVersionUID = 1;

  /** Spark's id for the executor. */
  private final String id;

  /** Its host. */
  private final String host;

  /** Its GPUs. */
  private final CudaDevice[] gpus;

  /** Its diagnosis' findings. */
  private final Finding[] findings;

  /** The release of the NVIDIA driver. This and the next two fields are null where absent. */
  private final DriverRelease driverRelease;

  /** The newest CUDA that the driver supports. */
  private final CudaVersion driverLevel;

  /** The version of libcudart. */
  private final CudaVersion runtime;

  /** Whether Spark gave it GPU addresses. Without any, it describes every GPU that it sees. */
  private final boolean wasGivenGpus;

  /** Whether CUDA shows any GPU there. It can show some while the addresses fit none of them. */
  private final boolean cudaShowsGpus;

  ExecutorFacts(
      String id,
      String host,
      boolean wasGivenGpus,
      List<CudaDevice> gpus,
      Diagnosis diagnosis,
      boolean cudaShowsGpus) {
    this.cudaShowsGpus = cudaShowsGpus;
    this.wasGivenGpus = wasGivenGpus;
    this.id = id;
    this.host = host;
    this.gpus = gpus.toArray(new CudaDevice[0]);
    findings = diagnosis.findings().toArray(new Finding[0]);
    driverRelease = diagnosis.kernelModule().orElse(null);
    driverLevel = diagnosis.driverLevel().orElse(null);
    runtime = diagnosis.runtime().orElse(null);
  }

  boolean wasGivenGpus() {
    return wasGivenGpus;
  }

  boolean cudaShowsGpus() {
    return cudaShowsGpus;
  }

  /** Swaps findings for equal ones, before the value is shared. Most of a fleet has the same. */
  void shareFindings(Function<Finding, Finding> pool) {
    Arrays.setAll(findings, index -> pool.apply(findings[index]));
  }

  /**
   * Returns Spark's id for the executor.
   *
   * @return a number, or {@code driver} in local mode
   */
  public String id() {
    return id;
  }

  /**
   * Returns the executor's host.
   *
   * @return the name by which Spark knows it
   */
  public String host() {
    return host;
  }

  /**
   * Returns the GPUs that Spark gave the executor, or all that it sees if Spark gave it none.
   *
   * @return an unmodifiable list; where it is empty, {@link #findings} usually says why
   */
  public List<CudaDevice> gpus() {
    return Collections.unmodifiableList(Arrays.asList(gpus));
  }

  /**
   * Returns the findings of {@link ai.gpufacts.Cuda#diagnose()} on the executor.
   *
   * @return an unmodifiable list, the worst first
   */
  public List<Finding> findings() {
    return Collections.unmodifiableList(Arrays.asList(findings));
  }

  /**
   * Returns the release of the NVIDIA driver that runs on the host.
   *
   * @return empty if there is none
   */
  public Optional<DriverRelease> driverRelease() {
    return Optional.ofNullable(driverRelease);
  }

  /**
   * Returns the newest CUDA version that the NVIDIA driver supports.
   *
   * @return empty if no driver answered
   * @see ai.gpufacts.Cuda#getDriverVersion
   */
  public Optional<CudaVersion> driverLevel() {
    return Optional.ofNullable(driverLevel);
  }

  /**
   * Returns the version of the executor's CUDA runtime.
   *
   * @return empty if it has no libcudart
   */
  public Optional<CudaVersion> runtime() {
    return Optional.ofNullable(runtime);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof ExecutorFacts && parts().equals(((ExecutorFacts) other).parts());
  }

  @Override
  public int hashCode() {
    return parts().hashCode();
  }

  private List<Object> parts() {
    return Arrays.asList(id, host, gpus(), findings(), driverRelease, driverLevel, runtime);
  }

  @Override
  public String toString() {
    String cards = gpus.length == 0 ? "no usable GPU" : gpus().toString();
    String driver = driverRelease == null ? "" : ", driver " + driverRelease;
    String found = findings.length == 0 ? "" : ", " + findings();
    return Summary.oneLine("Executor " + id + " on " + host + ": " + cards + driver + found);
  }
}
