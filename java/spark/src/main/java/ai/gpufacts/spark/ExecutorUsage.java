package ai.gpufacts.spark;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import ai.gpufacts.CudaDevice;
import ai.gpufacts.Usage;
import ai.gpufacts.UsageMeter;
import ai.gpufacts.spark.internal.record.Recent;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Measures an executor's GPUs in buckets of time, and sends those to the driver in batches. A
 * bucket also ends where a stage begins or the GPU falls idle, so that a stage's figures are its
 * own. A task only notes the time: all else happens on one thread, for which no task waits.
 */
final class ExecutorUsage {
  private static final Logger LOG = LoggerFactory.getLogger(GpuFactsPlugin.class);

  private static final long BUCKET_NANOS = SECONDS.toNanos(5);

  /**
   * A gap between two tasks is shorter than this, and so is the wait for the driver's last sample.
   */
  private static final long PAUSE_NANOS = MILLISECONDS.toNanos(250);

  /** Ending a bucket costs up to 10 ms a GPU, so on average it is done no more often than this. */
  private static final long CUT_NANOS = SECONDS.toNanos(3);

  private static final int CUTS_IN_A_BURST = 8;
  private static final int MOST_FAILED_STAGES = 100;

  private final String executor;
  private final List<CudaDevice> gpus;
  private final Consumer<Message> driver;
  private final Thread thread = new Thread(this::measure, "gpufacts-stages");
  private final List<Holdings> holdings = new ArrayList<>();
  private final Map<Integer, Integer> failuresByStage = new Recent<>(MOST_FAILED_STAGES);
  private final List<Failed> failed = new ArrayList<>();

  /**
   * The GPUs, by index, whose memory the meter could last read. The thread asks only these for it,
   * since a question waits up to a minute for NVML to start.
   */
  private final BitSet givesMemory = new BitSet();

  /** The holdings of a bucket that has ended, for each GPU, until the thread has read the meter. */
  private Holdings.Held[][] ended;

  private long lastCut = System.nanoTime();
  private long cutsPaidUntil = lastCut;
  private boolean isStopped;

  ExecutorUsage(String executor, List<CudaDevice> gpus, Consumer<Message> driver) {
    this.executor = executor;
    this.gpus = gpus;
    this.driver = driver;
    gpus.forEach(gpu -> holdings.add(new Holdings()));
    thread.setDaemon(true);
  }

  void start() {
    thread.start();
  }

