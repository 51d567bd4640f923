package ai.gpufacts.spark.internal.record;

import java.util.LinkedHashMap;
import java.util.Map;

/** A map that forgets its oldest key once it is full, since an application can run for months. */
public final class Recent<K, V> extends LinkedHashMap<K, V> {
  private static final long serialVersionUID = 1;

  private final int capacity;

  public Recent(int capacity) {
    this.capacity = capacity;
  }

  @Override
  protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
    return size() > capacity;
  }
}
