package ai.gpufacts.spark;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/**
 * For how long each stage has had a task on one GPU since the last cut, and how much memory was in
 * use meanwhile. Not thread-safe.
 */
final class Holdings {
  private final List<Held> stages = new ArrayList<>();
  private long countedUntil;
  private int runningStages;
  private long idleSince;

  /** One stage's time on the GPU. */
  static final class Held implements Serializable {
    private static final long serialVersionUID = 1;

    final int stage;
    long nanos;

    /** How much of that time another stage had a task on the GPU too. */
    long sharedNanos;

    /** The time from its first moment on the GPU to its last, with the gaps between its tasks. */
    long spanNanos;

    /** The highest reading of the memory in use while it had a task, or -1 if there was none. */
    long peakBytes = -1;

    private final transient long spanStart;
    private transient int tasks;
    private transient long runningSince;

    private Held(int stage, long spanStart) {
      this.stage = stage;
      this.spanStart = spanStart;
    }
  }

  /** Whether the stage has had a task here since the last cut. */
  boolean knows(int stage) {
    return find(stage) != null;
  }

  boolean hasTask() {
    return runningStages > 0;
  }

  /** Whether a task has run since the last cut, and none since that moment. */
  boolean fellIdleBefore(long moment) {
    return runningStages == 0 && !stages.isEmpty() && idleSince - moment < 0;
  }

  void start(int stage, long now) {
    count(now);
    Held held = find(stage);
    if (held == null) {
      held = new Held(stage, now);
      stages.add(held);
    }
    if (held.tasks++ == 0) {
      runningStages++;
      held.runningSince = now;
    }
  }

  void end(int stage, long now) {
    count(now);
    if (--find(stage).tasks == 0) {
      runningStages--;
      idleSince = now;
    }
  }

  /**
   * Takes a reading of the memory in use, which was asked for at that time and has just come. It
   * counts only for the stages that have had a task all the while.
   */
  void noteMemory(long asked, long bytes) {
    for (Held held : stages) {
      if (held.tasks > 0 && asked - held.runningSince >= 0) {
        held.peakBytes = Math.max(held.peakBytes, bytes);
      }
    }
  }

  /** Returns the times so far, and begins again with the tasks that are running. */
  Held[] cut(long now) {
    count(now);
    Held[] done = stages.toArray(new Held[0]);
    stages.clear();
    for (Held held : done) {
      if (held.tasks > 0) {
        Held next = new Held(held.stage, now);
        next.tasks = held.tasks;
        next.runningSince = held.runningSince;
        stages.add(next);
      }
    }
    return done;
  }

  private Held find(int stage) {
    for (Held held : stages) {
      if (held.stage == stage) {
        return held;
      }
    }
    return null;
  }

  private void count(long now) {
    for (Held held : stages) {
      if (held.tasks > 0) {
        held.nanos += now - countedUntil;
        held.spanNanos = now - held.spanStart;
        held.sharedNanos += runningStages > 1 ? now - countedUntil : 0;
      }
    }
    countedUntil = now;
  }
}
