package ai.gpufacts.testkit.internal;

import ai.gpufacts.internal.SimulationFiles;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Starts a JVM like this one on a simulated machine, and has {@link ChildTest} run a test there.
 */
final class ChildJvm {
  /**
   * The JVM options that the child must not inherit. This JVM already holds the port of a debugger
   * or of JMX, and Gradle's security manager works only in Gradle's own workers.
   */
  private static final Pattern NOT_PASSED_ON =
      Pattern.compile(
          "-agentlib:jdwp.*|-Xrunjdwp.*|-Dcom\\.sun\\.management\\..*"
              + "|-Djava\\.security\\.manager=worker\\..*");

  /**
   * Linux allows 131,071 bytes in one argument. Windows allows 32,767 characters in a command line,
   * of which the class path may take half.
   */
  private static final int LONGEST_CLASS_PATH = File.separatorChar == '/' ? 131_071 : 16_000;

  private static final String DEBUG_PORT = "gpufacts.simulate.debugPort";

  private ChildJvm() {}

  static Outcomes run(String machine, ExtensionContext test) throws Exception {
    File folder = Files.createTempDirectory("gpufacts-test").toFile();
    try {
      File log = new File(folder, "log");
      ChildTest.writeProperties(folder);
      List<String> command =
          command(machine, classPath(test.getRequiredTestClass().getClassLoader(), folder));
      command.addAll(
          Arrays.asList(ChildTest.class.getName(), test.getUniqueId(), folder.getPath()));
      ProcessBuilder builder = new ProcessBuilder(command);
      // The CUDA variables are about the real GPUs, not the simulated ones. The JVM options in the
      // other variables are already in the command, and would apply twice.
      builder
          .environment()
          .keySet()
          .removeAll(
              Arrays.asList(
                  "CUDA_VISIBLE_DEVICES",
                  "CUDA_DEVICE_ORDER",
                  "JAVA_TOOL_OPTIONS",
                  "JDK_JAVA_OPTIONS",
                  "_JAVA_OPTIONS"));
      // The child's output goes to a file and then to System.out, because a test runner may use
      // the process's real standard output for its own protocol.
      Process child = builder.redirectErrorStream(true).redirectOutput(log).start();
      try {
        child.getOutputStream().close();
        return ChildTest.readOutcomes(folder, child.waitFor());
      } finally {
        child.destroy();
        Files.copy(log.toPath(), System.out);
      }
    } finally {
      SimulationFiles.removeFolder(folder);
    }
  }

  private static List<String> command(String machine, String classPath) {
    List<String> command = new ArrayList<>();
    command.add(Paths.get(System.getProperty("java.home"), "bin", "java").toString());
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(option -> !NOT_PASSED_ON.matcher(option).matches())
        .forEach(command::add);
    Integer port = Integer.getInteger(DEBUG_PORT);
    if (port != null) {
      System.err.println(
          "The JVM that simulates " + machine + " waits for a debugger on port " + port + ".");
      command.add(
          "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:" + port);
    }
    command.addAll(Arrays.asList("-Dgpufacts.simulate=" + machine, "-cp", classPath));
    return command;
  }

  /**
   * Builds the child's class path. {@code java.class.path} is not enough: Maven's Surefire leaves
   * JUnit's launcher out of it, and other runners leave out the tests too. So the entries that the
   * test's class loader can see are added.
   */
  private static String classPath(ClassLoader loader, File scratch)
      throws IOException, URISyntaxException {
    Set<String> entries = new LinkedHashSet<>();
    entries.addAll(Arrays.asList(System.getProperty("java.class.path").split(File.pathSeparator)));
    for (URL folder : Collections.list(loader.getResources(""))) {
      if (folder.getProtocol().equals("file")) {
        entries.add(Paths.get(folder.toURI()).toString());
      }
    }
    for (URL manifest : Collections.list(loader.getResources("META-INF/MANIFEST.MF"))) {
      if (manifest.getProtocol().equals("jar")) {
        URL jar = ((JarURLConnection) manifest.openConnection()).getJarFileURL();
        entries.add(Paths.get(jar.toURI()).toString());
      }
    }
    String whole = String.join(File.pathSeparator, entries);
    boolean fits = whole.getBytes(StandardCharsets.UTF_8).length <= LONGEST_CLASS_PATH;
    return fits ? whole : jarThatNames(entries, new File(scratch, "class-path.jar"));
  }

  private static String jarThatNames(Set<String> entries, File jar) throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    Stream<String> urls = entries.stream().map(entry -> new File(entry).toURI().toASCIIString());
    manifest
        .getMainAttributes()
        .put(Attributes.Name.CLASS_PATH, urls.collect(Collectors.joining(" ")));
    new JarOutputStream(Files.newOutputStream(jar.toPath()), manifest).close();
    return jar.getPath();
  }
}
