package ai.gpufacts.spark.internal.record;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the record holds of one executor. {@link RecordedFleet} changes only a copy that it has not
 * yet shown, so a page can read one with no lock.
 */
public final class RecordedExecutor {
  private static final String[] NO_UUIDS = {};

  final String id;
  String host = "";
  Setup setup;
  String[] uuids = NO_UUIDS;
  long reportedAt;
  List<Note> ownNotes = Collections.emptyList();
  List<Note> driversNotes = Collections.emptyList();
  Map<String, Boolean> workarounds = Collections.emptyMap();
  boolean isRefused;
  boolean wasGivenGpus;
  NumberedText reportBase;
  byte[] reportEdits;
  NumberedText departure;
  long leftAt;

  RecordedExecutor(String id) {
    this.id = id;
  }

  RecordedExecutor copy() {
    RecordedExecutor copy = new RecordedExecutor(id);
    copy.host = host;
    copy.setup = setup;
    copy.uuids = uuids;
    copy.reportedAt = reportedAt;
    copy.ownNotes = ownNotes;
    copy.driversNotes = driversNotes;
    copy.workarounds = workarounds;
    copy.isRefused = isRefused;
    copy.wasGivenGpus = wasGivenGpus;
    copy.reportBase = reportBase;
    copy.reportEdits = reportEdits;
    copy.departure = departure;
    copy.leftAt = leftAt;
    return copy;
  }

  public String id() {
    return id;
  }

  public String host() {
    return host;
  }

  /** Is empty for an executor that never reported, and is known only by a workaround or warning. */
  public Optional<Setup> setup() {
    return Optional.ofNullable(setup);
  }

  public List<String> uuids() {
    return Arrays.asList(uuids);
  }

  /** Returns the time of its latest report, in milliseconds since 1970. */
  public long reportedAt() {
    return reportedAt;
  }

  public List<Note> notes() {
    if (driversNotes.isEmpty()) {
      return ownNotes;
    }
    List<Note> notes = new ArrayList<>(ownNotes);
    notes.addAll(driversNotes);
    return notes;
  }

  /** Returns whether each workaround that was asked there has applied. */
  public Map<String, Boolean> workarounds() {
    return workarounds;
  }

  public boolean isRefused() {
    return isRefused;
  }

  public boolean hasLeft() {
    return departure != null;
  }

  /** Returns Spark's reason, for an executor that has left. */
  public String departure() {
    return departure.toString();
  }

  public long leftAt() {
    return leftAt;
  }

  public boolean hasReport() {
    return reportBase != null && reportBase.value != null;
  }

  /** Returns the saved report, or throws with the reason why there is none. */
  public String report() throws IOException {
    if (!hasReport()) {
      throw new IOException(
          reportBase == null ? "the executor sent none" : "a part is missing from the event log");
    }
    try {
      String base = Packing.unpack(Base64.getDecoder().decode(reportBase.value));
      return Edits.apply(base, Packing.unpack(reportEdits));
    } catch (IllegalArgumentException | IOException e) {
      throw new IOException("it is damaged in the event log (" + e.getMessage() + ")", e);
    }
  }
}
