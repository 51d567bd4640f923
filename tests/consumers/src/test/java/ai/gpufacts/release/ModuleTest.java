package ai.gpufacts.release;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Command;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.Published;
import ai.gpufacts.support.ReleaseCheck;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** The main jar as a module. */
class ModuleTest {
  private static final String JOB = WholeJob.class.getName();

  private static Path job() throws Exception {
    return Places.jarOf(WholeJob.class);
  }

  private static Path testkit() {
    return Published.jars().stream()
        .filter(jar -> Published.artifact(jar).equals("gpufacts-testkit"))
        .findFirst()
        .get();
  }

  /** A child process has to find that the OpenCL loader is no library, and gpufacts logs that. */
  private static Machine hopperWithoutOpencl() throws Exception {
    Path folder = Places.newFolder();
    Files.createFile(folder.resolve("libOpenCL.so.1"));
    return Machine.simulated("gpu 9.0").searchFirst(folder);
  }

  private static Command tool(String name, Object... arguments) {
    return new Command(Places.java().resolveSibling(name)).add(arguments);
  }

  @Test
  @ReleaseCheck
  void jlinkMakesAWorkingImageOfTheDeclaredModules() throws Exception {
    Path image = Places.newFolder().resolve("image");
    tool("jlink", "-p", Places.jar(), "--add-modules=ai.gpufacts", "--output", image)
        .run()
        .succeeded();
    Path java = image.resolve("bin/java");
    String modules = new Command(java, "--list-modules").run().succeeded().out;
    assertThat(modules.replaceAll("@.*", "").split("\n"))
        .containsExactly("ai.gpufacts", "java.base", "java.logging");
    Outcome job = hopperWithoutOpencl().command(java, "-cp", job(), JOB).run().succeeded();
    assertThat(job.out)
        .contains("CUDA is usable", "capability: 9.0", "first: CUDA 0", "OPENCL: NO_LOADER");
    assertThat(job.err).isEmpty();
  }

  /** jdeps fails on a module whose code uses what its descriptor does not require. */
  @Test
  void theDescriptorDeclaresEveryModuleThatTheCodeUses() throws Exception {
    Outcome jdeps = tool("jdeps", "--multi-release", 9, "--print-module-deps", Places.jar()).run();
    assertThat(jdeps.succeeded().out.trim()).isEqualTo("java.base,java.logging");
    assertThat(Machine.host().java("-p", Places.jar(), "-d", "ai.gpufacts").run().succeeded().out)
        .contains("exports ai.gpufacts\n", "requires java.logging\n")
        .doesNotContain("automatic");
  }

  @Test
  void theModuleRunsTheCommandLine() throws Exception {
    Command java = Machine.simulated("gpu 6.1").java("-p", Places.jar(), "-m", "ai.gpufacts");
    assertThat(java.add("devices", "--api=cuda").run().succeeded().out).contains("Pascal");
  }

  @Test
  void theTestkitReachesTheModuleFromEitherPath() throws Exception {
    Machine machine = Machine.host().jvmOption("-Dgpufacts.simulate=sm_60");
    machine.jvmOption("--add-modules=ALL-MODULE-PATH");
    Command onClassPath =
        machine.java("-p", Places.jar(), "-cp", testkit() + File.pathSeparator + job(), JOB);
    assertThat(onClassPath.run().succeeded().out).contains("capability: 6.0");
    String both = Places.jar() + File.pathSeparator + testkit();
    assertThat(machine.java("-p", both, "-cp", job(), JOB).run().succeeded().out)
        .contains("capability: 6.0");
  }
}
