package ai.gpufacts;

import ai.gpufacts.internal.Fields;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * One thing that a {@link Diagnosis} found wrong with a CUDA set-up, and its remedy.
 *
 * <p>The serialised form is for sending between JVMs on one release of gpufacts, not for storage.
 */
@SuppressWarnings("serial") // The list is serialisable, though List is not.
public final class Finding implements Serializable {
  /** There is no NVIDIA driver that this process can load. */
  public static final String NO_DRIVER = "NO_DRIVER";

  /** The driver is installed where the system's loader does not look. */
  public static final String DRIVER_NOT_ON_PATH = "DRIVER_NOT_ON_PATH";

  /** The driver's library is an empty file, or its link is missing or leads nowhere. */
  public static final String BROKEN_DRIVER_FILE = "BROKEN_DRIVER_FILE";

  /** A container has the GPU, and was not given the driver's compute libraries. */
  public static final String CONTAINER_WITHOUT_COMPUTE = "CONTAINER_WITHOUT_COMPUTE";

  /**
   * The process loaded the toolkit's stub of libcuda, which is only for linking, in place of the
   * driver.
   */
  public static final String STUB_DRIVER = "STUB_DRIVER";

  /** The driver's library is of another release than the kernel module. */
  public static final String DRIVER_MISMATCH = "DRIVER_MISMATCH";

  /** A forward-compatibility library is in use on a GPU that does not allow it. */
  public static final String COMPAT_UNSUPPORTED = "COMPAT_UNSUPPORTED";

  /** A Linux driver hides the one that Windows gives to WSL. */
  public static final String WSL_DRIVER_SHADOWED = "WSL_DRIVER_SHADOWED";

  /** Another kernel driver, such as nouveau or vfio-pci, has taken the GPU. */
  public static final String GPU_HELD_BY_OTHER_DRIVER = "GPU_HELD_BY_OTHER_DRIVER";

  /** The driver's branch is too new or too old for the GPU. */
  public static final String GPU_UNSUPPORTED_BY_DRIVER = "GPU_UNSUPPORTED_BY_DRIVER";

  /** The kernel module is the open one where the GPU needs the closed one, or the reverse. */
  public static final String WRONG_KERNEL_MODULE = "WRONG_KERNEL_MODULE";

  /** The firmware or the kernel gave a GPU no address range on the PCI bus. */
  public static final String GPU_WITHOUT_ADDRESSES = "GPU_WITHOUT_ADDRESSES";

  /** The kernel was built without the shared virtual addressing that this GPU needs. */
  public static final String KERNEL_LACKS_SVA = "KERNEL_LACKS_SVA";

  /** The driver is installed, and its kernel module is not loaded. */
  public static final String KERNEL_MODULE_NOT_LOADED = "KERNEL_MODULE_NOT_LOADED";

  /** The NVSwitch fabric that joins the GPUs is not ready. */
  public static final String FABRIC_NOT_READY = "FABRIC_NOT_READY";

  /** The GPUs are in confidential-computing mode, and have not been marked ready for work. */
  public static final String GPU_NOT_ATTESTED = "GPU_NOT_ATTESTED";

  /** The server of the Multi-Process Service cannot take this process. */
  public static final String MPS_FAILED = "MPS_FAILED";

  /** A virtual GPU has no licence. */
  public static final String VGPU_UNLICENSED = "VGPU_UNLICENSED";

  /**
   * A GPU is in MIG mode, which partitions it into instances, and has no instance that this process
   * can use.
   */
  public static final String MIG_WITHOUT_INSTANCE = "MIG_WITHOUT_INSTANCE";

  /** {@code CUDA_VISIBLE_DEVICES} hides some or all of the GPUs. */
  public static final String DEVICES_HIDDEN = "DEVICES_HIDDEN";

  /** A number in {@code CUDA_VISIBLE_DEVICES} picks another GPU than {@code nvidia-smi} shows. */
  public static final String DEVICES_RENUMBERED = "DEVICES_RENUMBERED";

