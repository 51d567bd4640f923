package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ai.gpufacts.internal.Assignment;
import ai.gpufacts.internal.GpuAssigner;
import ai.gpufacts.support.FirstRelease;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.RawCuda;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.ShadedCopy;
import ai.gpufacts.support.Shading;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The order in which a scheduler's assignments and CUDA's contexts decide the current device. */
class AssignmentTest {
  /** Plays the scheduler. */
  public static final class Tasks implements Supplier<int[]> {
    static final ThreadLocal<int[]> ORDINALS = ThreadLocal.withInitial(() -> new int[0]);

    @Override
    public int[] get() {
      return ORDINALS.get();
    }
  }

  /** Plays a scheduler that gave the task on the main thread an address that fits no GPU. */
  public static final class Misplaced implements Supplier<int[]> {
    @Override
    public int[] get() {
      if (Thread.currentThread().getName().equals("main")) {
        throw new IllegalStateException("The address fits no GPU.");
      }
      return new int[0];
    }
  }

  /** Plays a scheduler whose every thread runs a task on GPU 2. */
  public static final class OnGpu2 implements Supplier<int[]> {
    @Override
    public int[] get() {
      return new int[] {2};
    }
  }

  /** Plays a scheduler that gave GPUs to the executor, and none to the task on the main thread. */
  public static final class GivenNone implements Supplier<int[]>, BooleanSupplier {
    @Override
    public int[] get() {
      return new int[0];
    }

    @Override
    public boolean getAsBoolean() {
      return Thread.currentThread().getName().equals("main");
    }
  }

  private static void assign(Class<? extends Supplier<int[]>> tasks, Integer... ordinals) {
    String[] addresses = Arrays.stream(ordinals).map(String::valueOf).toArray(String[]::new);
    GpuAssigner.assign(tasks, addresses, Arrays.asList(ordinals));
  }

  private static void assignWithABadAddress() {
    GpuAssigner.assign(Misplaced.class, new String[] {"0", "7"}, Arrays.asList(0));
  }

  private static void assertEveryQuestionThrows() {
    ThrowingCallable[] questions = {
      Cuda::getComputeCapabilityMajor,
      Cuda::getComputeCapabilityMinor,
      Cuda::getComputeCapability,
      Cuda::findComputeCapability,
      Cuda::getDevice,
      Cuda::getCurrentDevice,
      Cuda::getComputeMode,
      Cuda::getGpuUuid,
      Cuda::memGetInfo
    };
    for (ThrowingCallable question : questions) {
      assertThatThrownBy(question)
          .isInstanceOf(IllegalStateException.class)
          .hasMessage("The address fits no GPU.");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"gpu 9.0", "gpu 6.0"})
  void aMisplacedTaskGetsNoAnswerWhateverOtherThreadsWereTold(String secondCard) throws Exception {
    Machine.simulated("gpu 9.0", secondCard)
        .run(
            () -> {
              assertThat(Cuda.findComputeCapability()).contains(ComputeCapability.of(9, 0));
              assignWithABadAddress();
              assertEveryQuestionThrows();
              assertThat(CompletableFuture.supplyAsync(Cuda::findComputeCapability).get())
                  .contains(ComputeCapability.of(9, 0));
              assertEveryQuestionThrows();
              GpuAssigner.unassign();
              assertThat(Cuda.getComputeCapabilityMajor()).isEqualTo(9);
            });
  }

  @Test
  void aMisplacedTaskGetsItsOwnFailureWhereTheDriverDoesNotStart() throws Exception {
    Machine.simulated("fail cu* 34")
        .run(
            () -> {
              assignWithABadAddress();
              assertEveryQuestionThrows();
            });
  }

  private static Machine threeCards() throws IOException {
    return Machine.simulated("gpu 9.0", "gpu 8.0", "gpu 6.0");
  }

