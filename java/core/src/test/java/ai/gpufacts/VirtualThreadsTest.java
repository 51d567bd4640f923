package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.RawCuda;
import ai.gpufacts.support.ReleaseCheck;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.Test;

/** A virtual thread that waits for gpufacts leaves its carrier to the others. */
@ReleaseCheck
class VirtualThreadsTest {
  private static final int CALLERS = 50;

  /** One carrier is enough to show that it is held. No wait ends by itself during a test. */
  private static Machine withOneCarrier(String... description) throws Exception {
    // From JDK 24 a monitor no longer holds a carrier, so a later JDK would hide that fault.
    Path java = Needs.fetched("jdk-21/bin/java");
    return Machine.simulated(description)
        .withJava(java)
        .jvmOption("--enable-native-access=ALL-UNNAMED")
        .jvmOption("-Djdk.virtualThreadScheduler.parallelism=1")
        .jvmOption("-Djdk.virtualThreadScheduler.maxPoolSize=1")
        .jvmOption("-Dgpufacts.timeoutSeconds=3600");
  }

  private static <T> Future<T> start(Callable<T> work) throws Exception {
    FutureTask<T> task = new FutureTask<>(work);
    Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
    return task;
  }

  private static <T> T onVirtualThread(Callable<T> work) throws Exception {
    return start(work).get(30, TimeUnit.SECONDS);
  }

  private static void assertAllWaitWithoutACarrier(Runnable... questions) throws Exception {
    List<Future<?>> waiting = new ArrayList<>();
    for (Runnable question : questions) {
      for (int caller = 0; caller < CALLERS; caller++) {
        waiting.add(
            start(
                () -> {
                  question.run();
                  return null;
                }));
      }
    }
    // The scheduler takes threads in the order of their start, so all the others have asked by
    // then.
    assertThat(onVirtualThread(() -> "ran")).isEqualTo("ran");
    assertThat(waiting).noneMatch(Future::isDone);
    assertThat(Thread.getAllStackTraces().keySet())
        .filteredOn(thread -> thread.getName().startsWith("gpufacts"))
        .hasSizeLessThanOrEqualTo(questions.length);
  }

  @Test
  void whileTheDriverHangsAtItsStart() throws Exception {
    withOneCarrier("hang cuInit", "gpu 6.1", "gpu 9.0")
        .run(
            () -> {
              assertAllWaitWithoutACarrier(
                  Cuda::isAvailable,
                  () -> Cuda.isAvailable(Duration.ofHours(1).plusNanos(System.nanoTime() % 1000)),
                  Cuda::ensureAvailable,
                  Cuda::getComputeCapabilityMajor,
                  Cuda::findComputeCapability,
                  Cuda::getDriverRelease,
                  Cuda::getDevice,
                  Cuda::memGetInfo,
                  () -> CudaDevice.of(0),
                  Cuda::diagnose,
                  Cuda::report,
                  () -> Devices.list(ComputeApi.CUDA));
              assertThat(onVirtualThread(() -> Cuda.isAvailable(Duration.ofMillis(50)))).isFalse();
              assertThat(onVirtualThread(Cuda::getDriverVersion)).isEqualTo(13000);
            });
  }

  @Test
  void whileAStartedDriverAndNvmlHang() throws Exception {
    withOneCarrier("hang cuDeviceGetName", "hang nvmlInit_v2", "gpu 9.0")
        .run(
            () -> {
              assertThat(Cuda.isAvailable()).isTrue();
              assertAllWaitWithoutACarrier(Cuda::getCurrentDevice, Cuda::memGetInfo);
              assertThat(onVirtualThread(Cuda::getDeviceCount)).isEqualTo(1);
            });
  }

  private static Void askWithAContext() throws Exception {
    RawCuda.setDevice(0);
    RawCuda.setDevice(1);
    Future<String> next = start(() -> "runs only once this thread has left the carrier");
    assertThat(Cuda.getComputeCapabilityMajor()).isEqualTo(6);
    assertThat(Cuda.isAvailable()).isTrue();
    assertThat(Cuda.getDevice()).isEqualTo(1);
    assertThat(Cuda.memGetInfo().free).isPositive();
    assertThat(next.isDone()).isFalse();
    return null;
  }

  @Test
  void threadWithAContextGetsItsAnswersAndStaysOnItsCarrier() throws Exception {
    // Without NVML, only the context can tell how much memory is free.
    withOneCarrier("fail nvmlInit_v2 999", "gpu 9.0", "gpu 6.1")
        .run(
            () -> {
              assertThat(Cuda.getDriverVersion()).isPositive();
              onVirtualThread(VirtualThreadsTest::askWithAContext);
            });
  }

  @Test
  void interruptStaysPendingAndAFailureHasTheCallersStack() throws Exception {
    withOneCarrier("fail cuInit 999", "gpu 9.0")
        .run(
            () ->
                onVirtualThread(
                    () -> {
                      Thread.currentThread().interrupt();
                      assertThatThrownBy(Cuda::getDeviceCount)
                          .hasStackTraceContaining(VirtualThreadsTest.class.getName())
                          .isInstanceOfSatisfying(
                              CudaException.class, e -> assertThat(e.errorCode()).hasValue(999));
                      assertThat(Thread.interrupted()).isTrue();
                      return null;
                    }));
  }

  private static void askUnderTheHandlersLock() throws Exception {
    Lock lock = new ReentrantLock();
    List<String> messages = new CopyOnWriteArrayList<>();
    Logger logger = Logger.getLogger("ai.gpufacts");
    logger.setLevel(Level.FINE);
    logger.addHandler(
        new StreamHandler() {
          @Override
          public void publish(LogRecord record) {
            lock.lock();
            messages.add(record.getMessage());
            lock.unlock();
          }
        });
    Callable<Integer> underTheLock =
        () -> {
          lock.lock();
          return Cuda.getComputeCapabilityMajor();
        };
    assertThat(onVirtualThread(underTheLock)).isEqualTo(9);
    assertThat(messages).as(logger.getName()).hasSize(1);
  }

  @Test
  void logHandlerMayNeedALockThatTheCallerHolds() throws Exception {
    withOneCarrier("gpu 6.1", "gpu 9.0").run(VirtualThreadsTest::askUnderTheHandlersLock);
  }
}
