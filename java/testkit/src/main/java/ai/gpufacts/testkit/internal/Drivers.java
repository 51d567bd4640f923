package ai.gpufacts.testkit.internal;

import ai.gpufacts.ComputeCapability;
import ai.gpufacts.CudaVersion;
import ai.gpufacts.DriverRelease;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Fills in what a description leaves unsaid about its driver, so that the machine could exist. */
final class Drivers {
  /** The driver that the stand-in was compared with. */
  static final DriverRelease USUAL_RELEASE = DriverRelease.parse("580.178.04");

  /** The first Linux release for each CUDA version. */
  private final NavigableMap<CudaVersion, DriverRelease> firstReleases = new TreeMap<>();

  Drivers() {
    for (String[] row : Tables.rows("drivers.txt", " +")) {
      firstReleases.put(CudaVersion.parse(row[0]), DriverRelease.parse(row[1]));
    }
  }

  /** Returns the CUDA version of a release's branch. */
  CudaVersion cudaOf(DriverRelease release) {
    Map.Entry<CudaVersion, DriverRelease> row = lastRowUpTo(release.branch());
    if (row == null || release.branch() > firstReleases.lastEntry().getValue().branch()) {
      throw new IllegalArgumentException(
          "the newest CUDA of driver " + release + " is not known, so give it with cuda=");
    }
    return row.getKey();
  }

  /**
   * Returns a release that supports all the cards, and is as near as they allow to the first one
   * for a CUDA version.
   *
   * @param cuda null to aim for the usual release
   */
  DriverRelease releaseFor(List<Card> cards, CudaVersion cuda) {
    int first = 0;
    int last = Integer.MAX_VALUE;
    for (Card card : cards) {
      first = Math.max(first, firstBranch(card.capability));
      last = Math.min(last, lastBranch(card.capability));
    }
    if (first > last) {
      throw new IllegalArgumentException(
          "no driver supports all of its GPUs, so choose a release with driver=");
    }
    int wanted = cuda == null ? USUAL_RELEASE.branch() : branchFor(cuda);
    int branch = Math.min(Math.max(wanted, first), last);
    return branch == USUAL_RELEASE.branch() ? USUAL_RELEASE : lastRowUpTo(branch).getValue();
  }

  private Map.Entry<CudaVersion, DriverRelease> lastRowUpTo(int branch) {
    for (Map.Entry<CudaVersion, DriverRelease> row : firstReleases.descendingMap().entrySet()) {
      if (row.getValue().branch() <= branch) {
        return row;
      }
    }
    return null;
  }

  /** A version that the table lacks gets the branch of the nearest one below it, or the oldest. */
  private int branchFor(CudaVersion cuda) {
    Map.Entry<CudaVersion, DriverRelease> row = firstReleases.floorEntry(cuda);
    return (row == null ? firstReleases.firstEntry() : row).getValue().branch();
  }

  /** A capability that the table lacks puts no limit on the release. */
  private int firstBranch(ComputeCapability capability) {
    for (String[] row : Tables.rows("capabilities.txt", " +")) {
      if (row[0].equals(capability.toString())) {
        return branchFor(CudaVersion.parse(row[2]));
      }
    }
    return 0;
  }

  private static int lastBranch(ComputeCapability capability) {
    for (String[] row : Tables.rows("last-branches.txt", " +")) {
      if (capability.compareTo(ComputeCapability.parse(row[0])) < 0) {
        return Integer.parseInt(row[1]);
      }
    }
    return Integer.MAX_VALUE;
  }
}
