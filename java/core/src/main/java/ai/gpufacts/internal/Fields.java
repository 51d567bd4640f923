package ai.gpufacts.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;

/** Typed access to a Rust struct, which arrives as a map with the keys of its JSON. */
public final class Fields {
  private final Map<?, ?> values;

  public Fields(Object struct) {
    values = (Map<?, ?>) struct;
  }

  /** Converts each item of a Rust sequence. The result cannot be modified. */
  public static <T> List<T> listOf(Object sequence, Function<Object, T> convert) {
    List<T> items = new ArrayList<>();
    for (Object item : (List<?>) sequence) {
      items.add(convert.apply(item));
    }
    return Collections.unmodifiableList(items);
  }

  /** Finds the constant {@code NO_LOADER} for the native library's {@code noLoader}. */
  public static <E extends Enum<E>> E constant(Class<E> type, Object name) {
    for (E constant : type.getEnumConstants()) {
      if (constant.name().replace("_", "").equalsIgnoreCase((String) name)) {
        return constant;
      }
    }
    throw new IllegalStateException("the native library sent an unknown " + type + ": " + name);
  }

  /** The reverse of {@link #constant}. */
  public static String nameOf(Object constant) {
    StringBuilder name = new StringBuilder();
    for (String word : ((Enum<?>) constant).name().split("_")) {
      int capitals = name.length() == 0 ? 0 : 1;
      name.append(word, 0, capitals).append(word.substring(capitals).toLowerCase(Locale.ROOT));
    }
    return name.toString();
  }

  /** Returns null for Rust's {@code None}. A key that the struct lacks is a bug, and throws. */
  public Object nullable(String key) {
    if (!values.containsKey(key)) {
      throw new IllegalStateException("the native library sent no field " + key);
    }
    return values.get(key);
  }

  public String text(String key) {
    return (String) required(key);
  }

  public <T> T parsedOrNull(String key, Function<String, T> parse) {
    Object text = nullable(key);
    return text == null ? null : parse.apply((String) text);
  }

  public boolean flag(String key) {
    return (Boolean) required(key);
  }

  public long number(String key) {
    return (Long) required(key);
  }

  public int integer(String key) {
    return Math.toIntExact(number(key));
  }

  public List<Integer> integers(String key) {
    return list(key, item -> Math.toIntExact((Long) item));
  }

  public List<String> texts(String key) {
    return list(key, String.class::cast);
  }

  public Fields struct(String key) {
    return new Fields(required(key));
  }

  public List<Fields> structs(String key) {
    return list(key, Fields::new);
  }

  public <T> List<T> list(String key, Function<Object, T> convert) {
    return listOf(required(key), convert);
  }

  /** Reads a map whose values are texts. The result is sorted by name, and cannot be modified. */
  public Map<String, String> textsByName(String key) {
    Map<String, String> texts = new TreeMap<>();
    ((Map<?, ?>) required(key)).forEach((name, text) -> texts.put((String) name, (String) text));
    return Collections.unmodifiableMap(texts);
  }

  private Object required(String key) {
    return Objects.requireNonNull(nullable(key), key);
  }
}
