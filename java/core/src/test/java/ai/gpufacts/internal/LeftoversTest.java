package ai.gpufacts.internal;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.Cuda;
import ai.gpufacts.NativeThreads;
import ai.gpufacts.support.Compilers;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Places;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** What becomes of the folder of a JVM that was killed before it could delete its library. */
class LeftoversTest {
  @Test
  void aLaterJvmSweepsTheFolderOnceItIsOld() throws Exception {
    File temp = Places.newFolder().toFile();
    Machine machine = Machine.simulated("gpu 9.0").jvmOption("-Dgpufacts.tmpdir=" + temp);
    machine.run(
        () -> {
          NativeLibrary.unpackCopy();
          NativeLibrary.unpackCopy();
          Runtime.getRuntime().halt(0);
        });
    File[] leftovers = temp.listFiles();
    assertThat(leftovers).hasSize(2);
    File old = leftovers[0];
    assertThat(old.setLastModified(System.currentTimeMillis() - Duration.ofHours(1).toMillis()))
        .isTrue();

    machine.run(
        () -> {
          assertThat(Cuda.getComputeCapabilityMajor()).isEqualTo(9);
          for (int wait = 0; old.exists() && wait < 1000; wait++) {
            Thread.sleep(10);
          }
        });
    assertThat(temp.listFiles()).containsExactly(leftovers[1]);
  }

  private static File oldFolder(Path place, String name, byte[] holder) throws Exception {
    Path folder = Files.createDirectory(place.resolve(PrivateFolder.PREFIX + name));
    if (holder != null) {
      Files.write(folder.resolve("held-on"), holder);
    }
    assertThat(folder.toFile().setLastModified(0)).isTrue();
    return folder.toFile();
  }

  private static boolean isSweeping() {
    return !NativeThreads.named("gpufacts-sweep").isEmpty();
  }

  @Test
  void onNfsOnlyWhatThisHostHeldIsSwept() throws Exception {
    Path temp = Places.newFolder();
    byte[] thisHost = Files.readAllBytes(Paths.get("/proc/sys/kernel/random/boot_id"));
    File own = oldFolder(temp, "own", thisHost);
    File foreign = oldFolder(temp, "foreign", new byte[] {'x'});
    File unmarked = oldFolder(temp, "unmarked", null);
    Path nfs =
        Compilers.program("java/core/src/test/c/network_mount.c", "-shared", "-fPIC", "-ldl");
    Machine.simulated("gpu 9.0")
        .env("LD_PRELOAD", nfs)
        .jvmOption("-Dgpufacts.tmpdir=" + temp)
        .run(
            () -> {
              assertThat(Cuda.getComputeCapabilityMajor()).isEqualTo(9);
              for (int wait = 0; (own.exists() || isSweeping()) && wait < 1000; wait++) {
                Thread.sleep(10);
              }
            });
    assertThat(temp.toFile().listFiles()).containsExactlyInAnyOrder(foreign, unmarked);
  }
}
