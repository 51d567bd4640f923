package example;

import ai.gpufacts.CudaLibraries;
import ai.gpufacts.Requirement;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** Loads the one of this jar's native builds that suits the machine. */
final class NativeBuilds {
  private NativeBuilds() {}

  static void load() throws IOException {
    Map<String, Requirement> builds = new LinkedHashMap<>();
    builds.put("cuda13", Requirement.parse("cuda=13.5"));
    builds.put("cuda12", Requirement.parse("cuda=12.9"));
    String name = Requirement.best(builds).orElse(null);
    if (name == null) {
      throw new IllegalStateException("No build runs here: " + builds.get("cuda12").unmet());
    }
    Path build = unpack(name);
    CudaLibraries.neededBy(build).load();
    System.load(build.toString());
  }

  private static Path unpack(String name) throws IOException {
    String fileName = System.mapLibraryName("kernels-" + name);
    Path file = Files.createTempDirectory("kernels").resolve(fileName);
    file.getParent().toFile().deleteOnExit();
    file.toFile().deleteOnExit();
    try (InputStream build = NativeBuilds.class.getResourceAsStream(fileName)) {
      Files.copy(build, file);
    }
    return file;
  }
}
