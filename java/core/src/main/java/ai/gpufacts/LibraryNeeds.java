package ai.gpufacts;

import ai.gpufacts.internal.Fields;
import ai.gpufacts.internal.HandOff;
import ai.gpufacts.internal.NeedsNatives;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Whether the native libraries in a file, jar or folder will load in this JVM, and what to install
 * if they won't.
 *
 * <pre>{@code
 * LibraryNeeds needs = LibraryNeeds.of(jar);
 * if (!needs.loads()) {
 *   System.err.println(needs);   // every missing library, and the packages that hold them
 * }
 * }</pre>
 *
 * <p>The files are only read, and never loaded or unpacked. A library that this JVM has already
 * loaded satisfies a need, so the answer can change as the JVM loads more. The wording of the texts
 * is for people and may change.
 */
public final class LibraryNeeds {
  private final boolean loads;
  private final List<Library> libraries;
  private final String obstacle;
  private final String text;

  LibraryNeeds(Fields fields) {
    loads = fields.flag("loads");
    libraries = fields.list("libraries", Library::new);
    obstacle = (String) fields.nullable("obstacle");
    text = fields.text("text");
  }

  /**
   * Finds out whether a shared library will load, or every shared library in a jar, wheel or
   * folder.
   *
   * @param path a file or folder of the default file system
   * @return the answer
   * @throws IOException for the faults and limits that {@link GpuCode#scan} lists, and on a system
   *     whose loader gpufacts cannot judge
   * @throws CudaException if gpufacts' own native library cannot be loaded
   */
  public static LibraryNeeds of(Path path) throws IOException {
    return Gate.of(path).needs();
  }

  /**
   * Does the same as {@link #of(Path)} for an application that loads other libraries first, or that
   * never loads some of these.
   *
   * @param path a file or folder of the default file system
   * @param loadedFirst the libraries, jars and folders that the application will load first
   * @param ignored patterns such as {@code *tensorrt*}, for the libraries that it never loads
   * @return the answer
   * @throws IOException as {@link #of(Path)} does
   * @throws CudaException if gpufacts' own native library cannot be loaded
   */
  public static LibraryNeeds of(Path path, List<Path> loadedFirst, List<String> ignored)
      throws IOException {
    Gate gate = Gate.of(path);
    for (Path first : loadedFirst) {
      gate = gate.with(first);
    }
    for (String pattern : ignored) {
      gate = gate.ignore(pattern);
    }
    return gate.needs();
  }

  /**
   * Does the same as {@link #of(Path)} for the jar that holds a class, also inside a Spring Boot
   * jar. The class is not initialised.
   *
   * <p>If that jar has no library for this platform, the answer is about the jars of the class path
   * whose names start with the same word, such as {@code jcuda-natives} for {@code jcuda}. The
   * libraries in the other jars of the class path count as loaded first.
   *
   * @param type a class of the project whose libraries are to be judged
   * @return the answer
   * @throws IOException as {@link #of(Path)} does, and if the class is not from a local jar or
   *     folder
   * @throws CudaException if gpufacts' own native library cannot be loaded
   */
  public static LibraryNeeds of(Class<?> type) throws IOException {
    String[] urls = LoadEvidence.urls(type);
    Cuda.link(NeedsNatives.class);
    Object reading = HandOff.call(() -> NeedsNatives.judgeClass(urls));
    return new LibraryNeeds(new Fields(FileReading.answer(reading)));
  }

  /**
   * Explains why {@code System.load} or {@code System.loadLibrary} failed, as {@link
   * #explain(Throwable)} does.
   *
   * <pre>{@code
   * try {
   *   System.load(file);
   * } catch (UnsatisfiedLinkError e) {
   *   throw new IllegalStateException(LibraryNeeds.explain(e), e);
   * }
   * }</pre>
   *
   * @param error what the JVM threw
   * @return the explanation
   */
  public static String explain(UnsatisfiedLinkError error) {
    return explain(error, null);
  }

  /**
   * Explains why a native library did not load, from an error, its causes and the errors that they
   * suppressed. It knows the messages of the JVM, JavaCPP, JCuda, DJL and ONNX Runtime. This never
   * throws. Call it before deleting an unpacked library, because without the file it can name only
   * the one missing library that the error mentions.
   *
   * @param error what the JVM or a library threw
   * @return the first line of the error's message, followed by all that the library lacks and the
   *     remedies, or by the reason why there is nothing to add
   */
  public static String explain(Throwable error) {
    return explain(error, null);
  }

  /**
   * Does the same as {@link #explain(Throwable)}, and reads the jars that {@link #of(Class)} would
   * if the error names no file that still exists.
   *
   * <pre>{@code
   * try {
   *   options.addCUDA();
   * } catch (OrtException e) {
   *   log.warn(LibraryNeeds.explain(e, OrtEnvironment.class));
   * }
   * }</pre>
   *
   * @param error what the JVM or a library threw
   * @param type a class of the project whose library did not load, or null if none is known
   * @return the explanation
   */
  public static String explain(Throwable error, Class<?> type) {
    String message = "null";
    try {
      String[] messages = LoadEvidence.messages(error);
      message = messages[0];
      String[] urls = urlsIfAny(type);
      Cuda.link(NeedsNatives.class);
      return (String) HandOff.call(() -> NeedsNatives.explain(messages, urls));
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      // The caller is handling a failure already, and a second one would hide it.
      return Text.inert(message) + "\ngpufacts cannot explain this: " + Text.inert("" + e);
    }
  }

