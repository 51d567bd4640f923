package ai.gpufacts.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Asks the class that {@link Assignment#TASK_GPUS} names about the task on the calling thread.
 *
 * <p>It asks at every question, and keeps nothing for a thread. Spark runs part of some tasks on a
 * second thread, such as the one that feeds {@code RDD.pipe}, and calls no plugin there.
 */
final class Tasks {
  private static final int[] NO_GPUS = {};

  /** The last instance that was found. A search that fails is made again. */
  private static volatile Supplier<?> found;

  private Tasks() {}

  /**
   * Returns the CUDA ordinals of the task's GPUs, or throws {@code IllegalStateException} if the
   * task has an address that fits no GPU. It needs no native library.
   */
  static int[] gpus() {
    Supplier<?> source = source();
    return source == null ? NO_GPUS : (int[]) source.get();
  }

  /** Whether the thread is known to run a task, be it one that was given no GPU. */
  static boolean isRunning() {
    Supplier<?> source = source();
    return source instanceof BooleanSupplier && ((BooleanSupplier) source).getAsBoolean();
  }

  /** Returns null if no class is named, or none of that name is found. */
  private static Supplier<?> source() {
    String name = System.getProperty(Assignment.TASK_GPUS);
    if (name == null) {
      return null;
    }
    Supplier<?> source = found;
    if (source == null || !source.getClass().getName().equals(name)) {
      source = search(name);
      found = source;
    }
    return source;
  }

  private static Supplier<?> search(String name) {
    for (ClassLoader loader : loaders()) {
      try {
        return (Supplier<?>) Class.forName(name, true, loader).getConstructor().newInstance();
      } catch (ReflectiveOperationException | LinkageError notInThisLoader) {
        // A later loader may have it.
      }
    }
    return null;
  }

  /**
   * Neither this copy's loader nor the calling thread's need see the plugin, but the thread that
   * {@link GpuAssigner} keeps does. The oldest threads come first, because a loader that a task set
   * later may hold a second copy of the plugin, which is cut off from Spark.
   */
  private static List<ClassLoader> loaders() {
    List<Thread> threads = allThreads();
    threads.sort(Comparator.comparingLong(Thread::getId));
    List<ClassLoader> loaders = new ArrayList<>();
    threads.forEach(thread -> loaders.add(thread.getContextClassLoader()));
    loaders.add(Tasks.class.getClassLoader());
    return loaders;
  }

  /** {@code Thread.getAllStackTraces} would stop the whole JVM, at every search that fails. */
  private static List<Thread> allThreads() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    Thread[] threads;
    int count = root.activeCount();
    // A full array may have left out threads that started meanwhile.
    do {
      threads = new Thread[2 * count + 1];
      count = root.enumerate(threads);
    } while (count == threads.length);
    return Arrays.asList(threads).subList(0, count);
  }
}
