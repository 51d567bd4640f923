package ai.gpufacts.spark.internal;

import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * Lets equal values share one instance, which saves memory because most executors are alike. It
 * forgets a value that nothing else refers to. It is not thread-safe.
 */
public final class Interner {
  private final Map<Object, WeakReference<Object>> values = new WeakHashMap<>();

  /** Returns an equal value that is already in use, or else this one. It must never be changed. */
  @SuppressWarnings("unchecked") // Callers pass only values whose equals implies the same type.
  public <T> T intern(T value) {
    Object earlier = values.computeIfAbsent(value, WeakReference::new).get();
    return earlier == null ? value : (T) earlier;
  }
}
