package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Descriptors;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.StandIn;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

/** A shortage is named while it lasts, and leaves no trace once it has passed. */
class ShortageTest {
  private static final String SHORTAGE = "no file descriptors to spare";

  private static String failureOf(Runnable question) {
    try {
      question.run();
      return "no failure";
    } catch (CudaException e) {
      return e.getMessage();
    }
  }

  @Test
  void noDescriptorAtTheFirstCall() throws Exception {
    Outcome jvm =
        Descriptors.few(Machine.simulated("gpu 9.0"))
            .jvmOption("-Dgpufacts.tmpdir=" + Places.newFolder())
            .run(
                () -> {
                  for (int free = 0; free < 3; free++) {
                    assertThat(Descriptors.<Boolean>whileOnly(free, Cuda::isAvailable)).isFalse();
                    assertThat(Descriptors.<Diagnosis>whileOnly(free, Cuda::diagnose).toString())
                        .contains(SHORTAGE)
                        .doesNotContain("folder");
                  }
                  assertThat(Cuda.isAvailable()).isTrue();
                  Logger.getLogger("app").info("the application logs");
                });
    assertThat(jvm.err).contains("the application logs").doesNotContain("gpufacts cannot");
  }

  @Test
  void noDescriptorAtTheFirstLogRecord() throws Exception {
    Outcome jvm =
        Descriptors.few(Machine.simulated("gpu 6.1", "gpu 9.0"))
            .run(
                () -> {
                  assertThat(Cuda.isAvailable()).isTrue();
                  // This question logs why it asked the driver.
                  assertThat(Descriptors.whileOnly(0, Cuda::getComputeCapabilityMajor))
                      .isEqualTo(9);
                  Logger.getLogger("app").info("the application logs");
                });
    assertThat(jvm.err).contains("the application logs");
  }

  @Test
  void noDescriptorOnceTheLibraryHasLoaded() throws Exception {
    StandIn driver = new StandIn("gpu 9.0");
    Descriptors.few(driver.machine().withPlainEnvironment())
        .run(
            () -> {
              Cuda.getToolkits();
              for (Runnable question :
                  Arrays.<Runnable>asList(
                      Cuda::getDriverVersion, Cuda::getComputeCapabilityMajor, Cuda::getToolkits)) {
                assertThat(Descriptors.whileOnly(0, () -> failureOf(question))).contains(SHORTAGE);
              }
              Diagnosis diagnosis = Descriptors.whileOnly(0, Cuda::diagnose);
              assertThat(diagnosis.findings())
                  .extracting(Finding::code)
                  .containsExactly(Finding.PROCESS_LIMIT);
              assertThat(diagnosis.toString()).contains(SHORTAGE);

              assertThat(Cuda.getDriverVersion()).isEqualTo(13000);
              assertThat(Descriptors.whileOnly(0, Cuda::findComputeCapability)).isEmpty();
              assertThat(Cuda.findComputeCapability()).isPresent();
              assertThat(Cuda.diagnose().isUsable()).isTrue();
            });
    assertThat(driver.calls()).containsOnlyOnce("cuInit");
  }

  @Test
  void folderThatAppearsLaterIsUsed() throws Exception {
    File folder = Places.newFolder().resolve("mounted later").toFile();
    Machine.simulated("gpu 9.0")
        .jvmOption("-Dgpufacts.tmpdir=" + folder)
        .run(
            () -> {
              assertThat(failureOf(Cuda::getDeviceCount)).contains("no such folder");
              assertThat(folder.mkdir()).isTrue();
              assertThat(Cuda.isAvailable()).isTrue();
            });
  }

  @Test
  void libraryThatTheSystemRefusedIsTriedAgainAfterAPause() throws Exception {
    File library = Files.createFile(Places.newFolder().resolve("library.so")).toFile();
    Machine.simulated("gpu 9.0")
        .jvmOption("-Dgpufacts.library=" + library)
        .run(
            () -> {
              assertThat(Cuda.isAvailable()).isFalse();
              Path path = library.toPath();
              Files.delete(path);
              Files.copy(Places.built("libgpufacts_jni.so"), path);
              for (int wait = 0; !Cuda.isAvailable() && wait < 1000; wait++) {
                Thread.sleep(10);
              }
              assertThat(Cuda.isAvailable()).isTrue();
            });
  }
}
