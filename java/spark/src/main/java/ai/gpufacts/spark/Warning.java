package ai.gpufacts.spark;

import ai.gpufacts.Finding;
import ai.gpufacts.internal.GpuFault;
import java.io.Serializable;
import java.util.List;

/** Something that an executor's operator should know. */
final class Warning implements Serializable {
  private static final long serialVersionUID = 1;

  final String text;

  /** The code of the finding that says the same, or null unless this is about a card's fault. */
  private final String faultCode;

  Warning(String text) {
    this.text = text;
    faultCode = null;
  }

  Warning(GpuFault fault) {
    text = fault.text;
    faultCode = fault.code;
  }

  /** Whether this is about a fault that is among the findings. Every such fault is an error. */
  boolean repeatsOneOf(List<Finding> findings) {
    return findings.stream()
        .anyMatch(it -> it.severity() == Finding.Severity.ERROR && it.code().equals(faultCode));
  }
}
