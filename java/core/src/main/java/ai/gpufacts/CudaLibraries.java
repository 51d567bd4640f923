package ai.gpufacts;

import ai.gpufacts.internal.Fields;
import ai.gpufacts.internal.HandOff;
import ai.gpufacts.internal.LibrariesNatives;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds the libraries that a native library needs and the system's loader would miss, and loads
 * them. The application's own {@code System.load} then works with no variable and no restart.
 *
 * <pre>{@code
 * CudaLibraries.neededBy(OrtEnvironment.class).load();
 * }</pre>
 *
 * <p>The search takes one set that suits this driver and its GPUs, from one installation if one has
 * them all. It tries the folders of {@link #searching} and of the property {@code
 * gpufacts.cuda.path}, then the active Python or conda environment, and then the usual places of
 * toolkits. What is loaded already, or what the loader would find, always wins.
 *
 * <p>The search runs once, at the first method that needs its answer, and only {@link #load}
 * changes the process. Those methods throw {@code UncheckedIOException} if the jar or file cannot
 * be read, and {@link CudaException} if gpufacts' own native library cannot be loaded. An instance
 * may be shared between threads.
 */
public final class CudaLibraries {
  private static final String PROPERTY = "gpufacts.cuda.path";

  private final String kind;
  private final String[] subject;
  private final List<String> folders;
  private volatile Fields found;

  private CudaLibraries(String kind, String[] subject, List<String> folders) {
    this.kind = kind;
    this.subject = subject;
    this.folders = folders;
  }

  /**
   * Stands for what the native libraries in a class's jar need, as {@link LibraryNeeds#of(Class)}
   * finds them. The class is not initialised.
   *
   * @param type a class of the project, such as {@code OrtEnvironment}
   * @return the libraries, which have not been searched for yet
   */
  public static CudaLibraries neededBy(Class<?> type) {
    try {
      return new CudaLibraries("class", LoadEvidence.urls(type), Collections.emptyList());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Stands for what a native library needs, or those in a jar or folder.
   *
   * @param path a path of the default file system
   * @return the libraries, which have not been searched for yet
   */
  public static CudaLibraries neededBy(Path path) {
    return new CudaLibraries("file", new String[] {name(path)}, Collections.emptyList());
  }

  /**
   * Stands for some libraries, and for all that they need.
   *
   * @param names names such as {@code libcudnn.so.9}, or {@code cudnn64_9.dll} on Windows
   * @return the libraries, which have not been searched for yet
   * @throws IllegalArgumentException if there is no name, or one is empty or is a path
   */
  public static CudaLibraries named(String... names) {
    if (names.length == 0) {
      throw new IllegalArgumentException("name at least one library, such as libcudnn.so.9");
    }
    for (String name : names) {
      if (name.trim().isEmpty() || name.contains("/") || name.contains("\\")) {
        throw new IllegalArgumentException(
            "\"" + Text.printable(name) + "\" is no library's name, such as libcudnn.so.9");
      }
    }
    return new CudaLibraries("names", names.clone(), Collections.emptyList());
  }

  private static String name(Path path) {
    try {
      return FileReading.name(path);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Adds a folder to search after those added so far, and before the property's and all others.
   *
   * @param folder a folder of libraries, a toolkit, an environment or a {@code site-packages}
   * @return a new instance, which has not searched yet
   */
  public CudaLibraries searching(Path folder) {
    List<String> more = new ArrayList<>(folders);
    more.add(name(folder));
    return new CudaLibraries(kind, subject, more);
  }

  /**
   * Returns the files that {@link #load} loads, each after those that it needs.
   *
   * @return an unmodifiable list, without what the loader finds by itself
   */
  public List<Path> paths() {
    return Collections.unmodifiableList(new ArrayList<>(origins().keySet()));
  }

  /**
   * Returns how each of the {@link #paths} was found.
   *
   * @return an unmodifiable map to {@code named}, to {@code default}, or to the name of a variable
   *     such as {@code VIRTUAL_ENV}
   */
  public Map<Path, String> origins() {
    return byPath("supplied", "foundThrough");
  }

  /**
   * Returns the copies that the search would not take, such as one that anyone could replace or one
   * that is too new for the driver.
   *
   * @return an unmodifiable map to the reason for each, which is for people and may change
   */
  public Map<Path, String> refused() {
    return byPath("refused", "reason");
  }

  /**
   * Returns the libraries of which neither the loader nor the search has a usable copy.
   *
   * @return their names, in an unmodifiable list
   */
  public List<String> missing() {
    return found().texts("missing");
  }

  /**
   * Returns whether the application would load after {@link #load}.
   *
   * @return false if a library or a symbol is missing, or if there is no native library to load
   */
  public boolean isComplete() {
    return found().flag("loads");
  }

  /**
   * Loads the {@link #paths} for the rest of the process. It is safe to call this again, from any
   * thread or class loader.
   *
   * @throws CudaException named {@code MISSING_LIBRARIES}, with what to install, unless the set
   *     {@link #isComplete is complete}; nothing has been loaded then. It is named {@code
   *     LOAD_FAILED} if the system refuses a file.
   */
  public void load() {
    if (!isComplete()) {
      throw new CudaException(0, "MISSING_LIBRARIES", "No library was loaded.\n" + this);
    }
    List<Fields> all = found().structs("supplied");
    String[] names = all.stream().map(it -> it.text("name")).toArray(String[]::new);
    String[] files = all.stream().map(it -> it.text("path")).toArray(String[]::new);
    Object fault = HandOff.call(() -> LibrariesNatives.load(names, files));
    if (fault != null) {
      throw new CudaException(0, "LOAD_FAILED", Text.printable((String) fault));
    }
  }

  private Map<Path, String> byPath(String list, String key) {
    Map<Path, String> values = new LinkedHashMap<>();
    for (Fields item : found().structs(list)) {
      values.put(Paths.get(item.text("path")), item.text(key));
    }
    return Collections.unmodifiableMap(values);
  }

  /** Two threads may both search, which is harmless, while a lock would hold a carrier. */
  private Fields found() {
    if (found == null) {
      List<String> all = new ArrayList<>(folders);
      Collections.addAll(all, System.getProperty(PROPERTY, "").split(File.pathSeparator));
      all.removeAll(Collections.singleton(""));
      Cuda.link(LibrariesNatives.class);
      Object reading =
          HandOff.call(() -> LibrariesNatives.find(kind, subject, all.toArray(new String[0])));
      try {
        found = new Fields(FileReading.answer(reading));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return found;
  }

  /** Returns what was found, refused and is missing, as {@code gpufacts needs} prints it. */
  @Override
  public String toString() {
    return found().text("text");
  }
}
