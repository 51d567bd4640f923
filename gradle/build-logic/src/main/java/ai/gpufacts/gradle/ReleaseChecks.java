package ai.gpufacts.gradle;

import org.gradle.api.Project;
import org.gradle.api.plugins.JavaPluginExtension;
import org.gradle.api.tasks.SourceSet;
import org.gradle.api.tasks.TaskProvider;
import org.gradle.api.tasks.testing.Test;

/** The tests marked {@code @ReleaseCheck}, which {@code verify} runs and {@code check} does not. */
public final class ReleaseChecks {
  /** The JUnit tag behind that annotation. */
  static final String TAG = "release";

  /** The tag behind {@code @NeedsExtra}, whose tests {@code check} may have skipped. */
  private static final String EXTRA_TAG = "extra";

  private ReleaseChecks() {}

  /** Adds a task that runs the project's release checks, as part of {@code verify}. */
  public static TaskProvider<Test> register(Project project, String name) {
    TaskProvider<Test> task = registerForAllTests(project, name);
    task.configure(test -> test.useJUnitPlatform(junit -> junit.includeTags(TAG, EXTRA_TAG)));
    return task;
  }

  /** Adds a task that runs the project's tests, marked or not, as part of {@code verify}. */
  public static TaskProvider<Test> registerForAllTests(Project project, String name) {
    SourceSet tests =
        project
            .getExtensions()
            .getByType(JavaPluginExtension.class)
            .getSourceSets()
            .getByName("test");
    TaskProvider<Test> task =
        project
            .getTasks()
            .register(
                name,
                Test.class,
                test -> {
                  test.setTestClassesDirs(tests.getOutput().getClassesDirs());
                  test.setClasspath(tests.getRuntimeClasspath());
                });
    project.getTasks().named("verify", verify -> verify.dependsOn(task));
    return task;
  }
}
