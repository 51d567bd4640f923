package ai.gpufacts.spark.internal.record;

/** A text that events refer to by number. If its event was dropped, a later one may supply it. */
final class NumberedText {
  /** Null until it is known. */
  volatile String value;

  @Override
  public String toString() {
    String known = value;
    return known == null ? "(This text is missing from the event log.)" : known;
  }
}
