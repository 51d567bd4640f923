package ai.gpufacts.spark;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.spark.SparkConf;

/**
 * Applies Spark's two redaction settings to what the tab and the event log show. They are Java's
 * regular expressions, so the native library cannot match them.
 *
 * <p>Spark hides a whole value if {@link #OF_VALUES} matches it or its name. The same value also
 * shows in paths and sentences here, so it is hidden wherever it occurs.
 */
final class Redaction {
  static final String OF_VALUES = "spark.redaction.regex";
  static final String OF_PARTS = "spark.redaction.string.regex";

  /** Spark's own replacement. */
  static final String HIDDEN = "*********(redacted)";

  private static final String SPARKS_DEFAULT = "(?i)secret|password|token|access[.]?key";
  private static final String NOTHING = "(?!)";
  private static final Pattern WORD = Pattern.compile("[^\\s\"`]+");

  private final Pattern ofValues;
  private final Pattern ofParts;
  private final List<String> hiddenValues;

  private Redaction(Pattern ofValues, Pattern ofParts, List<String> hiddenValues) {
    this.ofValues = ofValues;
    this.ofParts = ofParts;
    this.hiddenValues = hiddenValues;
  }

  /** Throws {@code IllegalArgumentException} if a setting is no regular expression. */
  static Redaction of(SparkConf conf) {
    Redaction patterns =
        new Redaction(
            pattern(conf, OF_VALUES, SPARKS_DEFAULT),
            pattern(conf, OF_PARTS, NOTHING),
            Collections.emptyList());
    // Warnings quote the values of these settings.
    Redaction redaction = patterns;
    for (String key : Settings.FREE_TEXTS) {
      if (patterns.matches(key) || patterns.matches(conf.get(key, ""))) {
        redaction = redaction.hiding(Settings.list(conf, key));
      }
    }
    return redaction;
  }

  private static Pattern pattern(SparkConf conf, String key, String otherwise) {
    try {
      return Pattern.compile(conf.get(key, otherwise));
    } catch (PatternSyntaxException e) {
      throw new IllegalArgumentException(key + ": " + e.getMessage(), e);
    }
  }

  /** Returns the values to hide, among a machine's variables and the other texts of its report. */
  Set<String> valuesToHide(Map<String, String> variables, Collection<String> texts) {
    Set<String> values = new TreeSet<>();
    variables.forEach(
        (name, value) -> {
          if (matches(name) || matches("spark.executorEnv." + name) || matches(value)) {
            values.add(value);
            for (String entry : entriesOf(value)) {
              values.add(entry);
              // A toolkit that was found through FOLDER/lib64 is shown as FOLDER.
              texts.stream().filter(it -> isPath(it) && entry.startsWith(it)).forEach(values::add);
              values.add(entry.replaceFirst("[/\\\\]+$", ""));
            }
          }
        });
    texts.stream().filter(this::matches).forEach(values::add);
    values.removeIf(value -> value.matches("[/\\\\.]*"));
    return values;
  }

  /** Returns a redaction that hides these values too. */
  Redaction hiding(Collection<String> values) {
    List<String> all = new ArrayList<>(hiddenValues);
    all.addAll(values);
    return new Redaction(ofValues, ofParts, all);
  }

  /** Every rule sees the text as it was, so that no replacement keeps another from matching. */
  String apply(String text) {
    BitSet hidden = new BitSet();
    for (Matcher part = ofParts.matcher(text); part.find(); ) {
      hidden.set(part.start(), part.end());
    }
    for (Matcher word = WORD.matcher(text); word.find(); ) {
      if (isPath(word.group()) && matches(word.group())) {
        hidden.set(word.start(), word.end());
      }
    }
    for (String value : hiddenValues) {
      for (int at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + 1)) {
        if (isPath(value) || standsAlone(text, at, at + value.length())) {
          hidden.set(at, at + value.length());
        }
      }
    }
    StringBuilder shown = new StringBuilder();
    int done = 0;
    for (int at = hidden.nextSetBit(0); at >= 0; at = hidden.nextSetBit(done)) {
      shown.append(text, done, at).append(HIDDEN);
      done = hidden.nextClearBit(at);
    }
    return shown.append(text, done, text.length()).toString();
  }

  /** Whether a folder in a variable's value leads to one of the texts, as PATH may to nvcc. */
  static boolean showsIn(String value, Collection<String> texts) {
    return Arrays.stream(entriesOf(value))
        .filter(entry -> entry.length() > 1 && isPath(entry))
        .anyMatch(folder -> texts.stream().anyMatch(text -> text.startsWith(folder)));
  }

  private static String[] entriesOf(String value) {
    return value.split("[," + File.pathSeparator + "]");
  }

  private boolean matches(String text) {
    return ofValues.matcher(text).find();
  }

  private static boolean isPath(String text) {
    return text.contains("/") || text.contains("\\");
  }

  /** A hidden 0 is not the 0 of "sm_90" or "13.0". */
  private static boolean standsAlone(String text, int start, int end) {
    String before = text.substring(Math.max(0, start - 2), start);
    String after = text.substring(end, Math.min(text.length(), end + 2));
    return !before.matches("(?s).?\\w|\\d[.:]") && !after.matches("(?s)\\w.?|[.:]\\d");
  }
}
