package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import ai.gpufacts.support.DeadMount;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.SharedLibraries;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.junit.jupiter.api.Test;

/** The search for a library's needs, on a machine with a mount whose server is gone. */
class DeadMountTest {
  private static Path app() throws Exception {
    return SharedLibraries.build(Places.newFolder().resolve("libapp.so"), "libdep.so.1");
  }

  @Test
  @ReleaseCheck
  void folderThatOnlyWordsARemedyIsSkipped() throws Exception {
    String app = app().toString();
    Path packages = Places.newFolder();
    Path stray = SharedLibraries.build(packages.resolve("nvidia/dep/lib/libdep.so.1"));
    String folder = stray.getParent().toString();
    Machine machine =
        DeadMount.on(Machine.host(), "/dead-mount")
            .env("PYTHONPATH", "/dead-mount/python:" + packages)
            .env("PATH", "/dead-mount/bin:" + System.getenv("PATH"))
            .env("CUDA_HOME", "/dead-mount/cuda")
            .env("HOME", "/dead-mount/home");
    assertThat(machine.binary("needs", app).exited(1).out).contains(folder);
    machine
        .jvmOption("-Dgpufacts.timeoutSeconds=0.5")
        .run(
            () ->
                assertThat(LibraryNeeds.explain(catchThrowable(() -> System.load(app))))
                    .contains(folder));
  }

  @Test
  void folderThatTheLoaderWouldSearchGivesNoAnswer() throws Exception {
    String app = app().toString();
    Path found = SharedLibraries.build(Places.newFolder().resolve("libdep.so.1"));
    DeadMount.on(Machine.host(), "/dead-mount")
        .env("LD_LIBRARY_PATH", "/dead-mount/lib:" + found.getParent())
        .jvmOption("-Dgpufacts.timeoutSeconds=1")
        .run(
            () -> {
              int threads = new File("/proc/self/task").list().length;
              for (int call = 0; call < 30; call++) {
                assertThatThrownBy(() -> LibraryNeeds.of(Paths.get(app)))
                    .isInstanceOf(IOException.class)
                    .hasMessageContainingAll("/dead-mount/lib", "no answer");
              }
              assertThat(new File("/proc/self/task").list()).hasSizeLessThan(threads + 15);
            });
  }
}
