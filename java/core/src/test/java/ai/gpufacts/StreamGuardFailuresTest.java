package ai.gpufacts;

import static ai.gpufacts.support.StandInCupti.FILL;
import static ai.gpufacts.support.StandInCupti.launch;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.RawCuda;
import ai.gpufacts.support.StandInCupti;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.util.Arrays;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** The guard says when it cannot watch, and never calls such a run clean. */
class StreamGuardFailuresTest {
  private static void fails(ThrowingCallable call, String name, String... words) {
    CudaException failure = catchThrowableOfType(CudaException.class, call);
    assertThat(failure).hasMessageContainingAll(words);
    assertThat(failure.errorName()).isEqualTo(name);
  }

  /**
   * Checks that the Java API and the command give the same cause, and that the command's program
   * never starts.
   */
  private static void cannotStart(Machine machine, String name, String... words) throws Exception {
    machine.run(() -> fails(StreamGuard::start, name, words));
    assertThat(machine.binary("streams", "--", "echo", "ran").exited(2))
        .satisfies(outcome -> assertThat(outcome.out).isEmpty())
        .satisfies(outcome -> assertThat(outcome.err.split("\n")[0]).contains(words));
  }

  private static void needsNoRealCupti() throws Exception {
    String toolkits = Machine.host().binary("toolkits", "--json").out;
    Needs.that(!toolkits.contains("libcupti"), "a machine with no CUPTI");
  }

  @Test
  void noDriver() throws Exception {
    cannotStart(
        Machine.withoutDriver(), "NO_DRIVER", "needs a working CUDA driver", "[NO_DRIVER: libcuda");
  }

  @Test
  void noCupti() throws Exception {
    needsNoRealCupti();
    StandInCupti standIn = new StandInCupti();
    Files.delete(standIn.cupti);
    cannotStart(standIn.machine(), "NO_CUPTI", "a toolkit", "nvidia-cuda-cupti", "CUDA_HOME");
  }

  @Test
  void damagedCupti() throws Exception {
    StandInCupti standIn = new StandInCupti();
    Files.delete(standIn.cupti);
    Files.write(standIn.cupti, new byte[100]);
    cannotStart(standIn.machine(), "NO_CUPTI", "cannot be loaded", standIn.cupti.toString());
  }

  @Test
  void cuptiFromANewerCudaThanTheDriver() throws Exception {
    needsNoRealCupti();
    Machine machine = new StandInCupti("13.0").machine().env("STANDIN_LEVEL", 12040);
    cannotStart(machine, "CUPTI_UNSUITABLE", "supports CUDA 12.4", "needs driver 580.65.06");
  }

  @Test
  void cuptiThatRefusesOrStaysSilent() throws Exception {
    StandInCupti standIn = new StandInCupti();
    String name = "CUPTI_UNSUITABLE";
    cannotStart(
        standIn.machine().env("STANDIN_SUBSCRIBE", 15), name, "15 (CUPTI_ERROR_NOT_INITIALIZED)");
    cannotStart(
        standIn.machine().env("STANDIN_ENABLE", 27), name, "cuptiEnableCallback returned 27");
    cannotStart(standIn.machine().env("STANDIN_SILENT", 1), name, "reports no driver calls");
  }

  @Test
  void guardThatCouldNotStartGivesTheSameCauseAgain() throws Exception {
    for (String setting : Arrays.asList("ENABLE", "ENABLE_LAUNCH", "SILENT")) {
      new StandInCupti()
          .machine()
          .env("STANDIN_" + setting, setting.equals("SILENT") ? 1 : 27)
          .run(
              () -> {
                fails(StreamGuard::start, "CUPTI_UNSUITABLE", "CUPTI");
                fails(StreamGuard::start, "CUPTI_UNSUITABLE", "CUPTI");
                // Only a subscription that has had callbacks is unsafe to end.
                assertThat(StandInCupti.isTaken()).isEqualTo(setting.equals("ENABLE_LAUNCH"));
              });
    }
  }

