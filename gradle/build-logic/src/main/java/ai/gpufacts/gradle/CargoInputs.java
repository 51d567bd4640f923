package ai.gpufacts.gradle;

import java.util.List;
import org.gradle.api.Project;
import org.gradle.api.Task;
import org.gradle.api.file.ConfigurableFileTree;
import org.gradle.api.tasks.PathSensitivity;

/** The sources and the compiler that any Cargo command's result depends on. */
final class CargoInputs {
  private CargoInputs() {}

  static void declare(Task task, List<String> rustc) {
    Project project = task.getProject();
    ConfigurableFileTree sources = project.fileTree(project.getRootDir());
    sources.include("Cargo.toml", "Cargo.lock", ".cargo/**", "native/*/**");
    sources.exclude(
        "native/build/**", "native/*/tests/**", "native/fuzz/**", "native/**/target/**");
    task.getInputs().files(sources).withPathSensitivity(PathSensitivity.RELATIVE);
    task.getInputs()
        .property(
            "compiler",
            project
                .getProviders()
                .exec(exec -> exec.commandLine(rustc).args("-vV"))
                .getStandardOutput()
                .getAsText());
  }
}