  /** Gives the last batch a moment to leave, since the process may end next. */
  void stop() {
    synchronized (this) {
      isStopped = true;
      notifyAll();
    }
    try {
      thread.join(SECONDS.toMillis(1));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Notes that a task has begun on these GPUs. */
  synchronized Task begin(int stage, long id, List<CudaDevice> held) {
    long now = System.nanoTime();
    Task task = new Task(stage, id, held);
    for (Holdings gpu : task.holds) {
      if (!gpu.knows(stage) && mayCut(now)) {
        cut(now);
      }
    }
    for (Holdings gpu : task.holds) {
      gpu.start(stage, now);
    }
    return task;
  }

  /** A task that is running. */
  final class Task {
    private final int stage;
    private final long id;
    private final List<CudaDevice> held;
    private final List<Holdings> holds = new ArrayList<>(1);

    private Task(int stage, long id, List<CudaDevice> held) {
      this.stage = stage;
      this.id = id;
      this.held = held;
      for (int index = 0; index < gpus.size(); index++) {
        if (held.contains(gpus.get(index))) {
          holds.add(holdings.get(index));
        }
      }
    }

    /** The failure is null unless the task has failed through its own fault. */
    void end(String failure) {
      synchronized (ExecutorUsage.this) {
        long now = System.nanoTime();
        for (Holdings gpu : holds) {
          gpu.end(stage, now);
        }
        if (failure != null
            && !isStopped
            && failuresByStage.merge(stage, 1, Integer::sum) <= TaskFailure.MOST_FOR_A_STAGE) {
          failed.add(new Failed(new TaskFailure(stage, id, failure), held));
          ExecutorUsage.this.notifyAll();
        }
      }
    }
  }

  private static final class Failed {
    final TaskFailure failure;
    final List<CudaDevice> gpus;

    Failed(TaskFailure failure, List<CudaDevice> gpus) {
      this.failure = failure;
      this.gpus = gpus;
    }
  }

  private boolean mayCut(long now) {
    return ended == null && cutsPaidUntil - now < CUTS_IN_A_BURST * CUT_NANOS;
  }

  private void cut(long now) {
    ended = holdings.stream().map(gpu -> gpu.cut(now)).toArray(Holdings.Held[][]::new);
    lastCut = now;
    cutsPaidUntil = now + Math.max(0, cutsPaidUntil - now) + CUT_NANOS;
    notifyAll();
  }

  /**
   * Pauses, unless a bucket has ended or a task has failed, and returns whether the executor stops.
   */
  private synchronized boolean awaitWork() throws InterruptedException {
    if (ended == null && failed.isEmpty() && !isStopped) {
      NANOSECONDS.timedWait(this, PAUSE_NANOS);
      long now = System.nanoTime();
      boolean fellIdle = holdings.stream().anyMatch(gpu -> gpu.fellIdleBefore(now - PAUSE_NANOS));
      if (ended == null && now - lastCut >= BUCKET_NANOS || fellIdle && mayCut(now)) {
        cut(now);
      }
    }
    if (isStopped && ended == null) {
      cut(System.nanoTime());
      return true;
    }
    return false;
  }

  private void measure() {
    try (UsageMeter meter = UsageMeter.start(gpus)) {
      List<Bucket> batch = new ArrayList<>();
      long sent = System.nanoTime();
      for (boolean isLast = false; !isLast; ) {
        isLast = awaitWork();
        // The failures come first, since memory may be freed at any moment.
        List<TaskFailure> failures = lookAtFailures();
        takeBuckets(meter, batch);
        for (int index = 0; index < gpus.size(); index++) {
          readMemory(index);
        }
        long now = System.nanoTime();
        boolean isBatchDue = !batch.isEmpty() && now - sent >= BUCKET_NANOS - PAUSE_NANOS;
        if (isLast || !failures.isEmpty() || isBatchDue) {
          driver.accept(
              new Message.Used(executor, NANOSECONDS.toMillis(now), batch, failures, isLast));
          batch.clear();
          sent = now;
        }
      }
    } catch (InterruptedException | RuntimeException | LinkageError e) {
      // Spark ends an executor for an exception that escapes from any of its threads.
      LOG.warn("The use of this executor's GPUs is no longer measured", e);
    }
  }

  private List<TaskFailure> lookAtFailures() {
    List<Failed> due;
    synchronized (this) {
      due = new ArrayList<>(failed);
      failed.clear();
    }
    List<TaskFailure> failures = new ArrayList<>();
    due.forEach(it -> failures.add(it.failure.lookAt(it.gpus)));
    return failures;
  }

  /**
   * A bucket goes on for a moment after a stage's last task, and may hold other stages too. So the
   * meter's peak for it will not do, and each reading goes to the stages that are running.
   */
  private void readMemory(int index) {
    Holdings stages = holdings.get(index);
    synchronized (this) {
      if (!givesMemory.get(index) || !stages.hasTask()) {
        return;
      }
    }
    long asked = System.nanoTime();
    // Unlike memory(), this waits only briefly for a card that has begun to hang.
    OptionalLong used = gpus.get(index).status().usedMemoryBytes();
    synchronized (this) {
      used.ifPresent(bytes -> stages.noteMemory(asked, bytes));
    }
  }

  private void takeBuckets(UsageMeter meter, List<Bucket> batch) {
    Holdings.Held[][] held;
    synchronized (this) {
      held = ended;
      ended = null;
    }
    if (held != null) {
      Usage usage = meter.lap();
      long end = NANOSECONDS.toMillis(System.nanoTime());
      for (int index = 0; index < held.length; index++) {
        Usage.Gpu gpu = usage.gpus().get(index);
        batch.add(Bucket.of(gpu, usage.span(), end, held[index]));
        givesMemory.set(index, gpu.peakMemoryBytes().isPresent());
      }
    }
  }
}
