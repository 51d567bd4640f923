package ai.gpufacts.spark;

/** Keeps a GPU's time from being counted twice where two executors both measure it. */
final class CardClock {
  private String executor;
  private long countedUntil;

  /** Returns the part of a bucket, from 0 to 1, that no other executor's buckets have covered. */
  double claim(String claimant, long end, long length) {
    boolean isAlone = executor == null || executor.equals(claimant);
    double part = isAlone ? 1 : Math.max(0, Math.min(1, (double) (end - countedUntil) / length));
    if (part > 0) {
      executor = claimant;
      countedUntil = end;
    }
    return part;
  }
}
