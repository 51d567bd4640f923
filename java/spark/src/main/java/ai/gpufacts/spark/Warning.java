package ai.gpufacts.spark;

import ai.gpufacts.Finding;
import ai.gpufacts.internal.GpuFault;
import java.io.Serializable;
import java.util.Objects;

/** Something that an executor's operator should know. */
final class Warning implements Serializable {
  private static final long serialVersionUID = 1;

  final String text;

  /** The code of the finding that says the same, or null unless this is about a card's fault. */
  private final String faultCode;

  /** The card that has the fault, or null if its UUID is not known. */
  private final String gpuUuid;

  Warning(String text) {
    this.text = text;
    faultCode = null;
    gpuUuid = null;
  }

  Warning(GpuFault fault) {
    text = fault.text;
    faultCode = fault.code;
    gpuUuid = fault.gpuUuid;
  }

  /** Whether this is about a fault that makes one of the executor's own GPUs unfit for work. */
  boolean isFault() {
    return faultCode != null;
  }

  /** Whether this is about the same fault of the same card as the finding. */
  boolean repeats(Finding finding) {
    return finding.code().equals(faultCode)
        && Objects.equals(finding.gpuUuid().orElse(null), gpuUuid);
  }
}
