package ai.gpufacts;

import static ai.gpufacts.OptionalNumbers.asLong;
import static ai.gpufacts.OptionalNumbers.number;

import ai.gpufacts.internal.Fields;
import ai.gpufacts.internal.UsageNatives;
import java.util.AbstractList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The processes that hold a GPU's memory at one moment, as an unmodifiable list with the largest
 * first. An empty list does not mean a free card, since a container does not see the processes of
 * others: {@link #unseenMemoryBytes} has those.
 */
public final class GpuProcesses extends AbstractList<GpuProcess> {
  private final Fields fields;
  private final List<GpuProcess> seen;

  private GpuProcesses(Object struct) {
    fields = new Fields(struct);
    seen = fields.list("seen", GpuProcess::new);
  }

  static GpuProcesses read(String uuid) {
    Cuda.link(UsageNatives.class);
    return new GpuProcesses(
        SharedCall.ask(() -> UsageNatives.getProcesses(uuid), "getProcesses", uuid));
  }

  @Override
  public GpuProcess get(int index) {
    return seen.get(index);
  }

  @Override
  public int size() {
    return seen.size();
  }

  /**
   * Returns the memory that is held by processes which cannot be seen from here.
   *
   * @return the bytes; empty if that cannot be told, as under a driver before 510
   */
  public OptionalLong unseenMemoryBytes() {
    return asLong(number(fields, "unseenMemoryBytes"));
  }

  /**
   * Returns why the driver gave no list.
   *
   * @return empty if it gave one
   */
  public Optional<String> absent() {
    return Optional.ofNullable((String) fields.nullable("absent"));
  }

  /** Returns the holders in words. */
  @Override
  public String toString() {
    String text = (String) fields.nullable("text");
    return text != null ? text : absent().map(why -> "unknown, since " + why).orElse("no process");
  }
}
