package ai.gpufacts;

import ai.gpufacts.internal.Fields;
import ai.gpufacts.internal.HandOff;
import ai.gpufacts.internal.NativeLibrary;
import ai.gpufacts.internal.NativeLibraryException;
import ai.gpufacts.internal.RequirementNatives;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * What a build or a job needs of a machine, as one line of text. It is judged by the rules of
 * {@link Gate} and {@link BuildChoice}, but needs no file, so you can choose a build before you
 * download it.
 *
 * <pre>{@code
 * Requirement needed = Requirement.parse("cuda=12.4, sm_80, compute_90, memory>=16GiB");
 * if (!needed.isMet()) {
 *   System.err.println(needed.unmet());
 * }
 * }</pre>
 *
 * <p>The items have commas between them, and letter case and spaces do not matter. Every item must
 * hold, on every visible GPU:
 *
 * <ul>
 *   <li>{@code cuda=12.4} says that the build was made with that CUDA.
 *   <li>{@code sm_80} and {@code compute_90} are the build's targets, of which one must suit.
 *   <li><code>capability&gt;=7.5</code>, <code>driver&gt;=535</code> and <code>gpus&gt;=2</code>
 *       are lower limits.
 *   <li><code>memory&gt;=16GiB</code> is a limit on what CUDA can use, which is a little less than
 *       the card has. The units are MiB, GiB, MB and GB.
 *   <li>The name of a {@link Feature}, such as {@code bf16}, asks for that feature.
 * </ul>
 *
 * <p>No requirement is met on a machine without a GPU, or on a platform that gpufacts does not
 * support, and nothing is thrown there. As with {@link Cuda#getComputeCapability}, CUDA is started
 * only if the answer needs that, so use {@link Cuda#isAvailable} to learn whether it starts.
 */
public final class Requirement implements Serializable {
  private static final long serialVersionUID = 1;

  /** The text as it was given. */
  private final String text;

  private Requirement(String text) {
    this.text = text;
  }

  /**
   * Reads a requirement.
   *
   * @param text at most 4,096 bytes
   * @return the requirement
   * @throws IllegalArgumentException that names an unknown item. While gpufacts' own native library
   *     cannot be loaded, the text is not checked, and a later judgement may throw this instead.
   */
  public static Requirement parse(String text) {
    Objects.requireNonNull(text, "text");
    if (whyUnlinked() == null) {
      RequirementNatives.check(text);
    }
    return new Requirement(text);
  }

  /**
   * Chooses the build that runs best here, as {@link BuildChoice} would among their files. Of equal
   * builds the first in the map's order wins, unless its CUDA is older than the GPU.
   *
   * @param <K> the type of a build's name
   * @param builds each build's requirement
   * @return the name of the best; empty if none suits, so that the CPU is the answer
   */
  public static <K> Optional<K> best(Map<K, Requirement> builds) {
    if (builds.isEmpty() || whyUnlinked() != null) {
      return Optional.empty();
    }
    List<K> names = new ArrayList<>(builds.keySet());
    String[] texts = names.stream().map(name -> builds.get(name).text).toArray(String[]::new);
    int best = HandOff.call(() -> RequirementNatives.best(texts));
    return best < 0 ? Optional.empty() : Optional.of(names.get(best));
  }

  private static String whyUnlinked() {
    try {
      NativeLibrary.link(RequirementNatives.class);
      return null;
    } catch (NativeLibraryException e) {
      return e.getMessage();
    }
  }

  /**
   * Returns whether every item holds on this machine.
   *
   * @return false also where gpufacts cannot tell
   */
  public boolean isMet() {
    return unmet().isEmpty();
  }

  /**
   * Returns why this machine does not meet the requirement.
   *
   * @return a reason for each item that does not hold, which is for people and may change
   */
  public List<String> unmet() {
    String unlinked = whyUnlinked();
    if (unlinked != null) {
      return Collections.singletonList(unlinked);
    }
    // A lambda would add several milliseconds to the first answer of a new JVM.
    Object reasons =
        NativeLibrary.isOnVirtualThread()
            ? HandOff.call(() -> RequirementNatives.unmet(text))
            : RequirementNatives.unmet(text);
    List<String> unmet = new ArrayList<>();
    for (Object reason : (List<?>) reasons) {
      unmet.add((String) reason);
    }
    return Collections.unmodifiableList(unmet);
  }

  /**
   * Returns why a saved machine does not meet the requirement.
   *
   * @param report a file that {@code gpufacts report} saved
   * @return the reasons, as {@link #unmet()} gives them
   * @throws IOException if the report cannot be read
   * @throws CudaException if gpufacts' own native library cannot be loaded
   */
  public List<String> unmet(Path report) throws IOException {
    String name = FileReading.name(report);
    Cuda.link(RequirementNatives.class);
    Object reading = HandOff.call(() -> RequirementNatives.unmetOn(text, name));
    return Fields.listOf(FileReading.answer(reading), String.class::cast);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Requirement && text.equals(((Requirement) other).text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  /** Returns the text as it was given. */
  @Override
  public String toString() {
    return text;
  }
}
