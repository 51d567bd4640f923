package ai.gpufacts.gradle;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.inject.Inject;
import org.gradle.api.DefaultTask;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.file.FileSystemOperations;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.OutputDirectory;
import org.gradle.api.tasks.PathSensitivity;
import org.gradle.api.tasks.TaskAction;
import org.gradle.process.ExecOperations;
import org.gradle.process.ExecSpec;

/** Builds the Cargo workspace for each platform of a release, repeatably. */
public abstract class ReleaseBuild extends DefaultTask {
  private static final String GLIBC = "2.17";
  private static final String STANDARD_SOURCE = ".tools/cross-rust/lib/rustlib/src/rust";

  private final File workspace = getProject().getRootDir();
  private final File standardSource = new File(workspace, STANDARD_SOURCE);
  private final File windowsLinker = new File(workspace, "gradle/link-for-windows.sh");
  private final List<String> cargo = CrossTools.command(getProject(), "cargo");

  /** Declares all that Cargo's output depends on, so that Gradle can skip the task. */
  @Inject
  @SuppressWarnings("this-escape")
  public ReleaseBuild() {
    CargoInputs.declare(this, CrossTools.command(getProject(), "rustc"));
    getInputs().file(windowsLinker).withPathSensitivity(PathSensitivity.NONE);
  }

  /** The names of the files to take from Cargo's output. */
  @Input
  public abstract ListProperty<String> getArtifacts();

  /** The folder that receives a subfolder for each platform. */
  @OutputDirectory
  public abstract DirectoryProperty getDestination();

  @Inject
  protected abstract ExecOperations getExec();

  @Inject
  protected abstract FileSystemOperations getFiles();

  @TaskAction
  void build() {
    getExec().exec(this::buildForLinux);
    getExec().exec(this::buildForWindows);
    for (ReleasePlatform platform : ReleasePlatform.values()) {
      File built = new File(workspace, targetFolder(platform) + "/" + platform.target + "/release");
      getFiles()
          .sync(
              copy ->
                  copy.from(built)
                      .include(getArtifacts().get())
                      .into(getDestination().dir(platform.folder)));
    }
  }

  /**
   * Windows gets a Cargo folder of its own, because some crates' build scripts watch a setting that
   * only its build has, and would otherwise be run again each time.
   */
  private static String targetFolder(ReleasePlatform platform) {
    return CrossTools.TARGET_FOLDER + (platform.isWindows() ? "/windows" : "");
  }

  private void buildForLinux(ExecSpec exec) {
    runCargo(exec, "zigbuild", List.of());
    exec.args("--target-dir", targetFolder(ReleasePlatform.LINUX_X86_64));
    for (ReleasePlatform platform : ReleasePlatform.values()) {
      if (!platform.isWindows()) {
        exec.args("--target", platform.target + "." + GLIBC);
      }
    }
  }

  private void buildForWindows(ExecSpec exec) {
    ReleasePlatform windows = ReleasePlatform.WINDOWS_X86_64;
    // This links the unwinder in, which would otherwise be a DLL that Windows lacks.
    runCargo(exec, "build", List.of("-Ctarget-feature=+crt-static"));
    exec.args("--target-dir", targetFolder(windows), "--target", windows.target);
    exec.environment("CARGO_TARGET_X86_64_PC_WINDOWS_GNULLVM_LINKER", windowsLinker);
    // rustup has a standard library for this target, and conda-forge has only its source.
    if (standardSource.exists()) {
      // This feature of Cargo is unstable, and safe to use because Rust's release is pinned.
      exec.environment("RUSTC_BOOTSTRAP", "1");
      exec.args("-Zbuild-std=std,panic_unwind");
    }
  }

  private static File withoutLinks(File file) {
    try {
      return file.getCanonicalFile();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void runCargo(ExecSpec exec, String command, List<String> extraFlags) {
    exec.commandLine(cargo).workingDir(workspace);
    exec.args(command, "--release", "--locked");

    // The builder's own settings, such as target-cpu=native, must not shape a release. These flags
    // override all others, and keep the builder's folders out of panic messages.
    Map<String, Object> environment = exec.getEnvironment();
    environment.keySet().removeIf(name -> name.matches("CARGO_(PROFILE_.*|INCREMENTAL)"));
    Object home = environment.getOrDefault("CARGO_HOME", environment.get("HOME") + "/.cargo");
    List<String> flags = new ArrayList<>(extraFlags);
    // Once the standard library's source is installed, rustc puts its path into the binaries of
    // every target, in one of these spellings.
    if (standardSource.exists()) {
      for (Object path : List.of(STANDARD_SOURCE, standardSource, withoutLinks(standardSource))) {
        flags.add("--remap-path-prefix=" + path + "=/rust");
      }
    }
    flags.add("--remap-path-prefix=" + home + "=/cargo");
    exec.environment("CARGO_ENCODED_RUSTFLAGS", String.join("\u001f", flags));
  }
}
