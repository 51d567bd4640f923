package ai.gpufacts.spark.internal.record;

import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The fleet's use over time, in slots that widen as the application runs, so that they stay few.
 */
public final class Timeline {
  /** The width of a slot in the event log. */
  public static final long SLOT_MILLIS = 2000;

  private static final int MOST_SLOTS = 240;

  private NavigableMap<Long, Use> slots = new TreeMap<>();
  private long slotMillis = SLOT_MILLIS;

  void add(long time, Use use) {
    slots.computeIfAbsent(time - time % slotMillis, start -> new Use()).add(use, 1);
    while ((slots.lastKey() - slots.firstKey()) / slotMillis >= MOST_SLOTS) {
      slotMillis *= 2;
      slots = copy().slots;
    }
  }

  Timeline copy() {
    Timeline copy = new Timeline();
    copy.slotMillis = slotMillis;
    slots.forEach(
        (time, use) ->
            copy.slots.computeIfAbsent(time - time % slotMillis, start -> new Use()).add(use, 1));
    return copy;
  }

  /** Returns the slots by their start, in milliseconds since 1970. One with no news is left out. */
  public NavigableMap<Long, Use> slots() {
    return slots;
  }

  public long slotMillis() {
    return slotMillis;
  }

  public Use total() {
    Use total = new Use();
    slots.values().forEach(use -> total.add(use, 1));
    return total;
  }
}
