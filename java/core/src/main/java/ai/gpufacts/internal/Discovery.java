package ai.gpufacts.internal;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Answers the Spark jar's discovery plugin. */
public final class Discovery {
  private Discovery() {}

  /**
   * Finds the GPUs that a scheduler may offer.
   *
   * @param major with {@code minor}, the lowest capability to offer; 0.0 admits every GPU
   * @param healthy whether to leave out a card that fails the rules of health
   * @param warn takes a line for each card that is left out for a fault
   * @param needed how many there must be
   * @param shortfall makes the exception from the number that was found and a diagnosis' text
   * @return their CUDA ordinals
   */
  public static List<Integer> findGpus(
      int major,
      int minor,
      boolean healthy,
      Consumer<String> warn,
      long needed,
      BiFunction<Integer, String, RuntimeException> shortfall) {
    try {
      NativeLibrary.link(DoctorNatives.class);
    } catch (NativeLibraryException e) {
      throw shortfall.apply(0, e.getMessage());
    }
    Fields found =
        new Fields(HandOff.call(() -> DoctorNatives.discover(major, minor, healthy, needed)));
    found.texts("warnings").forEach(warn);
    List<Integer> ordinals = found.integers("ordinals");
    if (found.nullable("shortfall") != null) {
      throw shortfall.apply(ordinals.size(), found.text("shortfall"));
    }
    return ordinals;
  }
}
