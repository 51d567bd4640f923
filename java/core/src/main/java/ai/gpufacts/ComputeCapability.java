package ai.gpufacts;

import java.io.Serializable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * NVIDIA's version number for what a GPU can run, such as 8.6.
 *
 * <p>Capabilities are ordered by their numbers. A higher capability does not always mean a newer
 * GPU (Rubin is 10.7, and Blackwell reaches 12.1), so ask {@link #architecture} or {@link
 * #supports} where you can. The serialised form is for sending between JVMs on one release of
 * gpufacts, not for storage.
 */
public final class ComputeCapability implements Comparable<ComputeCapability>, Serializable {
  private static final long serialVersionUID = 1;

  private final int major;
  private final int minor;

  private ComputeCapability(int major, int minor) {
    this.major = major;
    this.minor = minor;
  }

  /**
   * Returns the capability with these numbers, whether or not gpufacts knows such a GPU.
   *
   * @param major at least 1
   * @param minor at least 0
   * @return the capability
   * @throws IllegalArgumentException if a number is out of range
   */
  public static ComputeCapability of(int major, int minor) {
    if (major < 1 || minor < 0) {
      throw new IllegalArgumentException(major + "." + minor + " is not a compute capability");
    }
    return new ComputeCapability(major, minor);
  }

  /**
   * Parses {@code 8.6}, {@code 86}, {@code sm_100}, {@code SM_90}, {@code sm_90a} or {@code
   * compute_120f}, with any spaces around. A suffix names a compile target and not hardware, so
   * {@code sm_90a} gives 9.0.
   *
   * @param text the text; each of its two numbers is below 100
   * @return the capability
   * @throws IllegalArgumentException if the text is anything else
   */
  public static ComputeCapability parse(String text) {
    Matcher matcher = Syntax.PATTERN.matcher(text.trim());
    // "10" and "12" are refused. They would parse as 1.0 and 1.2, but the user almost surely means
    // 10.0 or 12.0, and a minimum of 1.0 would silently admit every card.
    if (!matcher.matches() || matcher.group(1).equals("1") && matcher.group(2) == null) {
      throw new IllegalArgumentException(
          '"' + text + "\" is not a compute capability such as 8.6, 86 or sm_90a");
    }
    String minor = matcher.group(2) != null ? matcher.group(2) : matcher.group(3);
    return new ComputeCapability(Integer.parseInt(matcher.group(1)), Integer.parseInt(minor));
  }

  /**
   * Reads a capability that the native library wrote. The limits of {@link #parse} do not apply,
   * since a driver may report numbers that would be refused from a person.
   */
  static ComputeCapability fromNative(String text) {
    Dotted numbers = new Dotted(text);
    return new ComputeCapability(numbers.get(0), numbers.get(1));
  }

  /** Decodes {@code major << 16 | minor}, the form in which the native library sends one. */
  static ComputeCapability unpack(int packed) {
    return new ComputeCapability(packed >>> 16, packed & 0xffff);
  }

  /**
   * Returns the major number.
   *
   * @return the 8 of 8.6
   */
  public int major() {
    return major;
  }

  /**
   * Returns the minor number.
   *
   * @return the 6 of 8.6
   */
  public int minor() {
    return minor;
  }

  /**
   * Returns the GPU generation.
   *
   * @return the architecture; {@link Architecture#UNKNOWN} for a GPU newer than this release
   */
  public Architecture architecture() {
    return CapabilityTable.architecture(major, minor);
  }

  /**
   * Tells whether code that is built for this capability can use a feature's instructions. {@link
   * CudaDevice#supports} tells whether one card has the hardware for them. The two differ on the
   * cards of capability 7.5 that have no tensor cores, and run those instructions slowly.
   *
   * @param feature the feature
   * @return true if this capability is at least the feature's {@linkplain Feature#minimum minimum},
   *     even for a GPU that gpufacts does not know
   */
  public boolean supports(Feature feature) {
    return compareTo(feature.minimum()) >= 0;
  }

  /**
   * Compares with {@code major.minor}.
   *
   * @param major the major number
   * @param minor the minor number
   * @return true if this capability is the same or higher
   */
  public boolean isAtLeast(int major, int minor) {
    return this.major != major ? this.major > major : this.minor >= minor;
  }

  @Override
  public int compareTo(ComputeCapability other) {
    return major != other.major
        ? Integer.compare(major, other.major)
        : Integer.compare(minor, other.minor);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof ComputeCapability && compareTo((ComputeCapability) other) == 0;
  }

  @Override
  public int hashCode() {
    return 31 * major + minor;
  }

  /** Returns the numbers, such as {@code 8.6}. */
  @Override
  public String toString() {
    return major + "." + minor;
  }

  /** Holds the pattern apart, so that only a caller of {@code parse} pays for compiling it. */
  private static final class Syntax {
    static final Pattern PATTERN =
        Pattern.compile("(?i)(?:sm_?|compute_)?([1-9][0-9]?)(?:\\.([1-9]?[0-9])|([0-9]))[af]?");
  }
}
