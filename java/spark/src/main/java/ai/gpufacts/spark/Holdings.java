package ai.gpufacts.spark;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** For how long each stage has had a task on one GPU, since the last cut. Not thread-safe. */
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

    /** The part of that time in which another stage had a task on the GPU too. */
    long sharedNanos;

    private transient int tasks;

    Held(int stage) {
      this.stage = stage;
    }
  }

  /** Whether the stage has had a task here since the last cut. */
  boolean knows(int stage) {
    return find(stage) != null;
  }

  /** Whether a task has run since the last cut, and none since that moment. */
  boolean fellIdleBefore(long moment) {
    return runningStages == 0 && !stages.isEmpty() && idleSince - moment < 0;
  }

  void start(int stage, long now) {
    count(now);
    if (!knows(stage)) {
      stages.add(new Held(stage));
    }
    if (find(stage).tasks++ == 0) {
      runningStages++;
    }
  }

  void end(int stage, long now) {
    count(now);
    if (--find(stage).tasks == 0) {
      runningStages--;
      idleSince = now;
    }
  }

  /** Returns the times so far, and begins again with the tasks that are running. */
  Held[] cut(long now) {
    count(now);
    Held[] done = stages.toArray(new Held[0]);
    stages.clear();
    for (Held held : done) {
      if (held.tasks > 0) {
        Held next = new Held(held.stage);
        next.tasks = held.tasks;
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
        held.sharedNanos += runningStages > 1 ? now - countedUntil : 0;
      }
    }
    countedUntil = now;
  }
}
