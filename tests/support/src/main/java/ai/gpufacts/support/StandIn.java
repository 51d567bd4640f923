package ai.gpufacts.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;

/** The stand-in driver, installed in a folder as NVIDIA installs the real one. */
public final class StandIn {
  public static final String RELEASE = "580.178.04";
  public static final String PTX_COMPILER = "libnvidia-ptxjitcompiler.so.1";

  private static final String LIBCUDA = "libcuda.so.1";
  private static final String NVML = "libnvidia-ml.so.1";
  private static final String MIG_QUESTION = "nvmlDeviceGetMigMode";
  private static final String WEAR_QUESTION = "nvmlDeviceGetRemappedRows";

  public final Path folder;

  /** The lines are described in native/standin/src/machine.rs. */
  public StandIn(String... description) throws IOException {
    Needs.linux();
    folder = Files.createDirectory(Places.newFolder().resolve("a driver"));
    Path library = Places.built("libgpufacts_standin.so");
    Files.copy(library, folder.resolve(NVML));
    Path libcuda = Files.copy(library, folder.resolve("libcuda.so." + RELEASE));
    Files.createSymbolicLink(folder.resolve(LIBCUDA), libcuda.getFileName());
    // The doctor reads only the start of this file, and the stand-in never loads it.
    Files.write(folder.resolve(PTX_COMPILER), "\177ELF".getBytes(ISO_8859_1));
    Files.write(folder.resolve("machine.txt"), Arrays.asList(description));
    Files.createFile(folder.resolve("calls.log"));
  }

  /** Renames the file behind libcuda.so.1. */
  public StandIn libcudaNamed(String name) throws IOException {
    Path link = folder.resolve(LIBCUDA);
    Files.move(link.toRealPath(), folder.resolve(name));
    Files.delete(link);
    Files.createSymbolicLink(link, Paths.get(name));
    return this;
  }

  /** Leaves an NVML that cannot load, which also hides a real one further down the search path. */
  public StandIn withoutNvml() throws IOException {
    Files.write(folder.resolve(NVML), new byte[0]);
    return this;
  }

  /** Misspells a function in the library's symbol table, so that the loader cannot find it. */
  public StandIn withoutSymbol(String name) throws IOException {
    Path file = folder.resolve(name.startsWith("nvml") ? NVML : LIBCUDA);
    String bytes = new String(Files.readAllBytes(file), ISO_8859_1);
    String changed = bytes.replace("\0" + name + "\0", "\0_" + name.substring(1) + "\0");
    if (changed.equals(bytes)) {
      throw new IllegalArgumentException("the stand-in has no " + name);
    }
    Files.write(file, changed.getBytes(ISO_8859_1));
    return this;
  }

  public Machine machine() {
    // The kernel's files are skipped, since on a machine with a real driver of the same release
    // they would describe the real card.
    return Machine.host().searchFirst(folder).withoutKernelFiles();
  }

  /**
   * The calls with a side effect or a cost that any process has made, except those that {@link
   * #migQuestions} and {@link #wearQuestions} count.
   */
  public List<String> calls() throws IOException {
    return log().stream()
        .filter(call -> !call.equals(MIG_QUESTION) && !call.equals(WEAR_QUESTION))
        .collect(Collectors.toList());
  }

  /** How often any process has asked for a GPU's MIG mode. */
  public int migQuestions() throws IOException {
    return Collections.frequency(log(), MIG_QUESTION);
  }

  /** How often any process has asked for a GPU's remapped rows. */
  public int wearQuestions() throws IOException {
    return Collections.frequency(log(), WEAR_QUESTION);
  }

  private List<String> log() throws IOException {
    return Files.readAllLines(folder.resolve("calls.log"));
  }
}
