package ai.gpufacts.testkit.internal;

import ai.gpufacts.internal.SimulationFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Lays out the files of a simulated machine. Its driver is the stand-in, a library of the testkit
 * that imitates libcuda and NVML.
 */
public final class SimulatedRoot {
  private static final String STAND_IN = "gpufacts_standin";
  private static final Map<String, String> INSTALLED = new HashMap<>();

  private SimulatedRoot() {}

  /**
   * Returns the machine's root folder, which lasts until the JVM exits. Each copy of gpufacts in
   * the JVM calls this method by reflection and gets the same folder, so the copies share one
   * driver as they would a real one.
   */
  public static synchronized String install(String machine) throws IOException {
    return installOnce(machine, () -> Description.parse(machine));
  }

  /**
   * Does the same as {@link #install} for a saved report, which the native library has turned into
   * lines for the stand-in's {@code machine.txt}. {@code lines} is empty if that machine had no
   * driver, and {@code release} is null if it is not known.
   */
  public static synchronized String installSaved(String machine, String release, List<String> lines)
      throws IOException {
    return installOnce(machine, () -> Description.saved(release, lines));
  }

  /** Says why nothing can be simulated on this platform, if that is so. */
  static Optional<String> whyUnsupported() {
    return SimulationFiles.whyUnsupported(SimulatedRoot.class, STAND_IN);
  }

  private static String installOnce(String machine, Supplier<Description> description)
      throws IOException {
    if (!INSTALLED.containsKey(machine)) {
      INSTALLED.put(machine, layOut(description.get()).toString());
    }
    return INSTALLED.get(machine);
  }

  private static Path layOut(Description machine) throws IOException {
    Path standIn = SimulationFiles.unpackLibrary(SimulatedRoot.class, STAND_IN).toPath();
    Path root = standIn.getParent();
    try {
      if (File.separatorChar == '/') {
        layOutLinux(machine, standIn, root);
      } else if (machine.hasDriver()) {
        layOutWindows(machine, standIn, root);
      }
    } catch (IOException e) {
      // A later call lays out a new folder, and needs the room.
      try (Stream<Path> files = Files.walk(root)) {
        files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
      }
      throw e;
    }
    // The JVM deletes in reverse order, so each folder is deleted after its files.
    try (Stream<Path> files = Files.walk(root)) {
      files.forEach(file -> file.toFile().deleteOnExit());
    }
    return root;
  }

  /**
   * The DLLs do not get NVIDIA's names, because Windows would then hand them to every other library
   * in the process that asks for the real driver.
   */
  private static void layOutWindows(Description machine, Path standIn, Path root)
      throws IOException {
    Path system = Files.createDirectories(root.resolve("Windows/System32"));
    Files.write(system.resolve("machine.txt"), machine.lines());
    Files.copy(standIn, system.resolve("simulated-nvml.dll"));
    Files.move(standIn, system.resolve("simulated-nvcuda.dll"));
  }

  private static void layOutLinux(Description machine, Path standIn, Path root) throws IOException {
    Path bus = Files.createDirectories(root.resolve("sys/bus/pci/devices"));
    for (int index = 0; index < machine.gpuCount(); index++) {
      // The addresses must match the stand-in's, which numbers its cards from PCI bus 0x1a.
      Path card = bus.resolve(String.format(Locale.ROOT, "0000:%02x:00.0", 0x1a + index));
      write(card.resolve("vendor"), "0x10de");
      write(card.resolve("class"), "0x030200");
      if (machine.card(index).id.isPresent()) {
        write(card.resolve("device"), "0x" + machine.card(index).id.get());
      }
      if (machine.hasDriver()) {
        Files.createSymbolicLink(card.resolve("driver"), Paths.get("nvidia"));
        write(root.resolve("dev/nvidia" + index), "");
      }
    }
    for (Map.Entry<Integer, String> process : machine.processNames().entrySet()) {
      write(root.resolve("proc/" + process.getKey() + "/comm"), process.getValue());
    }
    if (machine.hasDriver()) {
      installDriver(machine, standIn, root);
    }
  }

  private static void installDriver(Description machine, Path standIn, Path root)
      throws IOException {
    Path libraries = Files.createDirectories(root.resolve("usr/lib"));
    Files.write(libraries.resolve("machine.txt"), machine.lines());
    Files.copy(standIn, libraries.resolve("libnvidia-ml.so.1"));
    Path libcuda = Files.move(standIn, libraries.resolve("libcuda.so." + machine.libraryRelease()));
    Files.createSymbolicLink(libraries.resolve("libcuda.so.1"), libcuda.getFileName());
    write(root.resolve("sys/module/nvidia/version"), machine.kernelModule().toString());
    write(root.resolve("dev/nvidiactl"), "");
    write(root.resolve("dev/nvidia-uvm"), "");
  }

  private static void write(Path file, String line) throws IOException {
    Files.createDirectories(file.getParent());
    Files.write(file, Collections.singleton(line));
    // The file is made readable by all, whatever the umask, because the diagnosis would report a
    // device node that only its owner can use.
    file.toFile().setReadable(true, false);
  }
}
