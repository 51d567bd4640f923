package ai.gpufacts;

import ai.gpufacts.internal.CudaNatives;
import ai.gpufacts.internal.DoctorNatives;
import ai.gpufacts.internal.HandOff;
import ai.gpufacts.internal.NativeLibrary;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Lets the virtual threads that ask one question about the machine share one {@link HandOff}, so
 * that a hang costs one platform thread however many of them wait.
 */
final class SharedCall {
  /** The calls that have not ended, each under its question's name and arguments. */
  private static final Map<List<Object>, HandOff<?>> RUNNING = new ConcurrentHashMap<>();

  private SharedCall() {}

  /**
   * Makes a call that may wait. A platform thread makes it itself.
   *
   * @param call a call whose result no caller changes
   * @param question the name of the native method, and its arguments
   */
  static <T> T ask(Supplier<T> call, Object... question) {
    return NativeLibrary.isOnVirtualThread() ? resultOf(join(call, question)) : call.get();
  }

  /** Answers {@code CudaNatives.isAvailable} for a virtual thread. */
  static boolean isAvailable(long deadlineNanos) {
    if (deadlineNanos < 0) {
      return ask(() -> CudaNatives.isAvailable(deadlineNanos), "isAvailable");
    }
    // The shared call has no deadline, so that each caller can keep its own.
    HandOff<Boolean> start = join(() -> CudaNatives.isAvailable(Long.MAX_VALUE), "start");
    return start.endsWithin(deadlineNanos) && resultOf(start);
  }

  /** Calls {@code DoctorNatives.ensureAvailable} in the manner of {@link #ask}. */
  static void ensureAvailable() {
    ask(
        () -> {
          DoctorNatives.ensureAvailable();
          return null;
        },
        "ensureAvailable");
  }

  @SuppressWarnings("unchecked") // One question has one type of result.
  private static <T> HandOff<T> join(Supplier<T> call, Object... question) {
    List<Object> key = Arrays.asList(question);
    HandOff<T> own =
        new HandOff<>(
            () -> {
              try {
                return call.get();
              } finally {
                // Nobody may join once a caller has the result, since it may be out of date by
                // then.
                RUNNING.remove(key);
              }
            });
    HandOff<?> running = RUNNING.putIfAbsent(key, own);
    if (running != null) {
      return (HandOff<T>) running;
    }
    own.start();
    return own;
  }

  private static <T> T resultOf(HandOff<T> call) {
    try {
      return call.await();
    } catch (CudaException shared) {
      // Each caller gets an exception of its own, with its own stack.
      throw new CudaException(
          shared.errorCode().orElse(0), shared.errorName(), shared.getMessage());
    }
  }
}
