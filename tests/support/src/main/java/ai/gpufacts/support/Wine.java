package ai.gpufacts.support;

import static ai.gpufacts.support.Needs.fetched;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A Windows machine under Wine, with a real Windows JVM and the release's files.
 *
 * <p>Setting up Wine's prefix takes seconds, so the tests in a JVM share one, and use it one at a
 * time. Each new instance starts with no driver and an empty temporary folder.
 */
public final class Wine {
  /** A driver release as Windows numbers them. */
  public static final String RELEASE = "581.57";

  private static final List<Path> INSTALLED = new ArrayList<>();
  private static Path prefix;

  /** The JVM's {@code java.io.tmpdir}. */
  public final Path temp;

  /** The current folder of each program. */
  public final Path folder;

  private final Map<String, String> variables = new HashMap<>();
  private final List<String> options = new ArrayList<>();

  /** Removes what earlier instances installed. */
  public Wine() throws IOException, InterruptedException {
    folder = Places.newFolder();
    temp = Files.createDirectory(Places.newFolder().resolve("Zoë's temp, été"));
    String unset =
        "CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER CUDA_HOME CUDA_PATH CONDA_PREFIX DISPLAY";
    Arrays.stream(unset.split(" ")).forEach(name -> env(name, null));
    // Without the overrides, Wine offers to download two runtimes and writes desktop menus.
    env("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=;opencl=n,b");
    env("WINEDEBUG", "-all").env("LC_ALL", "C.UTF-8");
    if (prefix == null) {
      boot();
    }
    env("WINEPREFIX", prefix).jvmOption("-Djava.io.tmpdir=" + path(temp));
    for (Path file : INSTALLED) {
      Files.deleteIfExists(file);
    }
    INSTALLED.clear();
  }

  private void boot() throws IOException, InterruptedException {
    Path fresh = Places.newFolder();
    env("WINEPREFIX", fresh).command("wineboot", "--init").run().succeeded();
    Path shim = fresh.resolve("drive_c/windows/system32/bcryptprimitives.dll");
    if (!Files.exists(shim)) {
      compile(shim, Places.checkout("tests/support/src/main/c/process_prng.c"));
    }
    prefix = fresh;
  }

  /** A file of the release build for Windows. */
  public static Path built(String name) {
    return Places.checkout("native/build/release/windows-x86_64").resolve(name);
  }

  /** The name under which Windows programs know a file of this machine. */
  public static String path(Path file) {
    return "Z:" + file.toAbsolutePath().toString().replace('/', '\\');
  }

  /** Builds a DLL or a program with Zig's C compiler, from sources, libraries and flags. */
  public static Path compile(Path file, Object... inputs) throws IOException, InterruptedException {
    Path output = Places.newFolder().resolve(file.getFileName());
    new Command(fetched("zig/ziglang/zig"), "cc", "-target", "x86_64-windows-gnu", "-s")
        .add(file.toString().endsWith(".exe") ? "-mconsole" : "-shared")
        .add(inputs)
        .add("-o", output)
        .run()
        .succeeded();
    Files.createDirectories(file.getParent());
    return Files.copy(output, file, REPLACE_EXISTING);
  }

  /** Installs the stand-in as the driver, from lines as {@link StandIn} takes them. */
  public Wine withDriver(String... description) throws IOException {
    List<String> lines = new ArrayList<>(Arrays.asList(description));
    lines.add(0, "release " + RELEASE);
    Files.write(onDriveC("windows/system32/machine.txt"), lines);
    Files.copy(built("gpufacts_standin.dll"), onDriveC("windows/system32/nvcuda.dll"));
    Files.copy(built("gpufacts_standin.dll"), onDriveC("windows/system32/nvml.dll"));
    return this;
  }

  /**
   * Returns a path on drive C at which there is no file yet. The next instance deletes whatever is
   * put there.
   */
  public Path onDriveC(String name) throws IOException {
    Path file = prefix.resolve("drive_c").resolve(name);
    Files.createDirectories(file.getParent());
    Files.deleteIfExists(file);
    INSTALLED.add(file);
    return file;
  }

  /** Sets a variable, or removes it for null. Wine puts {@code WINEPATH} in front of PATH. */
  public Wine env(String name, Object value) {
    variables.put(name, value == null ? null : value.toString());
    return this;
  }

  public Wine jvmOption(String option) {
    options.add(option);
    return this;
  }

  /** Runs a Windows program. */
  public Command command(Object... words) {
    return new Command(Needs.program("wine")).add(words).env(variables).in(folder).withinMinutes(5);
  }

  /** Runs the Windows JVM under -Xcheck:jni. */
  public Command java(Object... arguments) {
    Path java = fetched("jdk-windows/Library/lib/jvm/bin/java.exe");
    return command(java, "-Xcheck:jni", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx512m")
        .add(options)
        .add(arguments);
  }

  /** Runs the scenario in a new Windows JVM, and fails if it fails or JNI is misused. */
  public Outcome run(Scenario scenario) throws IOException, InterruptedException {
    String classPath =
        Arrays.stream(Places.classPath().split(File.pathSeparator))
            .map(entry -> "Z:" + entry)
            .collect(Collectors.joining(";", "\"", "\""));
    // Spark's class path is too long for a command line on Windows.
    Path words = Files.write(Places.newFolder().resolve("words"), Arrays.asList("-cp", classPath));
    Command child = java("@" + path(words), Scenario.class.getName());
    return Machine.usedJniRightly(child.input(Values.serialise(scenario)).run().succeeded());
  }

  /** Runs the command line from the jar. */
  public Outcome jar(Object... arguments) throws IOException, InterruptedException {
    return Machine.usedJniRightly(java("-jar", path(Places.jar())).add(arguments).run());
  }

  /** Runs gpufacts.exe. */
  public Outcome binary(Object... arguments) throws IOException, InterruptedException {
    return command(built("gpufacts.exe")).add(arguments).run();
  }
}
