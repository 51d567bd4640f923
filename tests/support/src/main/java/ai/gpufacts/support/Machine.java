package ai.gpufacts.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The driver and environment under which child processes run. */
public final class Machine {
  public static final String SKIP_KERNEL_FILES = "GPUFACTS_SKIP_KERNEL_FILES";

  /** A complaint of -Xcheck:jni, unless JNA caused it. */
  private static final String JNI_WARNING =
      "(?m)^(WARNING|FATAL ERROR)( in native method|: JNI).*\\n"
          + "(?!(\\t(at j|- ).*\\n)*\\tat com\\.sun\\.jna)";

  private final Map<String, String> variables = new HashMap<>();
  private final List<String> options = new ArrayList<>();
  private final List<Object> launcher = new ArrayList<>();
  private Path java = Places.java();

  private Machine() {
    env("CUDA_VISIBLE_DEVICES", null).env("CUDA_DEVICE_ORDER", null).env("COLUMNS", null);
  }

  /** This machine as it is. */
  public static Machine host() {
    return new Machine();
  }

  public static Machine realCard() {
    Needs.realGpu();
    return host();
  }

  public static Machine withoutDriver() {
    Needs.that(!Needs.hasRealGpu(), "a machine with no NVIDIA driver");
    return host();
  }

  /** A machine with the stand-in driver, from lines as {@link StandIn} takes them. */
  public static Machine simulated(String... description) throws IOException {
    return new StandIn(description).machine();
  }

  /** Sets a variable, or removes it for null. */
  public Machine env(String name, Object value) {
    variables.put(name, value == null ? null : value.toString());
    return this;
  }

  /**
   * Removes the variables by which this machine's own toolkits and drivers would be found first.
   */
  public Machine withPlainEnvironment() {
    String names =
        "CUDA_HOME CUDA_PATH CUDA_ROOT NVHPC_CUDA_HOME CONDA_PREFIX PYTHONPATH VIRTUAL_ENV";
    Arrays.stream(names.split(" ")).forEach(name -> env(name, null));
    variables.putIfAbsent("LD_LIBRARY_PATH", null);
    return env("PATH", "/usr/bin:/bin").env("HOME", "/home/user");
  }

  /** Makes the system's loader search this folder before the others. */
  public Machine searchFirst(Path folder) {
    String rest = variables.getOrDefault("LD_LIBRARY_PATH", System.getenv("LD_LIBRARY_PATH"));
    return env("LD_LIBRARY_PATH", rest == null ? folder : folder + ":" + rest);
  }

  /** Makes the question of the compute capability skip the kernel's files, and go to NVML. */
  public Machine withoutKernelFiles() {
    return env(SKIP_KERNEL_FILES, 1);
  }

  public Machine jvmOption(String option) {
    options.add(option);
    return this;
  }

  /** Puts these words in front of each command that starts a JVM. */
  public Machine startJavaWith(Object... words) {
    launcher.addAll(Arrays.asList(words));
    return this;
  }

  /** Starts JVMs with this {@code java} in place of the one that runs the tests. */
  public Machine withJava(Path program) {
    java = program;
    return this;
  }

  public Command command(Object... words) {
    return new Command(words).env(variables);
  }

  public Command java(Object... arguments) {
    List<Object> start = new ArrayList<>(launcher);
    start.add(java);
    return command(start.toArray()).add(options).add(arguments);
  }

  /** Runs the scenario in a new JVM under -Xcheck:jni, and fails if it fails or JNI is misused. */
  public Outcome run(Scenario scenario) throws IOException, InterruptedException {
    Command child = java("-Xcheck:jni", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
    for (String property : Arrays.asList("tests.checkout", "tests.native")) {
      child.add("-D" + property + "=" + System.getProperty(property));
    }
    child.add("-cp", Places.classPath(), Scenario.class.getName());
    return usedJniRightly(child.input(Values.serialise(scenario)).run().succeeded());
  }

  /** Runs the command line from the jar. */
  public Outcome jar(Object... arguments) throws IOException, InterruptedException {
    return usedJniRightly(java("-Xcheck:jni", "-jar", Places.jar()).add(arguments).run());
  }

  /** Runs the command line's own binary. */
  public Outcome binary(Object... arguments) throws IOException, InterruptedException {
    return command(Places.built("gpufacts")).add(arguments).run();
  }

  static Outcome usedJniRightly(Outcome outcome) {
    assertThat(outcome.out + outcome.err).doesNotContainPattern(JNI_WARNING);
    return outcome;
  }
}
