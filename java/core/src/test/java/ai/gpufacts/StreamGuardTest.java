package ai.gpufacts;

import static ai.gpufacts.support.StandInCupti.FILL;
import static ai.gpufacts.support.StandInCupti.copySynchronously;
import static ai.gpufacts.support.StandInCupti.launch;
import static ai.gpufacts.support.StandInCupti.launchPerThread;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.support.Compilers;
import ai.gpufacts.support.Scenario;
import ai.gpufacts.support.StandInCupti;
import ai.gpufacts.support.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** The real callback, called by the stand-in for CUPTI. */
class StreamGuardTest {
  private static final long MINE = 0x7000;
  private static final long OTHER = 0xffff_8000_0000_1000L;

  private static native void launchWhileThrowing();

  private static native void launchWhilePinning(byte[] array);

  private static native void launchOnNativeThread();

  private static void run(Scenario scenario) throws Exception {
    new StandInCupti().machine().run(scenario);
  }

  private static List<String> seenBy(StreamGuard guard) {
    return guard.violations().stream()
        .map(found -> found.function() + " " + found.streamKind() + " " + found.stream())
        .collect(Collectors.toList());
  }

  private static List<String> kernels(StreamGuard guard) {
    return guard.violations().stream()
        .map(found -> found.kernel().orElse("none"))
        .collect(Collectors.toList());
  }

  @Test
  void violationNamesTheKernelTheThreadAndTheJavaLine() throws Exception {
    run(
        () -> {
          String thread = "w\u00e9rker\n\ud83d\ude00";
          Thread.currentThread().setName(thread);
          StreamGuard guard = StreamGuard.start();
          StackTraceElement above = new Throwable().getStackTrace()[0];
          for (int repeat = 0; repeat < 3; repeat++) {
            launch(FILL, 0);
          }
          launch(FILL, 0);
          guard.close();
          launch(FILL, 0);

          assertThat(guard.violations()).extracting(StreamViolation::count).containsExactly(3L, 1L);
          StreamViolation first = guard.violations().get(0);
          assertThat(first.kernel()).contains("void demo::fill<int>(int*)");
          assertThat(first.threadName()).isEqualTo(thread);
          assertThat(first.stackTrace().get(0).isNativeMethod()).isTrue();
          int line = above.getLineNumber() + 2;
          assertThat(first.stackTrace())
              .contains(
                  new StackTraceElement(
                      above.getClassName(), above.getMethodName(), above.getFileName(), line))
              .noneMatch(frame -> frame.getClassName().contains("$$Lambda"));
          assertThat(guard.report())
              .startsWith(
                  "Stream guard: 4 calls on a forbidden stream\n\n"
                      + "cuLaunchKernel on the legacy default stream, 3 times,"
                      + " thread \"w\u00e9rker\\n\ud83d\ude00\"\n"
                      + "    kernel void demo::fill<int>(int*)\n")
              .contains(first.toString(), "(StreamGuardTest.java:" + line + ")");
          assertThat(Values.afterTravel(first))
              .isEqualTo(first)
              .hasSameHashCodeAs(first)
              .isNotEqualTo(guard.violations().get(1));
        });
  }

  @Test
  void eachModeForbidsItsOwnStreams() throws Exception {
    run(
        () -> {
          try (StreamGuard legacy = StreamGuard.start();
              StreamGuard both = StreamGuard.start(StreamRules.forbidDefaultStreams());
              StreamGuard only = StreamGuard.start(StreamRules.allowOnly(MINE, 2))) {
            launch(FILL, MINE);
            assertThat(only.report()).isEqualTo("Stream guard: no violations");
            launch(FILL, OTHER);
            launch(FILL, 2);
            launchPerThread(FILL, 0);
            launchPerThread(FILL, 1);
            copySynchronously();
            String named = "cuLaunchKernel_ptsz LEGACY 1";
            String copy = "cuMemcpyDtoH_v2 LEGACY 0";
            assertThat(seenBy(legacy)).containsExactly(named, copy);
            assertThat(seenBy(both))
                .containsExactly(
                    "cuLaunchKernel PER_THREAD 2", "cuLaunchKernel_ptsz PER_THREAD 0", named, copy);
            assertThat(seenBy(only))
                .containsExactly("cuLaunchKernel EXPLICIT " + OTHER, named, copy);
            assertThat(only.report()).contains("on stream 0xffff800000001000");
          }
        });
  }

  @Test
  void threadScopeAndAllowListNarrowWhatCounts() throws Exception {
    run(
        () -> {
          StreamRules rules = StreamRules.forbidLegacyStream();
          try (StreamGuard mine = StreamGuard.start(rules.onCallingThread());
              StreamGuard lenient = StreamGuard.start(rules.allowing("cuMemcpyDtoH", "demo::*"))) {
            CompletableFuture.runAsync(() -> launch("elsewhere", 0)).get();
            launch(FILL, 0);
            copySynchronously();
            launch("f", 0);
            assertThat(kernels(mine)).containsExactly("void demo::fill<int>(int*)", "none", "f");
            assertThat(kernels(lenient)).containsExactly("elsewhere", "f");
          }
        });
  }

