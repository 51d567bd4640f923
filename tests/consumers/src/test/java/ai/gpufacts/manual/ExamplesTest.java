package ai.gpufacts.manual;

import static ai.gpufacts.support.Published.VERSION;
import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Page;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.ReleaseCheck;
import java.io.File;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Builds the examples by following their guides, and then asks more of what was built. */
@ReleaseCheck
class ExamplesTest {
  private static final String RELOCATED = "example.shaded.gpu_facts";

  private static Path examples;
  private static Path plainJar;
  private static Path relocatedJar;

  @BeforeAll
  static void followTheGuides() throws Exception {
    Walkthrough reader = new Walkthrough();
    reader.follow(Page.named("docs/branching.md"));
    reader.follow(Page.named("docs/embedding.md"));
    examples = reader.clone.resolve("examples");
    plainJar = examples.resolve("maven/target/pascal-branch.jar");
    relocatedJar = examples.resolve("library/target/kernels.jar");
  }

  private static Outcome askCopies(Machine machine, String jars, String... arguments)
      throws Exception {
    Path probe = Places.jarOf(AskCopies.class);
    return machine
        .java("-Xcheck:jni", "-cp", jars + File.pathSeparator + probe, AskCopies.class.getName())
        .add(Arrays.asList(arguments))
        .run();
  }

  @ParameterizedTest
  @CsvSource({"6.0, Pascal workaround", "9.0, Fast path on HOPPER"})
  void mavensJarTakesEachGpusBranch(String gpu, String branch) throws Exception {
    Machine machine = Machine.simulated("gpu " + gpu);
    Outcome program = machine.java("-Xcheck:jni", "-cp", plainJar, "example.PascalBranch").run();
    assertThat(program.succeeded().out).isEqualTo(branch + "\n");
  }

  @ParameterizedTest
  @CsvSource({
    "gpu 6.0, FP32 on the GPU, ''",
    "gpu 9.0, BF16 on the GPU, ''",
    "fail cu* 34, FP32 on the CPU, CUDA is not usable."
  })
  void gradlesProgramTakesEachMachinesBranch(String machine, String branch, String diagnosis)
      throws Exception {
    Path script = examples.resolve("gradle/build/install/precision/bin/precision");
    Outcome program = Machine.simulated(machine).command(script).run().succeeded();
    assertThat(program.out).isEqualTo(branch + "\n");
    assertThat(program.err).contains(diagnosis);
  }

  @ParameterizedTest
  @ValueSource(strings = {"6.0", "9.0"})
  void relocatedCopyAnswersForEachGpu(String gpu) throws Exception {
    Machine machine = Machine.simulated("gpu " + gpu);
    Outcome asked = askCopies(machine, "" + relocatedJar, "getComputeCapability", RELOCATED);
    assertThat(asked.succeeded().out).isEqualTo(gpu + "\n");
  }

  @Test
  void relocatedCopyThrowsItsOwnException() throws Exception {
    Machine stub = Machine.simulated("fail cu* 34");
    Outcome asked = askCopies(stub, "" + relocatedJar, "getComputeCapabilityMajor", RELOCATED);
    assertThat(asked.exited(1).err)
        .contains(RELOCATED + ".CudaException", "CUDA_ERROR_STUB_LIBRARY");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void plainAndRelocatedCopiesShareAClassLoader(boolean installed) throws Exception {
    Machine machine =
        Machine.simulated("gpu 9.0", "gpu 9.0")
            .jvmOption(
                "-Dgpufacts.library=" + (installed ? Places.built("libgpufacts_jni.so") : ""));
    String jars = plainJar + File.pathSeparator + relocatedJar;
    Outcome asked = askCopies(machine, jars, "getDeviceCount", "ai.gpufacts", RELOCATED);
    assertThat(asked.succeeded().out).isEqualTo("2\n2\n");
  }

  @Test
  void theLibrarySaysWhyNoneOfItsBuildsFits() throws Exception {
    Outcome program =
        Machine.simulated("gpu 3.7").java("-cp", relocatedJar, "example.Kernels").run();
    assertThat(program.exited(1).err).contains("No build runs here", "3.7");
  }

  @Test
  void publishedWithSourcesAndJavadocAndNoDependencies() {
    String base =
        Places.checkout("build/staging/ai/gpufacts/gpufacts/" + VERSION) + "/gpufacts-" + VERSION;
    assertThat(Paths.get(base + "-sources.jar")).isNotEmptyFile();
    assertThat(Paths.get(base + "-javadoc.jar")).isNotEmptyFile();
    assertThat(Paths.get(base + ".pom"))
        .content()
        .contains("Apache-2.0")
        .doesNotContain("<dependency>");
  }
}
