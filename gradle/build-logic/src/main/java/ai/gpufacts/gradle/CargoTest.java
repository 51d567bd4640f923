package ai.gpufacts.gradle;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.inject.Inject;
import org.gradle.api.DefaultTask;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.VerificationException;
import org.gradle.process.ExecOperations;
import org.gradle.process.ExecResult;

/** Runs the Rust tests. Cargo's output is kept for {@link TestTotals}, and shown on a failure. */
public abstract class CargoTest extends DefaultTask {
  static final String LOG = "cargo.log";

  private final File workspace = getProject().getRootDir();
  private final File results = TestTotals.resultsOf(getProject().getProjectDir(), getName());

  @Inject
  @SuppressWarnings("this-escape")
  public CargoTest() {}

  @Inject
  protected abstract ExecOperations getExec();

  @TaskAction
  void test() throws IOException {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    ExecResult result =
        getExec()
            .exec(
                cargo -> {
                  cargo.commandLine("cargo", "test", "--locked", "--workspace");
                  cargo.args("--quiet", "--no-fail-fast").workingDir(workspace);
                  cargo.setStandardOutput(output).setErrorOutput(output).setIgnoreExitValue(true);
                });
    Path log = Files.createDirectories(results.toPath()).resolve(LOG);
    Files.write(log, output.toByteArray());
    if (result.getExitValue() != 0) {
      getLogger().error(output.toString(StandardCharsets.UTF_8));
      throw new VerificationException("The Rust tests failed.");
    }
  }
}