  @Test
  void sitesBeyondTheLimitAreCountedAndKnownOnesStillMerge() throws Exception {
    run(
        () -> {
          try (StreamGuard guard = StreamGuard.start()) {
            for (int call = 0; call < 2400; call++) {
              launch("kernel" + call % 1200, 0);
            }
            assertThat(guard.violations()).hasSize(1000).allMatch(found -> found.count() == 2);
            assertThat(guard.dropped()).isEqualTo(400);
            assertThat(guard.report()).endsWith("400 calls from sites beyond the first 1000");
          }
        });
  }

  @Test
  void hugeNamesAndDeepStacksAreCut() throws Exception {
    run(
        () -> {
          try (StreamGuard guard = StreamGuard.start()) {
            launchAtDepth(500, new String(new char[100_000]).replace('\0', 'k'));
            assertThat(kernels(guard).get(0)).hasSize(16384);
            assertThat(guard.violations().get(0).stackTrace()).hasSize(64);
          }
        });
  }

  private static void launchAtDepth(int depth, String kernel) {
    if (depth == 0) {
      launch(kernel, 0);
    } else {
      launchAtDepth(depth - 1, kernel);
    }
  }

  @Test
  void pendingExceptionsPinnedArraysAndNativeThreadsAreLeftAlone() throws Exception {
    String library = Compilers.jniLibrary("java/core/src/test/c/stream_natives.c").toString();
    run(
        () -> {
          System.load(library);
          try (StreamGuard guard = StreamGuard.start()) {
            assertThatThrownBy(StreamGuardTest::launchWhileThrowing)
                .hasMessage("the program's own");
            launchWhilePinning(new byte[8]);
            launchOnNativeThread();
            List<StreamViolation> found = guard.violations();
            assertThat(found.get(0).toString()).contains("launchWhileThrowing(Native Method)");
            assertThat(found.get(1).toString()).contains("launchWhilePinning(Native Method)");
            assertThat(found.get(2).threadName()).isEqualTo("native worker");
            assertThat(found.get(2).stackTrace()).isEmpty();
          }
        });
  }

  @Test
  void closingAmidLaunchesIsSafeAndKeepsCupti() throws Exception {
    run(
        () -> {
          AtomicBoolean running = new AtomicBoolean(true);
          List<Thread> threads = new ArrayList<>();
          for (int count = 0; count < 3; count++) {
            threads.add(
                new Thread(
                    () -> {
                      while (running.get()) {
                        launch(FILL, 0);
                      }
                    }));
          }
          threads.forEach(Thread::start);
          try {
            for (int round = 0; round < 100; round++) {
              StreamGuard guard = StreamGuard.start();
              while (guard.violations().isEmpty()) {
                Thread.yield();
              }
              CompletableFuture<Void> alsoClosing = CompletableFuture.runAsync(guard::close);
              guard.close();
              alsoClosing.get();
              assertThat(StandInCupti.isTaken()).isTrue();
            }
          } finally {
            running.set(false);
          }
        });
  }

  @Test
  void callsBetweenTwoGuardsReachNeither() throws Exception {
    run(
        () -> {
          StreamGuard first = StreamGuard.start();
          launch("first", 0);
          first.close();
          launch("between", 0);
          try (StreamGuard second = StreamGuard.start()) {
            launch("second", 0);
            assertThat(kernels(first)).containsExactly("first");
            assertThat(kernels(second)).containsExactly("second");
          }
        });
  }

  @Test
  void innerGuardLeavesTheOuterOneWatching() throws Exception {
    run(
        () -> {
          try (StreamGuard outer = StreamGuard.start()) {
            StreamGuard inner = StreamGuard.start();
            launch("inside", 0);
            inner.close();
            launch("after", 0);
            assertThat(kernels(inner)).containsExactly("inside");
            assertThat(kernels(outer)).containsExactly("inside", "after");
          }
        });
  }

  @Test
  void rulesAreValuesAndRefuseWhatCouldNeverMatch() throws Exception {
    StreamRules rules = StreamRules.allowOnly(32, 16).onCallingThread().allowing("b").allowing("a");
    assertThat(Values.afterTravel(rules))
        .isEqualTo(StreamRules.allowOnly(16, 32, 16).allowing("a", "b").onCallingThread())
        .hasSameHashCodeAs(rules)
        .isNotEqualTo(rules.allowing("c"))
        .hasToString("only the streams [0x10, 0x20] on the calling thread, except in [a, b]");
    assertThat(StreamRules.allowOnly()).isNotEqualTo(StreamRules.forbidLegacyStream());
    assertThatIllegalArgumentException()
        .isThrownBy(() -> rules.allowing("fill<int>(int*)"))
        .withMessageContaining("without template arguments");
  }
}
