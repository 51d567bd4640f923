package ai.gpufacts.spark.internal.ui;

import java.util.regex.Pattern;

/**
 * Builds HTML. All text and all attribute values are escaped. The names of tags and attributes are
 * not, so callers must pass only constants for those.
 */
final class Html {
  /** The tables of Spark's own tabs have these classes, in Bootstrap 4 and 5 alike. */
  private static final String TABLE = "table table-bordered table-sm table-striped";

  /** What could hide or reorder the text around it. */
  private static final Pattern INVISIBLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}&&[^\n]]");

  private static final int MOST_CHARACTERS = 8000;

  private final StringBuilder markup = new StringBuilder();

  /** Opens an element. The attributes are names and values by turns. */
  Html open(String tag, String... attributes) {
    markup.append('<').append(tag);
    for (int index = 0; index < attributes.length; index += 2) {
      markup.append(' ').append(attributes[index]).append("=\"");
      text(attributes[index + 1]).markup.append('"');
    }
    markup.append('>');
    return this;
  }

  Html close(String... tags) {
    for (String tag : tags) {
      markup.append("</").append(tag).append('>');
    }
    return this;
  }

  Html text(String text) {
    String shown =
        text.length() > MOST_CHARACTERS ? text.substring(0, MOST_CHARACTERS) + " [cut]" : text;
    markup.append(
        INVISIBLE
            .matcher(shown)
            .replaceAll(" ")
            .replace("&", "&amp;")
            .replace("<", "&lt;")
            .replace(">", "&gt;")
            .replace("\"", "&quot;"));
    return this;
  }

  Html element(String tag, String text, String... attributes) {
    return open(tag, attributes).text(text).close(tag);
  }

  Html link(String address, String text) {
    return element("a", text, "href", address);
  }

  /** Adds one of Bootstrap's coloured boxes, such as {@code info} or {@code danger}. */
  Html alert(String colour, String text) {
    return element("div", text, "class", "alert alert-" + colour);
  }

  Html openTable(String name, String... headings) {
    open("table", "class", TABLE + " gpus-" + name).open("thead").open("tr");
    for (String heading : headings) {
      element("th", heading);
    }
    return close("tr", "thead").open("tbody");
  }

  Html closeTable() {
    return close("tbody", "table");
  }

  @Override
  public String toString() {
    return markup.toString();
  }
}
