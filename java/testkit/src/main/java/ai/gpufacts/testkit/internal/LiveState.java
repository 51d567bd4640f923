package ai.gpufacts.testkit.internal;

import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The items of a description that give a GPU's live state, as lines for the stand-in driver. */
final class LiveState {
  static final Pattern ITEM =
      Pattern.compile("(?i)(memory|used|process|load|throttle|ecc)\\s*=\\s*(.*)");

  private static final Pattern SIZE = Pattern.compile("(?i)([0-9]{1,6})\\s*([MG])iB");
  private static final int FIRST_ID = 1001;

  private LiveState() {}

  /** Returns the line for an item. A process's name is added to {@code names}, under its id. */
  static String lineOf(Matcher item, Map<Integer, String> names) {
    String value = item.group(2);
    switch (item.group(1).toLowerCase(Locale.ROOT)) {
      case "memory":
        return "memory " + (mebibytes(value) << 20);
      case "used":
        return "figure held " + mebibytes(value);
      case "process":
        int colon = value.lastIndexOf(':');
        if (colon < 1) {
          throw new IllegalArgumentException("needs a name and a size, as in process=python:2GiB");
        }
        int id = FIRST_ID + names.size();
        names.put(id, value.substring(0, colon).trim());
        return "process " + id + " " + mebibytes(value.substring(colon + 1).trim());
      case "load":
        return "load " + number(value.replaceFirst("\\s*%$", ""), 100);
      case "ecc":
        return "figure uncorrected " + number(value, 999_999);
      default:
        return "figure events " + clockEvent(value.toLowerCase(Locale.ROOT));
    }
  }

  private static long mebibytes(String text) {
    Matcher size = SIZE.matcher(text);
    if (!size.matches()) {
      throw new IllegalArgumentException("needs a size such as 512MiB or 80GiB");
    }
    return Long.parseLong(size.group(1)) << (size.group(2).equalsIgnoreCase("G") ? 10 : 0);
  }

  private static int number(String text, int most) {
    if (!text.matches("[0-9]{1,6}") || Integer.parseInt(text) > most) {
      throw new IllegalArgumentException("needs a number from 0 to " + most);
    }
    return Integer.parseInt(text);
  }

  /** Returns NVML's bit for the power cap, or for a slowdown that the driver orders for heat. */
  private static int clockEvent(String cause) {
    if (!cause.equals("power") && !cause.equals("heat")) {
      throw new IllegalArgumentException("needs the cause power or heat");
    }
    return cause.equals("power") ? 0x4 : 0x20;
  }
}
