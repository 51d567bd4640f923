package ai.gpufacts;

import static java.nio.charset.StandardCharsets.UTF_8;

import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Places;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Points the system's OpenCL and Vulkan loaders at chosen drivers, whatever else is installed. */
final class Loaders {
  private Loaders() {}

  /** The name of PoCL's library. */
  static String pocl() throws IOException {
    Path file = Paths.get("/etc/OpenCL/vendors/pocl.icd");
    Needs.extra(Files.exists(file), "PoCL (pocl-opencl-icd)");
    return Files.readAllLines(file).get(0);
  }

  /** The manifest of one of Mesa's Vulkan drivers: "lvp" is lavapipe. */
  static Path mesa(String driver) throws IOException {
    Path folder = Paths.get("/usr/share/vulkan/icd.d");
    try (Stream<Path> files = Files.exists(folder) ? Files.list(folder) : Stream.empty()) {
      Optional<Path> manifest =
          files
              .filter(file -> file.toString().matches(".*/" + driver + "_icd(?!.i686).*"))
              .findAny();
      Needs.extra(manifest.isPresent(), "Mesa's Vulkan drivers (mesa-vulkan-drivers)");
      return manifest.get();
    }
  }

  /** Writes the manifest of a Vulkan driver that is in this library. */
  static Path manifestOf(Object library) throws IOException {
    String json =
        "{'file_format_version': '1.0.0', 'ICD': {'library_path': '%s', 'api_version': '1.3.0'}}";
    byte[] bytes = String.format(json, library).replace('\'', '"').getBytes(UTF_8);
    return Files.write(Places.newFolder().resolve("a driver.json"), bytes);
  }

  static Machine withSoftware(Machine machine) throws IOException {
    return vulkan(opencl(machine, pocl()), mesa("lvp"));
  }

  /** Registers just these libraries. */
  static Machine opencl(Machine machine, Object... libraries) throws IOException {
    // This requires PoCL, because a machine that has it also has an OpenCL loader.
    pocl();
    Path folder = Files.createDirectory(Places.newFolder().resolve("the vendors"));
    for (int index = 0; index < libraries.length; index++) {
      Files.write(folder.resolve(index + ".icd"), (libraries[index] + "\n").getBytes(UTF_8));
    }
    return machine.env("OCL_ICD_VENDORS", folder).env("OCL_ICD_FILENAMES", null);
  }

  /** Registers just these manifests. */
  static Machine vulkan(Machine machine, Path... manifests) throws IOException {
    // This requires lavapipe, because a machine that has it also has a Vulkan loader.
    mesa("lvp");
    String files = Arrays.stream(manifests).map(Path::toString).collect(Collectors.joining(":"));
    return machine.env("VK_DRIVER_FILES", files.isEmpty() ? Places.newFolder() : files);
  }

  /** Hides both loaders behind files that cannot be loaded. */
  static Machine without(Machine machine) throws IOException {
    Needs.linux();
    Path folder = Places.newFolder();
    Files.createFile(folder.resolve("libOpenCL.so.1"));
    Files.createFile(folder.resolve("libvulkan.so.1"));
    return machine.searchFirst(folder);
  }
}