  /** {@code CUDA_DEVICE_ORDER} has a value that the driver refuses. */
  public static final String BAD_DEVICE_ORDER = "BAD_DEVICE_ORDER";

  /** A device node that the driver needs is missing or forbidden. */
  public static final String DEVICE_NODES = "DEVICE_NODES";

  /** The driver did not start, for a reason that no other code covers. */
  public static final String INIT_FAILED = "INIT_FAILED";

  /** CUDA itself did not answer by the deadline. */
  public static final String TIMED_OUT = "TIMED_OUT";

  /** Something besides CUDA, such as NVML or a file system, did not answer by the deadline. */
  public static final String PART_TIMED_OUT = "PART_TIMED_OUT";

  /** Something answered late, so an earlier answer of it stands in. The finding gives its age. */
  public static final String OLD_ANSWER = "OLD_ANSWER";

  /** A library, such as the CUDA runtime, crashed the child process that asked it. */
  public static final String PART_CRASHED = "PART_CRASHED";

  /** The CUDA runtime is newer than the driver. */
  public static final String RUNTIME_TOO_NEW = "RUNTIME_TOO_NEW";

  /** The chosen toolkit cannot compile for a visible GPU. */
  public static final String GPU_UNSUPPORTED_BY_TOOLKIT = "GPU_UNSUPPORTED_BY_TOOLKIT";

  /** A GPU's compute mode keeps this process from running on it. */
  public static final String COMPUTE_MODE = "COMPUTE_MODE";

  /** An environment variable makes the driver ignore cubins or refuse PTX. */
  public static final String JIT_VARIABLES = "JIT_VARIABLES";

  /** A GPU is on the PCI bus, and CUDA lacks it for no reason that can be seen. */
  public static final String GPU_MISSING = "GPU_MISSING";

  /** A GPU has stopped responding on the PCI bus. */
  public static final String GPU_LOST = "GPU_LOST";

  /** A GPU needs a reset, or its machine a reboot. */
  public static final String GPU_NEEDS_RESET = "GPU_NEEDS_RESET";

  /** A GPU's memory has had uncorrected errors, or is wearing out. */
  public static final String GPU_MEMORY_FAULT = "GPU_MEMORY_FAULT";

  /** A GPU's link to the NVSwitch fabric is unhealthy, or it failed to register. */
  public static final String GPU_FABRIC_FAULT = "GPU_FABRIC_FAULT";

  /** A GPU is slowed by heat or by a power brake. */
  public static final String GPU_SLOWED = "GPU_SLOWED";

  /** Other processes leave a GPU too little memory for a new context. */
  public static final String GPU_MEMORY_FULL = "GPU_MEMORY_FULL";

  /** The driver lacks the library with which it compiles PTX. */
  public static final String NO_PTX_COMPILER = "NO_PTX_COMPILER";

  /** A limit on open files, threads, memory or address space leaves too little for CUDA. */
  public static final String PROCESS_LIMIT = "PROCESS_LIMIT";

  /** A system-call filter, a mount or a security module refuses something that the driver does. */
  public static final String SANDBOX_REFUSAL = "SANDBOX_REFUSAL";

  /** The kernel of {@link Cuda#tryKernel()} did not run, for a reason that no other code covers. */
  public static final String TRIAL_FAILED = "TRIAL_FAILED";

  /** The visible GPUs differ in compute capability. */
  public static final String MIXED_GPUS = "MIXED_GPUS";

  /** An old driver does not give a GPU's UUID, so the GPU cannot be listed. */
  public static final String GPU_WITHOUT_UUID = "GPU_WITHOUT_UUID";

  /**
   * The search for drivers and toolkits met paths or environment variables that it could not use.
   */
  public static final String SEARCH_NOTES = "SEARCH_NOTES";

