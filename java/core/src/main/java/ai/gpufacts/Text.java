package ai.gpufacts;

import java.util.regex.Pattern;

/** Keeps text from a driver or a file from steering a terminal or forging a line in a log. */
final class Text {
  /** The marks that set the direction of text, and the separators of lines and paragraphs. */
  private static final Pattern REORDERING =
      Pattern.compile("[\\u061c\\u200e\\u200f\\u2028-\\u202e\\u2066-\\u2069]");

  private Text() {}

  /**
   * Escapes control characters and marks that reorder a line, in the same way as the native
   * library's {@code printable}.
   */
  static String printable(String text) {
    StringBuilder shown = new StringBuilder(text.length());
    for (char character : text.toCharArray()) {
      int named = "\t\r\n".indexOf(character);
      if (named >= 0) {
        shown.append('\\').append("trn".charAt(named));
      } else if (Character.isISOControl(character)
          || REORDERING.matcher(String.valueOf(character)).matches()) {
        shown.append("\\u{").append(Integer.toHexString(character)).append('}');
      } else {
        shown.append(character);
      }
    }
    return shown.toString();
  }

  /** Also escapes backticks, which mark the commands in our advice. */
  static String inert(String text) {
    return printable(text).replace("`", "\\u{60}");
  }
}