  @Test
  void copyWhoseClassLoaderIsGoneKeepsCuptiAndDoesNoHarm() throws Exception {
    URL jar = Places.jar().toUri().toURL();
    new StandInCupti()
        .machine()
        .run(
            () -> {
              WeakReference<ClassLoader> loader = loaderThatRanAGuard(jar);
              System.gc();
              assertThat(loader.get()).isNull();
              // A cleaner thread closes the collected loader's libraries.
              Thread.sleep(100);
              launch(FILL, 0);
              fails(StreamGuard::start, "CUPTI_IN_USE", "gpufacts stream guard", "separate");
            });
  }

  private static WeakReference<ClassLoader> loaderThatRanAGuard(URL jar) throws Exception {
    try (URLClassLoader loader = new URLClassLoader(new URL[] {jar}, null)) {
      Class<?> guard = loader.loadClass(StreamGuard.class.getName());
      ((AutoCloseable) guard.getMethod("start").invoke(null)).close();
      return new WeakReference<>(loader);
    }
  }

  @Test
  void guardStartsAfterCuptiWasShutDownWithNoneOpen() throws Exception {
    new StandInCupti()
        .machine()
        .run(
            () -> {
              StreamGuard.start().close();
              RawCuda.require("cuptiFinalize");
              try (StreamGuard next = StreamGuard.start()) {
                launch(FILL, 0);
                assertThat(next.violations()).hasSize(1);
              }
            });
  }

  @Test
  void anotherSubscriberIsNamedAndTheGuardStartsOnceItHasGone() throws Exception {
    StandInCupti standIn = new StandInCupti();
    cannotStart(standIn.machine().env("STANDIN_SUBSCRIBE", 39), "CUPTI_IN_USE", "Nsight");
    standIn
        .machine()
        .run(
            () -> {
              long profiler = StandInCupti.subscribeAnotherTool();
              fails(StreamGuard::start, "CUPTI_IN_USE", "CUPTI for <not provided>");
              RawCuda.require("cuptiUnsubscribe", profiler);
              StreamGuard.start().close();
            });
  }

  @Test
  void guardThatLostCuptiThrowsWithWhatItSawAndANewOneWorks() throws Exception {
    new StandInCupti()
        .machine()
        .run(
            () -> {
              StreamGuard lost = StreamGuard.start();
              launch(FILL, 0);
              RawCuda.require("cuptiFinalize");
              try (StreamGuard next = StreamGuard.start()) {
                fails(lost::violations, "NOT_WATCHING", "cuptiFinalize", "demo::fill");
                lost.close();
                fails(lost::report, "NOT_WATCHING", "cuptiFinalize");
                launch(FILL, 0);
                assertThat(next.violations()).hasSize(1);
                RawCuda.require("standinFatalError", 8, "out of buffers");
                fails(next::violations, "NOT_WATCHING", "fatal error 8 (out of buffers)");
              }
            });
  }

  @Test
  void unreadableCallSpoilsTheRunAndNotTheProgram() throws Exception {
    new StandInCupti()
        .machine()
        .run(
            () -> {
              try (StreamGuard guard = StreamGuard.start()) {
                RawCuda.require("standinCall", 307, null, FILL);
                fails(guard::violations, "NOT_WATCHING", "no parameters for cuLaunchKernel");
              }
            });
  }

  @Test
  void whatANewerDriverAddsIsDeclaredAsAGap() throws Exception {
    new StandInCupti("12.9")
        .machine()
        .env("STANDIN_IDS", 784)
        .env("STANDIN_LEVEL", 99000)
        .run(
            () -> {
              try (StreamGuard guard = StreamGuard.start()) {
                assertThat(guard.gaps()).hasSize(2);
                assertThat(guard.gaps().get(0)).endsWith("cannot report cuMemcpyBatchAsync_v2");
                assertThat(guard.gaps().get(1)).contains("CUDA 99.0");
                assertThat(guard.report()).contains(guard.gaps());
              }
            });
  }
}
