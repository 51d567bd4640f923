package ai.gpufacts.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.StreamGuard;
import ai.gpufacts.StreamKind;
import ai.gpufacts.StreamRules;
import ai.gpufacts.StreamViolation;
import ai.gpufacts.support.Compilers;
import ai.gpufacts.support.Footprint;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.RawCuda;
import ai.gpufacts.support.StandInCupti.Listener;
import com.sun.jna.NativeLibrary;
import com.sun.jna.ptr.LongByReference;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the stream guard with the real CUPTI, on kernels that are launched through JNI. */
class RealCardStreamGuardTest {
  private static final Listener DEAF = (user, domain, id, data) -> {};

  private static native long createStream();

  private static native int launch(long stream);

  @BeforeEach
  void needsACard() {
    Needs.realGpu();
  }

  private static String natives(String defaultStream) throws Exception {
    return Compilers.program(
            "tests/gpu/src/test/cuda/stream_natives.cu",
            "-shared",
            "-Xcompiler=-fPIC",
            "--cudart=static",
            "--default-stream=" + defaultStream)
        .toString();
  }

  /** Calls the CUPTI that a guard has loaded. */
  private static int cupti(String function, Object... arguments) throws Exception {
    String mapping =
        Footprint.mappings().stream().filter(line -> line.contains("libcupti")).findFirst().get();
    NativeLibrary library = NativeLibrary.getInstance(mapping.substring(mapping.indexOf('/')));
    return library.getFunction(function).invokeInt(arguments);
  }

  @ParameterizedTest
  @CsvSource({"legacy, LEGACY, cuLaunchKernel", "per-thread, PER_THREAD, cuLaunchKernel_ptsz"})
  void lateGuardGivesTheJavaLine(String build, StreamKind kind, String function) throws Exception {
    String library = natives(build);
    Machine.realCard()
        .run(
            () -> {
              System.load(library);
              long stream = createStream();
              assertThat(launch(0)).isZero();
              try (StreamGuard guard = StreamGuard.start(StreamRules.forbidDefaultStreams());
                  StreamGuard only = StreamGuard.start(StreamRules.allowOnly(stream, 0, 2))) {
                assertThat(launch(stream)).isZero();
                assertThat(guard.report()).startsWith("Stream guard: no violations");
                int line = new Throwable().getStackTrace()[0].getLineNumber() + 1;
                assertThat(launch(0)).isZero();
                long stray = createStream();
                assertThat(launch(stray)).isZero();

                assertThat(guard.violations()).hasSize(1);
                StreamViolation found = guard.violations().get(0);
                assertThat(found.function()).isEqualTo(function);
                assertThat(found.streamKind()).isEqualTo(kind);
                assertThat(found.kernel()).contains("void demo::fill<int>(int*)");
                assertThat(found.stackTrace().get(0).getMethodName()).isEqualTo("launch");
                assertThat(found.stackTrace().get(1).toString())
                    .endsWith("(RealCardStreamGuardTest.java:" + line + ")");
                assertThat(only.violations())
                    .extracting(StreamViolation::stream)
                    .containsExactly(stray);
              }
            });
  }

  @Test
  void closingAThousandTimesAmidLaunchesIsSafeAndHidesNoThreadFromLaterGuards() throws Exception {
    String library = natives("legacy");
    Machine.realCard()
        .run(
            () -> {
              System.load(library);
              AtomicBoolean running = new AtomicBoolean(true);
              Runnable launching =
                  () -> {
                    while (running.get()) {
                      assertThat(launch(0)).isZero();
                    }
                  };
              Executor ownThread = work -> new Thread(work).start();
              CompletableFuture<?>[] threads = new CompletableFuture<?>[4];
              for (int index = 0; index < threads.length; index++) {
                threads[index] = CompletableFuture.runAsync(launching, ownThread);
              }
              try {
                for (int round = 0; round < 1000; round++) {
                  watchUntilThreadsAreSeen(1);
                }
                watchUntilThreadsAreSeen(threads.length);
              } finally {
                running.set(false);
              }
              CompletableFuture.allOf(threads).get();
            });
  }

  private static void watchUntilThreadsAreSeen(int threads) {
    Instant deadline = Instant.now().plusSeconds(10);
    try (StreamGuard guard = StreamGuard.start()) {
      while (guard.violations().size() < threads && Instant.now().isBefore(deadline)) {
        Thread.yield();
      }
      assertThat(guard.violations()).hasSizeGreaterThanOrEqualTo(threads);
    }
  }

  @Test
  void cuptiStaysTakenAndItsLossIsNoticed() throws Exception {
    Machine.realCard()
        .run(
            () -> {
              LongByReference other = new LongByReference();
              StreamGuard first = StreamGuard.start();
              assertThat(RawCuda.hasPrimaryContext(0)).isFalse();
              assertThat(cupti("cuptiSubscribe", other, DEAF, 0L)).isEqualTo(39);
              first.close();
              assertThat(cupti("cuptiSubscribe", other, DEAF, 0L)).isEqualTo(39);

              RawCuda.setDevice(0);
              try (StreamGuard lost = StreamGuard.start()) {
                assertThat(cupti("cuptiFinalize")).isZero();
                assertThatThrownBy(lost::violations).hasMessageContaining("cuptiFinalize");
              }
              assertThat(cupti("cuptiSubscribe", other, DEAF, 0L)).isZero();
              assertThatThrownBy(StreamGuard::start).hasMessageContaining("another has it");
              assertThat(cupti("cuptiUnsubscribe", other.getValue())).isZero();

              try (StreamGuard next = StreamGuard.start()) {
                RawCuda.require("cuStreamSynchronize", 0L);
                assertThat(next.violations()).hasSize(1);
              }
            });
  }
}
