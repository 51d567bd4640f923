package ai.gpufacts.bench;

import java.util.Locale;

/** Prints figures, and judges those that have a target. */
final class Report {
  private boolean allMet = true;

  void note(String text) {
    System.out.println("  " + text);
  }

  void figure(String what, double value, String unit) {
    note(String.format(Locale.ROOT, "%-58s %10.3f %s", what, value, unit));
  }

  void atLeast(String what, double value, String unit, double target) {
    judge(what, value, unit + " (at least " + target, value >= target);
  }

  void atMost(String what, double value, String unit, double target) {
    judge(what, value, unit + " (at most " + target, value <= target);
  }

  boolean allMet() {
    return allMet;
  }

  private void judge(String what, double value, String target, boolean met) {
    figure(what, value, target + (met ? ": met)" : ": MISSED)"));
    allMet &= met;
  }
}