  /** The native library of gpufacts could not be loaded. */
  public static final String NATIVE_LIBRARY = "NATIVE_LIBRARY";

  /** A fault in gpufacts kept the diagnosis from being finished. */
  public static final String INTERNAL_ERROR = "INTERNAL_ERROR";

  private static final long serialVersionUID = 1;

  /** How much a finding matters, the worst first. */
  public enum Severity {
    /** CUDA is not usable. */
    ERROR,
    /** Some programs will fail, or behave unexpectedly. */
    WARNING,
    /** Nothing is broken, but the finding may explain why something was not found. */
    INFO
  }

  /** The kind of finding, which is one of the constants above. */
  private final String code;

  /** How much the finding matters. */
  private final Severity severity;

  /** The cause. */
  private final String summary;

  /** The facts that show the cause. */
  private final List<String> evidence;

  /** What to do. */
  private final String remedy;

  /** The GPU that the finding is about, or null. */
  private final String gpuUuid;

  Finding(
      String code,
      Severity severity,
      String summary,
      List<String> evidence,
      String remedy,
      String gpuUuid) {
    this.code = code;
    this.severity = severity;
    this.summary = summary;
    this.evidence = evidence;
    this.remedy = remedy;
    this.gpuUuid = gpuUuid;
  }

  static Finding of(Object struct) {
    Fields fields = new Fields(struct);
    return new Finding(
        fields.text("code"),
        Fields.constant(Severity.class, fields.text("severity")),
        fields.text("summary"),
        fields.texts("evidence"),
        fields.text("remedy"),
        (String) fields.nullable("gpuUuid"));
  }

  /**
   * Returns the kind of finding. Codes keep their meaning, and later releases may add more.
   *
   * @return one of the constants of this class, such as {@link #DRIVER_MISMATCH}
   */
  public String code() {
    return code;
  }

  /**
   * Returns how much the finding matters.
   *
   * @return the severity, which for some codes depends on the case
   */
  public Severity severity() {
    return severity;
  }

  /**
   * Returns the cause.
   *
   * @return a sentence for people, whose wording may change
   */
  public String summary() {
    return summary;
  }

  /**
   * Returns the paths, full versions and variables that show the cause.
   *
   * @return an unmodifiable list of lines
   */
  public List<String> evidence() {
    return evidence;
  }

  /**
   * Returns what to do.
   *
   * @return a sentence for people, whose wording may change
   */
  public String remedy() {
    return remedy;
  }

  /**
   * Returns the GPU that the finding is about. A fault of a whole card has the card's UUID, even if
   * CUDA shows MIG instances in its place. To learn whether a GPU can be used, ask {@link
   * Diagnosis#isUsable(CudaDevice)}.
   *
   * @return a UUID in the form of {@link CudaDevice#uuid()}; empty if the finding is about the
   *     machine, about several GPUs, or about a card whose UUID the driver does not give
   */
  public Optional<String> gpuUuid() {
    return Optional.ofNullable(gpuUuid);
  }

  Map<String, Object> toMap() {
    Map<String, Object> map = new LinkedHashMap<>();
    map.put("code", code);
    map.put("severity", Fields.nameOf(severity));
    map.put("summary", summary);
    map.put("evidence", evidence);
    map.put("remedy", remedy);
    map.put("gpuUuid", gpuUuid);
    return map;
  }

  @Override
  public boolean equals(Object other) {
    if (!(other instanceof Finding)) {
      return false;
    }
    Finding that = (Finding) other;
    return code.equals(that.code)
        && severity == that.severity
        && summary.equals(that.summary)
        && evidence.equals(that.evidence)
        && remedy.equals(that.remedy)
        && Objects.equals(gpuUuid, that.gpuUuid);
  }

  @Override
  public int hashCode() {
    return Objects.hash(code, summary, evidence);
  }

  @Override
  public String toString() {
    return Text.printable(code + ": " + summary + " " + remedy);
  }
}
