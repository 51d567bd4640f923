package ai.gpufacts.internal;

import ai.gpufacts.support.Footprint;
import java.io.IOException;
import java.util.Set;
import java.util.stream.Collectors;

/** Prints where the library loaded from, or why it did not. For JVMs that need a wrapper. */
final class LoadProbe {
  private LoadProbe() {}

  public static void main(String[] arguments) throws Exception {
    try {
      NativeLibrary.link(CudaNatives.class);
      CudaNatives.getDriverVersion();
      mappedLibraries().forEach(System.out::println);
    } catch (NativeLibraryException e) {
      System.out.println(e.getMessage());
    }
    if (arguments.length > 0) {
      new ProcessBuilder("sh", "-c", "kill -KILL $PPID").start().waitFor();
    }
  }

  /** The path of each copy of the JNI library in this process. */
  static Set<String> mappedLibraries() throws IOException {
    return Footprint.mappings().stream()
        .filter(line -> line.contains("libgpufacts_jni.so"))
        .map(line -> line.substring(line.indexOf('/')))
        .collect(Collectors.toSet());
  }
}
