package ai.gpufacts.gradle;

import java.io.File;
import org.gradle.api.Project;
import org.gradle.api.logging.Logging;
import org.gradle.api.provider.MapProperty;
import org.gradle.api.provider.Provider;
import org.gradle.api.services.BuildService;
import org.gradle.api.services.BuildServiceParameters;
import org.gradle.tooling.events.FinishEvent;
import org.gradle.tooling.events.OperationCompletionListener;
import org.gradle.tooling.events.SkippedResult;
import org.gradle.tooling.events.task.TaskFinishEvent;

/**
 * Ends a build with one total of its Rust and Java tests, which Gradle does not print. It reads the
 * files that the tasks leave, so that a task which was up to date counts too.
 */
public abstract class TestTotals
    implements BuildService<TestTotals.Projects>, OperationCompletionListener, AutoCloseable {
  /** Where the projects are. */
  public interface Projects extends BuildServiceParameters {
    /** The folder of each project, by the project's path. */
    MapProperty<String, File> getFolders();
  }

  private final Tally tally = new Tally();

  static Provider<TestTotals> of(Project root) {
    return root.getGradle()
        .getSharedServices()
        .registerIfAbsent(
            "testTotals",
            TestTotals.class,
            service -> {
              for (Project project : root.getSubprojects()) {
                service
                    .getParameters()
                    .getFolders()
                    .put(project.getPath(), project.getProjectDir());
              }
            });
  }

  /** The folder in which Gradle leaves the results of a test task. */
  static File resultsOf(File projectFolder, String task) {
    return new File(projectFolder, "build/test-results/" + task);
  }

  @Override
  public synchronized void onFinish(FinishEvent event) {
    if (event instanceof TaskFinishEvent task && !(task.getResult() instanceof SkippedResult)) {
      String path = task.getDescriptor().getTaskPath();
      int colon = path.lastIndexOf(':');
      File project = getParameters().getFolders().get().get(path.substring(0, colon));
      if (project != null) {
        tally.add(resultsOf(project, path.substring(colon + 1)));
      }
    }
  }

  @Override
  public synchronized void close() {
    tally.lines().forEach(Logging.getLogger(TestTotals.class)::quiet);
  }
}
