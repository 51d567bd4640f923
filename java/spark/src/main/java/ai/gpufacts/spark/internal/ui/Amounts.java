package ai.gpufacts.spark.internal.ui;

import java.util.Locale;

/** Times, sizes and energy, each in the unit that suits its size. */
final class Amounts {
  private static final long MINUTE = 60_000;
  private static final long HOUR = 60 * MINUTE;

  private Amounts() {}

  static String time(long millis) {
    if (millis < MINUTE) {
      return of(millis / 1e3, "s");
    }
    return millis < HOUR ? of((double) millis / MINUTE, "min") : of((double) millis / HOUR, "h");
  }

  static String bytes(long bytes) {
    return bytes < 1 << 30 ? (bytes >> 20) + " MiB" : of((double) bytes / (1 << 30), "GiB");
  }

  static String energy(long millijoules) {
    double wattHours = millijoules / 3.6e6;
    return wattHours < 1000 ? of(wattHours, "Wh") : of(wattHours / 1000, "kWh");
  }

  static String percent(double percent) {
    return Math.round(percent) + "%";
  }

  static String of(double number, String unit) {
    return String.format(Locale.ROOT, "%,.1f %s", number, unit);
  }
}