  @Test
  void aTaskOutranksTheContextWhichOutranksTheExecutor() throws Exception {
    threeCards()
        .run(
            () -> {
              assertThat(Cuda.getComputeCapabilityMajor()).isEqualTo(9);
              System.setProperty(Assignment.TASK_GPUS, Tasks.class.getName());
              System.setProperty(Assignment.EXECUTOR_GPU, "2");
              assertThat(Cuda.getComputeCapabilityMajor()).isEqualTo(6);
              RawCuda.setDevice(1);
              assertThat(Cuda.getDevice()).isEqualTo(1);
              assertThat(CompletableFuture.supplyAsync(Cuda::getDevice).get())
                  .as("over the only primary context")
                  .isEqualTo(2);
              Tasks.ORDINALS.set(new int[] {0, 2});
              assertThat(Cuda.getDevice()).isZero();
              Tasks.ORDINALS.set(new int[] {0, 1});
              assertThat(Cuda.getDevice()).as("the task's GPU that has the context").isEqualTo(1);
              Tasks.ORDINALS.set(new int[] {2});
              assertThat(Cuda.getComputeCapabilityMajor()).isEqualTo(6);
              Tasks.ORDINALS.remove();
              assertThat(Cuda.getDevice()).as("once the task has ended").isEqualTo(1);
              System.clearProperty(Assignment.EXECUTOR_GPU);
              assertThat(CompletableFuture.supplyAsync(Cuda::getDevice).get()).isEqualTo(1);
            });
  }

  /** Loads {@link OnGpu2} where no other loader can see it, as Spark loads a plugin in --jars. */
  @SuppressWarnings("unchecked")
  private static Class<? extends Supplier<int[]>> hiddenScheduler() throws Exception {
    String name = OnGpu2.class.getName();
    Path file = Places.jarOf(OnGpu2.class).resolve(name.replace('.', '/') + ".class");
    Path folder = Places.newFolder();
    Path moved = folder.resolve(Shading.relocate(name).replace('.', '/') + ".class");
    Files.createDirectories(moved.getParent());
    Files.write(moved, Shading.relocate(Files.readAllBytes(file)));
    ClassLoader loader = new URLClassLoader(new URL[] {folder.toUri().toURL()}, null);
    return (Class<? extends Supplier<int[]>>) loader.loadClass(Shading.relocate(name));
  }

  @Test
  void aTaskIsFoundThoughNeitherTheCopysLoaderNorTheThreadsSeesTheScheduler() throws Exception {
    String shaded = Shading.relocate(Places.jar()).toString();
    threeCards()
        .run(
            () -> {
              assign(hiddenScheduler(), 0, 2);
              ShadedCopy copy = ShadedCopy.of(shaded);
              assertThat(copy.asContext(() -> copy.ask("getComputeCapabilityMajor"))).isEqualTo(6);
              assertThat(copy.asContext(Cuda::getDevice)).isEqualTo(2);
            });
  }

  @Test
  void aSchedulerThatWasNotFoundIsLookedForAgain() throws Exception {
    threeCards()
        .run(
            () -> {
              Class<? extends Supplier<int[]>> scheduler = hiddenScheduler();
              System.setProperty(Assignment.TASK_GPUS, scheduler.getName());
              System.setProperty(Assignment.EXECUTOR_GPU, "0");
              assertThat(Cuda.getDevice()).isZero();
              Thread.currentThread().setContextClassLoader(scheduler.getClassLoader());
              assertThat(Cuda.getDevice()).isEqualTo(2);
            });
  }

  @Test
  void theSearchForASchedulerDoesNotStopTheJvm() throws Exception {
    String safepoints =
        threeCards()
            .jvmOption("-XX:+IgnoreUnrecognizedVMOptions")
            .jvmOption("-Xlog:safepoint")
            .run(
                () -> {
                  System.setProperty(Assignment.TASK_GPUS, "no.such.Scheduler");
                  System.setProperty(Assignment.EXECUTOR_GPU, "2");
                  assertThat(Cuda.getDevice()).isEqualTo(2);
                })
            .out;
    assertThat(safepoints).doesNotContain("ThreadDump");
  }

