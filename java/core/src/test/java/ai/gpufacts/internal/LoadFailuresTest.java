package ai.gpufacts.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import ai.gpufacts.Architecture;
import ai.gpufacts.ComputeApi;
import ai.gpufacts.ComputeCapability;
import ai.gpufacts.Cuda;
import ai.gpufacts.CudaException;
import ai.gpufacts.CudaVersion;
import ai.gpufacts.Devices;
import ai.gpufacts.Finding;
import ai.gpufacts.UnavailableApi;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.Scenario;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tests failures to load the JNI library. Each machine has a working GPU, so that only the loader
 * can be at fault.
 */
class LoadFailuresTest {
  private static void assertRefused(Scenario setUp, String cause, String remedy) throws Exception {
    Machine.simulated("gpu 9.0")
        .run(
            () -> {
              setUp.run();
              assertThat(Cuda.isAvailable()).isFalse();
              assertThat(Cuda.findComputeCapability()).isEmpty();
              CudaException thrown =
                  catchThrowableOfType(CudaException.class, Cuda::getDriverVersion);
              assertThat(thrown.errorName()).isEqualTo("NATIVE_LIBRARY");
              assertThat(thrown).hasMessageContainingAll(cause, remedy);
              assertThat(Cuda.diagnose().isUsable()).isFalse();
              Finding finding = Cuda.diagnose().findings().get(0);
              assertThat(finding.code()).isEqualTo("NATIVE_LIBRARY");
              assertThat(finding.summary()).contains(cause);
              assertThat(finding.evidence()).isNotEmpty().doesNotContain("null");
              assertThat(finding.remedy()).contains(remedy);

              assertThat(ComputeCapability.parse("sm_61").architecture())
                  .isEqualTo(Architecture.PASCAL);
              assertThat(CudaVersion.parse("12.10")).isGreaterThan(CudaVersion.parse("12.9"));
            });
  }

  private static void assertInstalledIsRefused(Path library, String cause) throws Exception {
    String path = library.toString();
    assertRefused(
        () -> {
          System.setProperty("gpufacts.library", path);
          assertThatThrownBy(Devices::list).hasMessageContaining(cause);
        },
        cause,
        "META-INF/native");
  }

  @ParameterizedTest
  @CsvSource({
    "Linux, ppc64le, none for linux-ppc64le, Build gpufacts on this platform",
    "Mac OS X, aarch64, none for macos-aarch64, macOS has no CUDA",
    "Windows 11, aarch64, none for windows-aarch64, Build gpufacts on this platform"
  })
  void otherPlatformIsNamedAndNeverGuessed(String os, String cpu, String cause, String remedy)
      throws Exception {
    assertRefused(
        () -> {
          System.setProperty("os.name", os);
          System.setProperty("os.arch", cpu);
          assertThat(Devices.list().all()).isEmpty();
          assertThat(Devices.list().unavailable())
              .hasSize(3)
              .allMatch(api -> api.cause() == UnavailableApi.Cause.NOT_ASKED)
              .allMatch(api -> api.reason().contains(cause));
          assertThat(Devices.list(ComputeApi.VULKAN, ComputeApi.CUDA).unavailable())
              .extracting(UnavailableApi::api)
              .containsExactly(ComputeApi.CUDA, ComputeApi.VULKAN);
        },
        cause,
        remedy);
  }

  @Test
  void aChosenFolderIsNotBlamedOnAnotherPlatform() throws Exception {
    Outcome jvm =
        Machine.host()
            .jvmOption("-Dos.name=Mac OS X")
            .jvmOption("-Dgpufacts.tmpdir=" + Places.newFolder())
            .run(() -> assertThat(Cuda.isAvailable()).isFalse());
    assertThat(jvm.err).doesNotContain("gpufacts");
  }

  /** Imitates a JVM on musl, with a launcher that names musl's loader and is given glibc's. */
  @Test
  void muslIsNamed() throws Exception {
    String glibc = "/lib64/ld-linux-x86-64.so.2";
    String musl = "./ld-musl-x86_64.so.1";
    String java = new String(Files.readAllBytes(Places.java()), ISO_8859_1);
    Needs.that(java.substring(0, 4096).contains(glibc), "a JVM for Linux on x86-64");
    Path folder = Places.newFolder();
    Files.createSymbolicLink(folder.resolve(musl), Paths.get(glibc));
    String padded = String.format("%-" + glibc.length() + "s", musl).replace(' ', '\0');
    Path launcher = folder.resolve("java");
    Files.write(launcher, java.replace(glibc, padded).getBytes(ISO_8859_1));
    assertThat(launcher.toFile().setExecutable(true)).isTrue();

    Machine machine = Machine.host().searchFirst(Paths.get(System.getProperty("java.home"), "lib"));
    Outcome outcome = machine.command(launcher, "-jar", Places.jar()).in(folder).run();
    assertThat(outcome.exited(2).err).contains("this JVM runs on musl", "glibc 2.17");
  }

  @Test
  void installedLibraryNeverFallsBackToTheBundledOne() throws Exception {
    Path folder = Places.newFolder();
    assertInstalledIsRefused(folder.resolve("gone.so"), "gone.so, which is not a readable file");
    assertInstalledIsRefused(folder, "is not a readable file");
    byte[] start = Arrays.copyOf(Files.readAllBytes(Places.built("libgpufacts_jni.so")), 100_000);
    assertInstalledIsRefused(Files.write(folder.resolve("cut.so"), start), "which is cut off");
    assertInstalledIsRefused(
        Files.createFile(folder.resolve("empty.so")), "empty.so is not a gpufacts library");
    assertInstalledIsRefused(Places.built("libgpufacts_standin.so"), "is not a gpufacts library");
  }

  @Test
  void libraryOfAnotherVersionIsRefused() throws Exception {
    String other = Build.VERSION.replaceAll("\\d", "9");
    String bytes = new String(Files.readAllBytes(Places.built("libgpufacts_jni.so")), ISO_8859_1);
    Path library = Places.newFolder().resolve("libgpufacts_jni.so");
    Files.write(library, bytes.replace(Build.VERSION, other).getBytes(ISO_8859_1));
    assertInstalledIsRefused(library, "is version " + other + " and the jar is " + Build.VERSION);
  }

  @Test
  void commandLineGivesTheCauseAndTheRemedy() throws Exception {
    Outcome outcome = Machine.host().jvmOption("-Dgpufacts.tmpdir=/no/such").jar("devices");
    assertThat(outcome.exited(2).err).contains("/no/such: no such folder", "Set -Dgpufacts.tmpdir");
  }
}
