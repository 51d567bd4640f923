package ai.gpufacts.gradle;

import java.util.List;
import java.util.Map;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.artifacts.VersionCatalog;
import org.gradle.api.artifacts.VersionCatalogsExtension;
import org.gradle.api.artifacts.dsl.DependencyHandler;
import org.gradle.api.tasks.compile.JavaCompile;
import org.gradle.api.tasks.testing.Test;
import org.gradle.api.tasks.testing.logging.TestExceptionFormat;
import org.gradle.api.tasks.testing.logging.TestLogging;

/** What every Java project shares: Java 8 bytecode, strict compilation, and JUnit. */
public final class JavaConventions implements Plugin<Project> {
  @Override
  public void apply(Project project) {
    project.getPluginManager().apply(ProjectIdentity.class);
    project.getPluginManager().apply("java-library");
    project.getTasks().withType(JavaCompile.class).configureEach(JavaConventions::compileStrictly);
    project.getTasks().withType(Test.class).configureEach(JavaConventions::useJunit);
    project.getTasks().named("test", Test.class, JavaConventions::keepQuick);

    VersionCatalog libs =
        project.getExtensions().getByType(VersionCatalogsExtension.class).named("libs");
    DependencyHandler dependencies = project.getDependencies();
    dependencies.add("testImplementation", dependencies.project(Map.of("path", ":test-support")));
    dependencies.add("testRuntimeOnly", libs.findLibrary("junit-launcher").orElseThrow());
  }

  private static void compileStrictly(JavaCompile task) {
    task.getOptions().getRelease().set(8);
    task.getOptions().setEncoding("UTF-8");
    // "options" warns that Java 8 is old, "processing" of annotations that nothing processes, and
    // "path" of jars that other jars' manifests name.
    task.getOptions()
        .getCompilerArgs()
        .addAll(List.of("-Xlint:all,-options,-processing,-path", "-Werror"));
  }

  private static void keepQuick(Test task) {
    task.useJUnitPlatform(junit -> junit.excludeTags(ReleaseChecks.TAG));
    task.systemProperty("tests.quick", true);
  }

  private static void useJunit(Test task) {
    task.useJUnitPlatform();
    // These JVMs are short-lived, and the optimising compiler would only take a core from others.
    task.jvmArgs("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
    NativeFiles.giveTo(task, task);
    task.getInputs()
        .property("ci", task.getProject().getProviders().environmentVariable("CI").orElse(""));
    for (TestLogging level : List.of(task.getTestLogging(), task.getTestLogging().getQuiet())) {
      level.events("failed");
      level.setExceptionFormat(TestExceptionFormat.FULL);
    }
  }
}
