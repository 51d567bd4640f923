package ai.gpufacts.spark.internal.record;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** Something that the record says of an executor: a finding, a warning or why it was refused. */
public final class Note {
  /** How much a note matters, the worst first. */
  public enum Level {
    REFUSED,
    ERROR,
    WARNING,
    INFO
  }

  /** A word with a digit in it, such as an executor's id, a UUID or most hosts' names. */
  private static final Pattern PARTICULAR =
      Pattern.compile("(?<![\\w.:-])[A-Za-z_.:-]*+\\d[\\w.:-]*+");

  public final Level level;

  /** The finding's code, or empty if this is no finding. */
  public final String code;

  private final NumberedText summary;

  /** Null unless this is a finding. A refusal too may have a remedy. */
  private final NumberedText evidence;

  private final NumberedText remedy;

  private volatile String topic;

  Note(Level level, String code, NumberedText summary, NumberedText evidence, NumberedText remedy) {
    this.level = level;
    this.code = code;
    this.summary = summary;
    this.evidence = evidence;
    this.remedy = remedy;
  }

  /** Returns the first line of what is said. */
  public String summary() {
    return summary.toString().split("\n", 2)[0];
  }

  /** Returns a finding's evidence, or the other lines of a warning or a refusal. */
  public String details() {
    String[] parts = summary.toString().split("\n", 2);
    return ((parts.length > 1 ? parts[1] + "\n" : "") + (evidence == null ? "" : evidence)).trim();
  }

  public String remedy() {
    return remedy == null ? "" : remedy.toString();
  }

  /** Returns what is equal for notes that differ only in their particulars. */
  public String topic() {
    if (topic == null) {
      topic = level + " " + (code.isEmpty() ? PARTICULAR.matcher(summary()).replaceAll("#") : code);
    }
    return topic;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Note && parts().equals(((Note) other).parts());
  }

  @Override
  public int hashCode() {
    return parts().hashCode();
  }

  private List<Object> parts() {
    return Arrays.asList(level, code, summary, evidence, remedy);
  }
}
