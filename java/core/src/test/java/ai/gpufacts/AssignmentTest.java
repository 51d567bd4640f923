package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.internal.Assignment;
import ai.gpufacts.internal.GpuAssigner;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.RawCuda;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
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
              GpuAssigner.assign(Misplaced.class, "0", false);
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
              GpuAssigner.assign(Misplaced.class, "0", false);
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
