package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Command;
import ai.gpufacts.support.Compilers;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.NeedsExtra;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.ReleaseCheck;
import com.sun.jna.NativeLibrary;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.junit.jupiter.api.Test;

/** The processes that gpufacts starts leave the JVM that started them as it was. */
class StrayProcessTest {
  private static final int PR_SET_CHILD_SUBREAPER = 36;
  private static final int SIGCHLD = 17;
  private static final long SIG_IGN = 1;

  private static void callLibc(String function, Object... arguments) {
    NativeLibrary.getInstance("c").getFunction(function).invoke(arguments);
  }

  /** A machine whose CUDA runtime prints, and is then killed from outside. */
  private static Machine withKilledRuntime(Path pids) throws Exception {
    Path folder = Places.newFolder();
    Path library = Compilers.program("java/core/src/test/c/faulty_library.c", "-shared", "-fPIC");
    Files.copy(library, folder.resolve("libcudart.so.12"));
    Machine machine = Machine.simulated("gpu 9.0").withPlainEnvironment().searchFirst(folder);
    return machine.env("FAULT", "kill").env("PID_FILE", pids);
  }

  @Test
  void withSigchldIgnoredAKilledChildIsNoCrashAndPrintsNothing() throws Exception {
    Path pids = Places.newFolder().resolve("pids");
    Outcome jvm =
        withKilledRuntime(pids)
            .run(
                () -> {
                  callLibc("signal", SIGCHLD, SIG_IGN);
                  Diagnosis diagnosis = Cuda.diagnose();
                  assertThat(diagnosis.has(Finding.PART_CRASHED)).isFalse();
                  assertThat(diagnosis.toString()).contains("ignores SIGCHLD");
                });
    assertThat(pids).isNotEmptyFile();
    assertThat(jvm.out + jvm.err).doesNotContain("chatter");
  }

  @Test
  @NeedsExtra
  void withoutProcNothingIsPrintedAndTheCauseIsNamed() throws Exception {
    Path unshare = Needs.program("unshare");
    String hide = "mount -t tmpfs none /proc";
    Outcome trial = new Command(unshare, "-Urm", "sh", "-c", hide).run();
    Needs.extra(trial.status == 0, "mounts in a user namespace: " + trial.err);
    // The launcher needs /proc to find its own libraries.
    Outcome jvm =
        Machine.host()
            .searchFirst(Paths.get(System.getProperty("java.home"), "lib"))
            .startJavaWith(unshare, "-Urm", "sh", "-ec", hide + "; exec \"$@\"", "sh")
            .run(() -> System.out.print(Devices.list(ComputeApi.OPENCL)));
    assertThat(jvm.out).contains("/proc is not mounted");
    assertThat(jvm.err).isEmpty();
  }

  @Test
  @ReleaseCheck
  void slowNvccWrapperLeavesNoProcessAndNoZombie() throws Exception {
    Path toolkit = Places.newFolder();
    Path nvcc = Files.createDirectory(toolkit.resolve("bin")).resolve("nvcc");
    String pidFile = toolkit.resolve("pid").toString();
    Files.write(
        nvcc, ("#!/bin/sh\nsleep 60 &\necho $! >'" + pidFile + "'\nwait\n").getBytes("UTF-8"));
    assertThat(nvcc.toFile().setExecutable(true)).isTrue();
    Machine.host()
        .withPlainEnvironment()
        .env("CUDA_HOME", toolkit)
        .run(
            () -> {
              // Like the first process of a container, this one now inherits every orphan.
              callLibc("prctl", PR_SET_CHILD_SUBREAPER, 1L, 0L, 0L, 0L);
              Cuda.getToolkits();
              String sleeper = Files.readAllLines(Paths.get(pidFile)).get(0);
              assertThat(new File("/proc", sleeper)).doesNotExist();
            });
  }
}