  private static String[] urlsIfAny(Class<?> type) {
    try {
      return type == null ? new String[0] : LoadEvidence.urls(type);
    } catch (IOException | SecurityException e) {
      // The messages alone still explain much.
      return new String[0];
    }
  }

  /**
   * Tells whether all the libraries for this platform will load.
   *
   * @return false if a library won't load, if that cannot be told, if a library for CUDA has no
   *     build for this platform, or if there is no library to judge
   */
  public boolean loads() {
    return loads;
  }

  /**
   * Returns the libraries that were judged, without other platforms' builds and those alternative
   * builds that do not count.
   *
   * @return an unmodifiable list
   */
  public List<Library> libraries() {
    return libraries;
  }

  /**
   * Says in one line, as for a log, what keeps the libraries from loading.
   *
   * @return empty if they load
   */
  public Optional<String> obstacle() {
    return Optional.ofNullable(obstacle);
  }

  /**
   * Returns the report that {@code gpufacts needs} prints, with the remedies grouped by the product
   * to install.
   */
  @Override
  public String toString() {
    return text;
  }

  /** What the system's loader finds when it looks for a needed library. */
  public enum Status {
    /** A library of the system, or one that this JVM has loaded. */
    FOUND,
    /** A library in one of the jars, or among those that the application loads first. */
    BUNDLED,
    /** The loader finds no file of that name. */
    MISSING,
    /** A library that lacks a symbol version, such as {@code GLIBC_2.34}. */
    TOO_OLD,
    /** A file that the loader cannot load. */
    BROKEN
  }

  /** One native library, and all that the loader would bring in for it. */
  public static final class Library {
    private final String path;
    private final boolean loads;
    private final boolean isUnknown;
    private final String problem;
    private final List<Need> needs;

    private Library(Object struct) {
      Fields fields = new Fields(struct);
      path = fields.text("path");
      loads = fields.flag("loads");
      isUnknown = fields.flag("unknown");
      problem = (String) fields.nullable("problem");
      needs = fields.list("needs", Need::new);
    }

    /**
     * Returns where the library is.
     *
     * @return a path such as {@code app.jar!/linux-x64/libapp.so}
     */
    public String path() {
      return path;
    }

    /**
     * Tells whether this library will load, whatever becomes of the others.
     *
     * @return false also where gpufacts cannot tell, in which case {@link #problem} says why
     */
    public boolean loads() {
      return loads;
    }

    /**
     * Says what keeps this library from loading other than its needs, such as an undefined symbol.
     *
     * @return empty if there is no such fault
     */
    public Optional<String> problem() {
      return Optional.ofNullable(problem);
    }

    /**
     * Returns the libraries that this one needs, directly or through other libraries.
     *
     * @return an unmodifiable list, in the loader's order
     */
    public List<Need> needs() {
      return needs;
    }

    /** Returns the path and the answer. */
    @Override
    public String toString() {
      if (isUnknown) {
        return Text.inert(path) + ": cannot tell";
      }
      return Text.inert(path) + (loads ? ": loads" : ": will not load");
    }
  }

  /** A library that another one needs. */
  public static final class Need {
    private final String name;
    private final String neededBy;
    private final Status status;
    private final String path;
    private final String remedy;

    private Need(Object struct) {
      Fields fields = new Fields(struct);
      name = fields.text("name");
      neededBy = fields.text("neededBy");
      status = Fields.constant(Status.class, fields.text("status"));
      path = (String) fields.nullable("path");
      remedy = (String) fields.nullable("remedy");
    }

    /**
     * Returns the name that is asked for.
     *
     * @return a name such as {@code libcublas.so.12}
     */
    public String name() {
      return name;
    }

    /**
     * Returns the library that has this need.
     *
     * @return the path of the first library that has it; for {@link Status#TOO_OLD}, the path of
     *     the one that needs the newer version
     */
    public String neededBy() {
      return neededBy;
    }

    /**
     * Returns what the loader finds.
     *
     * @return the status
     */
    public Status status() {
      return status;
    }

    /**
     * Returns the file that the loader finds.
     *
     * @return empty if the library is missing
     */
    public Optional<String> path() {
      return Optional.ofNullable(path);
    }

    /**
     * Returns what to do.
     *
     * @return empty if the need is met
     */
    public Optional<String> remedy() {
      return Optional.ofNullable(remedy);
    }

    /** Returns the name, the status and any remedy, on one line. */
    @Override
    public String toString() {
      return Text.inert(name)
          + ": "
          + status
          + (remedy == null ? "" : ". " + Text.printable(remedy));
    }
  }
}
