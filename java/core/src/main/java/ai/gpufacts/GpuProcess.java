package ai.gpufacts;

import static ai.gpufacts.OptionalNumbers.asLong;
import static ai.gpufacts.OptionalNumbers.number;

import ai.gpufacts.internal.Fields;
import java.util.Optional;
import java.util.OptionalLong;

/** A process that holds some of a GPU's memory. It is immutable. */
public final class GpuProcess {
  private final Fields fields;

  GpuProcess(Object struct) {
    fields = new Fields(struct);
  }

  /**
   * Returns the process's id. Inside a container, some drivers give the id that the host knows.
   *
   * @return the id as the driver gives it
   */
  public long pid() {
    return fields.number("pid");
  }

  /**
   * Returns the name of the process's program, of which Linux keeps 15 bytes.
   *
   * @return empty on Windows, and unless the id is surely that of a process which can be seen from
   *     here
   */
  public Optional<String> name() {
    return Optional.ofNullable((String) fields.nullable("name"));
  }

  /**
   * Returns the memory that the process holds.
   *
   * @return the bytes; empty where the driver does not say, as is usual on Windows
   */
  public OptionalLong memoryBytes() {
    return asLong(number(fields, "memoryBytes"));
  }

  /**
   * Returns whether the process is this JVM.
   *
   * @return true only if that is certain
   */
  public boolean isThisProcess() {
    return fields.flag("isThisProcess");
  }

  /** Returns the id, the name and the memory. */
  @Override
  public String toString() {
    String name = name().map(it -> " " + Text.printable(it)).orElse("");
    Long bytes = number(fields, "memoryBytes");
    return pid() + name + (bytes == null ? "" : " " + (bytes >> 20) + " MiB");
  }
}
