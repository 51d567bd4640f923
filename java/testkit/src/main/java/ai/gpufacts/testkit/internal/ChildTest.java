package ai.gpufacts.testkit.internal;

import ai.gpufacts.internal.SimulationFiles;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Properties;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** The main class of a {@link ChildJvm}, and the two files by which it talks to its parent. */
public final class ChildTest implements TestExecutionListener {
  private static final String PROPERTIES = "properties";
  private static final String OUTCOME = "outcome";

  private static volatile boolean running;

  private final Outcomes outcomes = new Outcomes();

  private ChildTest() {}

  /** Takes the test's unique id and the folder of the two files. */
  public static void main(String[] arguments) throws IOException {
    running = true;
    Properties parents = new Properties();
    try (InputStream in = Files.newInputStream(Paths.get(arguments[1], PROPERTIES))) {
      parents.load(in);
    }
    parents.forEach(System.getProperties()::putIfAbsent);

    ChildTest outcome = new ChildTest();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectUniqueId(arguments[0]))
                // The parent has already decided that the test is to run.
                .configurationParameter("junit.jupiter.conditions.deactivate", "*")
                .build(),
            outcome);
    try (ObjectOutputStream out =
        new ObjectOutputStream(Files.newOutputStream(Paths.get(arguments[1], OUTCOME)))) {
      out.writeObject(outcome.ifSimulated());
    }
    // The JVM must end even if the test has left threads running.
    System.exit(0);
  }

  /**
   * A failure to load looks like a machine with no GPU, on which the test may have passed. The
   * check follows the test, so that the test can still set the properties that loading reads.
   */
  private Outcomes ifSimulated() {
    try {
      SimulationFiles.checkLoads();
      return outcomes;
    } catch (IllegalStateException notLoaded) {
      return Outcomes.failureOfAll("the simulation", notLoaded);
    }
  }

  @Override
  public synchronized void executionFinished(TestIdentifier test, TestExecutionResult result) {
    outcomes.add(test.getUniqueId(), test.getDisplayName(), result.getThrowable().orElse(null));
  }

  static boolean isRunning() {
    return running;
  }

  /**
   * Saves the system properties for the child. The JVM's options do not hold them all, because test
   * runners set some after the JVM has started.
   */
  static void writeProperties(File folder) throws IOException {
    Properties texts = new Properties();
    System.getProperties()
        .stringPropertyNames()
        .forEach(name -> texts.setProperty(name, System.getProperty(name, "")));
    try (OutputStream out = Files.newOutputStream(folder.toPath().resolve(PROPERTIES))) {
      texts.store(out, null);
    }
  }

  static Outcomes readOutcomes(File folder, int status) throws IOException, ClassNotFoundException {
    Path file = folder.toPath().resolve(OUTCOME);
    if (!Files.exists(file)) {
      return Outcomes.failureOfAll(
          "the JVM", new AssertionError("ended early, with status " + status + "; see the output"));
    }
    try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(file))) {
      return (Outcomes) in.readObject();
    }
  }
}
