package ai.gpufacts.internal;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * A native call that a platform thread makes for virtual threads. A virtual thread that waits
 * inside a native method keeps its carrier, and a few such threads would stop all the others.
 *
 * <p>The call must not depend on the calling thread's CUDA context or task.
 *
 * @param <T> the call's result
 */
public final class HandOff<T> {
  /** The call that this thread is making for others, if any. */
  private static final ThreadLocal<HandOff<?>> OF_THREAD = new ThreadLocal<>();

  private final Supplier<T> call;
  private final CountDownLatch ended = new CountDownLatch(1);
  private final Queue<Runnable> leftToCaller = new ConcurrentLinkedQueue<>();

  // The latch publishes these two.
  private T result;
  private Throwable failure;

  public HandOff(Supplier<T> call) {
    this.call = call;
  }

  /** Makes a call that may wait. A platform thread makes it itself. */
  public static <T> T call(Supplier<T> call) {
    if (!NativeLibrary.isOnVirtualThread()) {
      return call.get();
    }
    HandOff<T> handOff = new HandOff<>(call);
    handOff.start();
    try {
      return handOff.await();
    } catch (RuntimeException e) {
      // The stack of the thread that made the call would not show who asked.
      e.fillInStackTrace();
      throw e;
    }
  }

  static boolean isCallingForAnotherThread() {
    return OF_THREAD.get() != null;
  }

  /**
   * Leaves an action to the thread that this one is calling for, which runs it afterwards. An
   * action that calls the application's code may need a lock which that thread holds.
   */
  static void leaveToCaller(Runnable action) {
    OF_THREAD.get().leftToCaller.add(action);
  }

  /** Starts the call on a thread of its own, which ends with it. */
  public void start() {
    try {
      Thread thread =
          new Thread(
              () -> {
                OF_THREAD.set(this);
                run();
              },
              "gpufacts-call");
      thread.setDaemon(true);
      thread.start();
    } catch (OutOfMemoryError noThread) {
      // The native library then names the shortage, unless it can answer without a thread.
      run();
    }
  }

  private void run() {
    try {
      result = call.get();
    } catch (RuntimeException | Error e) {
      failure = e;
    } finally {
      ended.countDown();
    }
  }

  /** Waits for the call's result, or throws what it threw. */
  public T await() {
    endsWithin(Long.MAX_VALUE);
    for (Runnable action = leftToCaller.poll(); action != null; action = leftToCaller.poll()) {
      action.run();
    }
    if (failure instanceof Error) {
      throw (Error) failure;
    }
    if (failure != null) {
      throw (RuntimeException) failure;
    }
    return result;
  }

  /** Waits for the call to end. As in a native wait, an interrupt stays pending. */
  public boolean endsWithin(long nanos) {
    long start = System.nanoTime();
    boolean wasInterrupted = false;
    try {
      while (true) {
        try {
          return ended.await(nanos - (System.nanoTime() - start), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
          wasInterrupted = true;
        }
      }
    } finally {
      if (wasInterrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
