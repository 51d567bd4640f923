package ai.gpufacts.spark.internal.ui;

import static java.nio.charset.StandardCharsets.UTF_8;

import ai.gpufacts.spark.internal.record.RecordedExecutor;
import java.io.UnsupportedEncodingException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.StringJoiner;
import java.util.UUID;

/** The tab's addresses, as the browser must write them. */
final class Links {
  static final String EXECUTOR = "executor";
  static final String FIND = "find";
  static final String GROUP = "group";
  static final String TOPIC = "topic";
  static final String WORKAROUND = "workaround";
  static final String WITHOUT_GPU = "withoutGpu";
  static final String TRAIT = "trait";
  static final String PAGE = "page";

  /** The overview's path, with any proxy's base path before it and a slash after it. */
  final String tab;

  Links(String tab) {
    this.tab = tab;
  }

  /** Stands for a text of any length in a query. */
  static String keyOf(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
  }

  /** The parameters are names and values by turns. One whose value is null is left out. */
  String to(String... parameters) {
    return tab + query(parameters);
  }

  String details(RecordedExecutor executor) {
    return to(EXECUTOR, executor.id());
  }

  String report(RecordedExecutor executor) {
    return tab + Download.REPORT + "/" + query(EXECUTOR, executor.id());
  }

  String usage() {
    return tab + Download.USAGE + "/";
  }

  /** Returns Spark's own page for a stage. */
  String stage(int id) {
    return tab + "../stages/stage/?id=" + id + "&attempt=0";
  }

  /**
   * Returns a parameter of a request, or null. Spark's own method gives it escaped for HTML, which
   * {@link Html} would escape again.
   */
  static String parameter(String query, String name) {
    for (String pair : query == null ? new String[0] : query.split("&")) {
      if (pair.startsWith(name + "=")) {
        try {
          return URLDecoder.decode(pair.substring(name.length() + 1), UTF_8.name());
        } catch (UnsupportedEncodingException e) {
          throw new AssertionError("every JVM has UTF-8", e);
        }
      }
    }
    return null;
  }

  private static String query(String... parameters) {
    StringJoiner query = new StringJoiner("&", "?", "");
    for (int index = 0; index < parameters.length; index += 2) {
      if (parameters[index + 1] != null) {
        query.add(parameters[index] + "=" + encoded(parameters[index + 1]));
      }
    }
    return query.toString();
  }

  private static String encoded(String value) {
    try {
      return URLEncoder.encode(value, UTF_8.name());
    } catch (UnsupportedEncodingException e) {
      throw new AssertionError("every JVM has UTF-8", e);
    }
  }
}
