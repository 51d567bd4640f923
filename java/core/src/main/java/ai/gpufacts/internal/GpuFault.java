package ai.gpufacts.internal;

import java.util.List;
import java.util.Optional;

/** A fault that makes a GPU unfit for work. */
public final class GpuFault {
  /** Names the GPU and the kind of fault, and stays the same while a count in the text grows. */
  public final String key;

  /** The finding's code. */
  public final String code;

  /** The card, as the finding names it, or null if its UUID is not known. */
  public final String gpuUuid;

  /** The finding's code, cause and remedy, on one line. */
  public final String text;

  GpuFault(Object struct) {
    Fields fields = new Fields(struct);
    code = fields.text("code");
    key = fields.integer("ordinal") + " " + code;
    gpuUuid = (String) fields.nullable("gpuUuid");
    text = fields.text("text");
  }

  /**
   * Reads anew what makes this executor's GPUs unfit. A survey must have found a GPU before.
   *
   * @return empty if NVML did not give the health of the cards
   */
  public static Optional<List<GpuFault>> readAll(String[] addresses) {
    Object faults =
        new Fields(HandOff.call(() -> DoctorNatives.faults(addresses))).nullable("faults");
    return Optional.ofNullable(faults).map(list -> Fields.listOf(list, GpuFault::new));
  }
}
