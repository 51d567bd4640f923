package ai.gpufacts;

import ai.gpufacts.internal.Fields;
import ai.gpufacts.internal.GateNatives;
import ai.gpufacts.internal.HandOff;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;

/**
 * Asks what {@code gpufacts check} asks: does an application load on some machines, does its CUDA
 * suit their drivers, and does its GPU code run on their GPUs?
 *
 * <pre>{@code
 * GateResult result = Gate.of(lib).root(image).from(t4Report).from(h100Report).check();
 * if (!result.passes()) {
 *   throw new IllegalStateException(result.toString());
 * }
 * }</pre>
 *
 * <p>With no machine named, the answer is for this JVM and its GPUs. With {@link #forGpu} or {@link
 * #from} and no {@link #root}, the system's files are unknown, so loading is not judged. Nothing is
 * loaded, run or unpacked. A gate is immutable, and each method that sets something returns a new
 * one. Every path must be of the default file system.
 */
public final class Gate {
  /** Names and values in turn. A value is a path or a text. */
  private final List<Object> settings;

  private Gate(List<Object> settings) {
    this.settings = settings;
  }

  /**
   * Starts a gate for one application.
   *
   * @param paths its libraries, jars, tar files and folders, which see each other
   * @return a gate for this JVM
   */
  public static Gate of(Path... paths) {
    return of(Arrays.asList(paths));
  }

  /**
   * Does the same as {@link #of(Path...)} for a list.
   *
   * @param paths the application's libraries, jars, tar files and folders
   * @return a gate for this JVM
   */
  public static Gate of(List<Path> paths) {
    List<Object> settings = new ArrayList<>();
    paths.forEach(path -> Collections.addAll(settings, "file", Objects.requireNonNull(path)));
    return new Gate(settings);
  }

  /**
   * Adds libraries that the application loads first, as {@code --with} does.
   *
   * @param path a library, jar or folder
   * @return the new gate
   */
  public Gate with(Path path) {
    return and("with", path);
  }

  /**
   * Leaves out libraries that the application never loads, as {@code --ignore} does.
   *
   * @param pattern a pattern such as {@code *tensorrt*}
   * @return the new gate
   */
  public Gate ignore(String pattern) {
    return and("ignore", pattern);
  }

  /**
   * Counts the libraries that {@link CudaLibraries#load} would load, as {@code --load-cuda} does.
   *
   * @param folders the folders for that search to try first, as {@code --search} names them
   * @return the new gate
   */
  public Gate search(Path... folders) {
    Gate gate = and("loadCuda", "");
    for (Path folder : folders) {
      gate = gate.and("search", folder);
    }
    return gate;
  }

  /**
   * Judges loading in a container image, as {@code --root} does.
   *
   * @param image a folder, the tar file of {@code docker save} or {@code docker export}, or an OCI
   *     layout
   * @return the new gate
   */
  public Gate root(Path image) {
    return and("root", image);
  }

  /**
   * Names the platform, as {@code --platform} does.
   *
   * @param name {@code linux-x86_64}, {@code linux-aarch64} or {@code windows-x86_64}
   * @return the new gate
   */
  public Gate platform(String name) {
    return and("platform", name);
  }

  /**
   * Adds a GPU of some other machine, as {@code --for} does.
   *
   * @param name a card such as {@code T4}, or a capability such as {@code sm_90} or {@code 8.6}
   * @return the new gate
   */
  public Gate forGpu(String name) {
    return and("for", name);
  }

  /**
   * Judges for this device of this process, and for those of other such calls, in place of all its
   * GPUs. That does not go with {@link #forGpu} or {@link #from}.
   *
   * @param device a device of this process
   * @return the new gate
   * @throws CudaException if this process does not see the GPU
   */
  public Gate on(CudaDevice device) {
    // A device that came from another machine must not be judged under this one's driver.
    device.ordinalHere();
    return and("on", device.computeCapability().toString());
  }

  /**
   * Adds a saved machine, as {@code --from} does.
   *
   * @param report a file that {@code gpufacts report} saved
   * @return the new gate
   */
  public Gate from(Path report) {
    return and("from", report);
  }

  /**
   * Names the driver by the newest CUDA that it supports, as {@code --cuda} does.
   *
   * @param version the CUDA version
   * @return the new gate
   */
  public Gate cuda(CudaVersion version) {
    return and("cuda", version.toString());
  }

  /**
   * Names the driver by its release, as {@code --driver} does.
   *
   * @param release the driver's release
   * @return the new gate
   */
  public Gate driver(DriverRelease release) {
    return and("driver", release.toString());
  }

  /**
   * Fails for a verdict that would otherwise pass, as {@code --fail-on} does.
   *
   * @param kind {@link Verdict.Kind#JIT} or {@link Verdict.Kind#PARTIAL}; no other changes anything
   * @return the new gate
   */
  public Gate failOn(Verdict.Kind kind) {
    return and("failOn", kind.name());
  }

  /**
   * Judges the whole application.
   *
   * @return the answer
   * @throws IOException as {@link LibraryNeeds#of(Path)} does, if the image cannot be read, and if
   *     none of the reports can be read
   * @throws IllegalArgumentException for a GPU, platform or driver that gpufacts does not know
   * @throws CudaException if gpufacts' own native library cannot be loaded
   */
  public GateResult check() throws IOException {
    return new GateResult(judge(false));
  }

  /**
   * Judges only whether the libraries load, as {@code gpufacts needs} does. GPUs play no part.
   *
   * @return the answer, for the image if one was named, and otherwise for this JVM
   * @throws IOException as {@link #check()} does
   * @throws IllegalArgumentException as {@link #check()} does
   * @throws CudaException if gpufacts' own native library cannot be loaded
   */
  public LibraryNeeds needs() throws IOException {
    return new LibraryNeeds(judge(true));
  }

  private Gate and(String name, Object value) {
    List<Object> more = new ArrayList<>(settings);
    Collections.addAll(more, name, Objects.requireNonNull(value, name));
    return new Gate(more);
  }

  private Fields judge(boolean onlyLoading) throws IOException {
    String[] texts = new String[settings.size()];
    for (int at = 0; at < texts.length; at++) {
      Object item = settings.get(at);
      texts[at] = item instanceof Path ? FileReading.name((Path) item) : (String) item;
    }
    Cuda.link(GateNatives.class);
    Object reading = HandOff.call(() -> GateNatives.judge(texts, onlyLoading));
    return new Fields(FileReading.answer(reading));
  }

  /** Returns the settings. */
  @Override
  public String toString() {
    return Text.printable("Gate" + settings);
  }
}