  @Test
  void amongUnlikeCardsAThreadWithNoTaskAndNoContextIsToldHowToAsk() throws Exception {
    Machine.simulated("gpu 9.0", "gpu 8.0", "gpu 6.0", "gpu 6.0")
        .run(
            () -> {
              assign(Tasks.class, 1, 2);
              ThrowingCallable[] questions = {
                Cuda::getComputeCapabilityMajor,
                Cuda::getComputeCapabilityMinor,
                Cuda::getComputeCapability,
                Cuda::findComputeCapability
              };
              for (ThrowingCallable question : questions) {
                assertThatThrownBy(question)
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContainingAll("differ in compute capability", "task's own thread");
              }
              assertThat(Cuda.getDevice()).isEqualTo(1);

              assign(Tasks.class, 2, 3);
              assertThat(Cuda.getComputeCapabilityMajor())
                  .as("its own cards are alike")
                  .isEqualTo(6);

              assign(GivenNone.class, 1, 2);
              assertThat(Cuda.getComputeCapabilityMajor()).as("in a task").isEqualTo(8);

              assign(Tasks.class, 1, 2);
              RawCuda.setDevice(2);
              assertThat(Cuda.getComputeCapabilityMajor()).as("with a context").isEqualTo(6);
            });
  }

  @Test
  @ReleaseCheck
  void thisVersionAndAShadedFirstReleaseEachFollowWhatTheOtherAnnounces() throws Exception {
    Optional<Path> jar = FirstRelease.jar();
    assumeTrue(jar.isPresent(), FirstRelease.NEED);
    String shaded = Shading.relocate(jar.get()).toString();
    threeCards()
        .run(
            () -> {
              ShadedCopy old = ShadedCopy.of(shaded);
              assign(Tasks.class, 1, 2);
              assertThat(old.ask("getDevice")).isEqualTo(1);
              Tasks.ORDINALS.set(new int[] {2});
              assertThat(old.ask("getComputeCapabilityMajor")).isEqualTo(6);
              GpuAssigner.unassign();

              Method announce =
                  old.loader
                      .loadClass(Shading.PACKAGE + ".internal.Companion")
                      .getMethod("assignGpus", Class.class, String.class, boolean.class);
              announce.invoke(null, Tasks.class, "1", true);
              assertThat(old.asContext(Cuda::getComputeCapabilityMajor)).isEqualTo(6);
              Tasks.ORDINALS.remove();
              assertThat(Cuda.getComputeCapabilityMajor()).isEqualTo(8);
              announce.invoke(null, Misplaced.class, "1", false);
              assertEveryQuestionThrows();
            });
  }

  @Test
  void anExecutorsAddressThatFitsNoGpuNeverFallsToGpu0() throws Exception {
    threeCards()
        .jvmOption("-D" + Assignment.EXECUTOR_GPU + "=3")
        .run(
            () -> {
              assertThatThrownBy(Cuda::getComputeCapabilityMajor).hasMessageContaining("\"3\"");
              assertThatThrownBy(Cuda::getDevice).hasMessageContaining("2 = GPU-51a70200");
              assertThat(Cuda.findComputeCapability()).isEmpty();
            });
  }

  @Test
  void aMigIdFindsItsInstance() throws Exception {
    String instance = "MIG-51a70002-5151-5151-5151-515151515151";
    Machine.simulated("gpu 9.0", "mig 2")
        .env("CUDA_VISIBLE_DEVICES", instance)
        .jvmOption("-D" + Assignment.EXECUTOR_GPU + "=" + instance)
        .run(() -> assertThat(Cuda.getCurrentDevice().uuid()).isEqualTo(instance));
  }
}
