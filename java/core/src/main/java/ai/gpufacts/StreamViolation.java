package ai.gpufacts;

import ai.gpufacts.internal.Fields;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * One or more calls on a forbidden stream. Calls are merged into one violation if they have the
 * same function, stream, kernel, thread and Java stack. The serialised form is for sending between
 * JVMs on one release of gpufacts, not for storage.
 */
public final class StreamViolation implements Serializable {
  private static final long serialVersionUID = 1;

  /** The driver function. */
  private final String function;

  /** The stream's handle. */
  private final long stream;

  /** What the handle means. */
  private final StreamKind streamKind;

  /** The kernel, or null. */
  private final String kernel;

  /** The thread's name. */
  private final String threadName;

  /** The number of calls. */
  private final long count;

  /** The Java stack. */
  private final StackTraceElement[] stack;

  /** This violation's part of the report. */
  private final String text;

  StreamViolation(Fields violation, String text) {
    this.text = text;
    function = violation.text("function");
    stream = violation.number("stream");
    streamKind = Fields.constant(StreamKind.class, violation.text("streamKind"));
    kernel = (String) violation.nullable("kernel");
    threadName = violation.text("thread");
    count = violation.number("count");
    stack =
        violation
            .list("javaStack", frame -> element(new Fields(frame)))
            .toArray(new StackTraceElement[0]);
  }

  private static StackTraceElement element(Fields frame) {
    int noLine = frame.flag("native") ? -2 : -1;
    return new StackTraceElement(
        frame.text("class"),
        frame.text("method"),
        (String) frame.nullable("file"),
        frame.nullable("line") == null ? noLine : frame.integer("line"));
  }

  /**
   * Returns the driver function that was called. A call to the CUDA runtime is reported as the
   * driver function that the runtime calls.
   *
   * @return a name such as {@code cuLaunchKernel} or {@code cuMemcpyDtoHAsync_v2_ptsz}
   */
  public String function() {
    return function;
  }

  /**
   * Returns the stream as it was passed.
   *
   * @return the handle; 0 for a function that takes none, such as a synchronous copy
   */
  public long stream() {
    return stream;
  }

  /**
   * Returns the kind of stream. The handle 0 can mean either default stream, depending on how the
   * calling code was compiled.
   *
   * @return the kind
   */
  public StreamKind streamKind() {
    return streamKind;
  }

  /**
   * Returns the kernel that was launched.
   *
   * @return its demangled name, such as {@code void demo::fill<int>(int*)}, or its symbol where
   *     that cannot be demangled; empty if the call launched no single kernel
   */
  public Optional<String> kernel() {
    return Optional.ofNullable(kernel);
  }

  /**
   * Returns the name that the thread had at the first of these calls.
   *
   * @return its name in Java, or the system's name for a thread that is not Java's
   */
  public String threadName() {
    return threadName;
  }

  /**
   * Returns the number of these calls.
   *
   * @return at least 1
   */
  public long count() {
    return count;
  }

  /**
   * Returns where Java made the call.
   *
   * @return up to 64 frames, the native method first; none if the thread is not Java's. The list
   *     cannot be modified
   */
  public List<StackTraceElement> stackTrace() {
    return Collections.unmodifiableList(Arrays.asList(stack));
  }

  private List<Object> parts() {
    return Arrays.asList(function, stream, streamKind, kernel, threadName, count, stackTrace());
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof StreamViolation && parts().equals(((StreamViolation) other).parts());
  }

  @Override
  public int hashCode() {
    return Objects.hash(function, stream, kernel, threadName, count, stackTrace());
  }

  @Override
  public String toString() {
    return text;
  }
}
