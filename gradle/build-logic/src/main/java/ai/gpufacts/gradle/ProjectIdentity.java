package ai.gpufacts.gradle;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.inject.Inject;
import org.gradle.api.GradleException;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.file.RegularFile;
import org.gradle.build.event.BuildEventsListenerRegistry;

/** What every project has: the group, the version from Cargo.toml, and the two levels of checks. */
public abstract class ProjectIdentity implements Plugin<Project> {
  private static final Pattern SEMANTIC_VERSION =
      Pattern.compile("(?m)^version = \"(\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?)\"");

  @Inject
  protected abstract BuildEventsListenerRegistry getEvents();

  @Override
  public void apply(Project project) {
    project.getPluginManager().apply("base");
    project
        .getTasks()
        .register(
            "verify", task -> task.setDescription("Runs the checks that only a release needs."));
    if (project == project.getRootProject()) {
      getEvents().onTaskCompletion(TestTotals.of(project));
    }
    RegularFile manifest = project.getLayout().getSettingsDirectory().file("Cargo.toml");
    String text = project.getProviders().fileContents(manifest).getAsText().get();
    Matcher version = SEMANTIC_VERSION.matcher(text);
    if (!version.find()) {
      throw new GradleException(manifest + " has no version of the form MAJOR.MINOR.PATCH");
    }
    project.setGroup(project.getProviders().gradleProperty("group").getOrElse("ai.gpufacts"));
    project.setVersion(version.group(1));
  }
}
