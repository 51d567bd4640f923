package ai.gpufacts;

import ai.gpufacts.internal.Fields;
import ai.gpufacts.internal.HandOff;
import ai.gpufacts.internal.NeedsNatives;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Which of several builds of a native library loads in this JVM and runs best on its GPUs.
 *
 * <pre>{@code
 * BuildChoice choice = BuildChoice.among(Arrays.asList(cuda13, cuda12, cuda11));
 * Path best = choice.picked().orElseThrow(() -> new IllegalStateException(choice.toString()));
 * }</pre>
 *
 * <p>The best build has machine code (a cubin) for the GPU's own compute capability. Next comes one
 * with a cubin for a compatible capability, and last one with only PTX, which the driver must
 * compile first. Among equal builds the earlier one wins. Choosing reads the files and loads none
 * of them.
 */
public final class BuildChoice {
  private final Path picked;
  private final Map<Path, String> reasons = new LinkedHashMap<>();
  private final String text;

  private BuildChoice(Fields fields) {
    picked = fields.parsedOrNull("picked", Paths::get);
    for (Fields build : fields.structs("builds")) {
      reasons.putIfAbsent(Paths.get(build.text("path")), build.text("reason"));
    }
    text = fields.text("text");
  }

  /**
   * Chooses the build that suits all the visible GPUs. If no GPU is visible, no build is picked.
   *
   * @param builds libraries, jars or folders of the default file system
   * @return the choice
   * @throws IOException as {@link LibraryNeeds#of(Path)} does
   * @throws CudaException if gpufacts' own native library cannot be loaded
   */
  public static BuildChoice among(List<Path> builds) throws IOException {
    return among(builds, Collections.emptyList(), Collections.emptyList());
  }

  /**
   * Chooses a build for an application that loads other libraries first, or that never loads some
   * of a build's libraries.
   *
   * @param builds libraries, jars or folders of the default file system
   * @param loadedFirst the libraries, jars and folders that the application will load first
   * @param ignored patterns such as {@code *tensorrt*}, for the libraries that it never loads
   * @return the choice
   * @throws IOException as {@link LibraryNeeds#of(Path)} does
   * @throws CudaException if gpufacts' own native library cannot be loaded
   */
  public static BuildChoice among(List<Path> builds, List<Path> loadedFirst, List<String> ignored)
      throws IOException {
    String[] paths = FileReading.names(builds);
    Cuda.link(NeedsNatives.class);
    String[] first = FileReading.names(loadedFirst);
    String[] skipped = ignored.toArray(new String[0]);
    Object reading = HandOff.call(() -> NeedsNatives.pick(paths, first, skipped));
    return new BuildChoice(new Fields(FileReading.answer(reading)));
  }

  /**
   * Returns the best build.
   *
   * @return the build's path; empty if no build both loads and runs
   */
  public Optional<Path> picked() {
    return Optional.ofNullable(picked);
  }

  /**
   * Returns why each build was picked or was not. The sentences are for people and may change.
   *
   * @return an unmodifiable map, in the order of the builds
   */
  public Map<Path, String> reasons() {
    return Collections.unmodifiableMap(reasons);
  }

  /** Returns a line for each build with its reason, and then the choice. */
  @Override
  public String toString() {
    return text;
  }
}
