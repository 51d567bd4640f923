package ai.gpufacts;

import java.io.Serializable;
import java.util.regex.Pattern;

/**
 * The version of a CUDA toolkit or runtime, or the newest CUDA version that a driver supports.
 *
 * <p>Versions compare as numbers: 12.10 is newer than 12.9, and 12.4 equals 12.4.0. The serialised
 * form is for sending between JVMs on one release of gpufacts, not for storage.
 *
 * @see DriverRelease
 */
public final class CudaVersion implements Comparable<CudaVersion>, Serializable {
  private static final long serialVersionUID = 1;

  /** The major number stays below 100, so that a driver release given by mistake is refused. */
  private static final Pattern SYNTAX =
      Pattern.compile("[1-9][0-9]?(\\.[0-9]{1,2}(\\.[0-9]{1,3})?)?");

  private final Dotted numbers;

  private CudaVersion(Dotted numbers) {
    this.numbers = numbers;
  }

  /**
   * Reads a version that the native library wrote. The limits of {@link #parse} do not apply, since
   * a driver or a file may give any number, and a diagnosis must still be able to show it.
   */
  static CudaVersion fromNative(String text) {
    return new CudaVersion(new Dotted(text));
  }

  /**
   * Parses {@code 12}, {@code 12.4} or {@code 12.4.1}, with any spaces around.
   *
   * @param text the text
   * @return the version
   * @throws IllegalArgumentException if the text is anything else, such as a driver release
   */
  public static CudaVersion parse(String text) {
    return new CudaVersion(new Dotted(text, SYNTAX, "a CUDA version such as 12.4 or 12.4.1"));
  }

  /**
   * Decodes the number that {@link Cuda#getDriverVersion} returns.
   *
   * @param encoded {@code 1000 * major + 10 * minor}
   * @return the version
   * @throws IllegalArgumentException if the number encodes no version. That includes 0, which means
   *     that there is no driver
   */
  public static CudaVersion fromEncoded(int encoded) {
    if (encoded < 1000 || encoded >= 100_000) {
      throw new IllegalArgumentException(encoded + " is not an encoded CUDA version such as 12040");
    }
    return parse(encoded / 1000 + "." + encoded % 1000 / 10);
  }

  /**
   * Returns the major number.
   *
   * @return the 12 of 12.4.1
   */
  public int major() {
    return numbers.get(0);
  }

  /**
   * Returns the minor number.
   *
   * @return the 4 of 12.4.1
   */
  public int minor() {
    return numbers.get(1);
  }

  /**
   * Returns the patch number.
   *
   * @return the 1 of 12.4.1; 0 if none was given
   */
  public int patch() {
    return numbers.get(2);
  }

  /**
   * Encodes this version in CUDA's way, which has no room for the patch.
   *
   * @return {@code 1000 * major + 10 * minor}
   */
  public int encoded() {
    return 1000 * major() + 10 * minor();
  }

  /**
   * Compares with {@code major.minor}.
   *
   * @param major the major number
   * @param minor the minor number
   * @return true if this version is the same or newer
   */
  public boolean isAtLeast(int major, int minor) {
    return numbers.compareTo(new Dotted(major, minor)) >= 0;
  }

  @Override
  public int compareTo(CudaVersion other) {
    return numbers.compareTo(other.numbers);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof CudaVersion && compareTo((CudaVersion) other) == 0;
  }

  @Override
  public int hashCode() {
    return numbers.hashCode();
  }

  /** Returns {@code 12.4}, or {@code 12.4.1} where the patch is not 0. */
  @Override
  public String toString() {
    return major() + "." + minor() + (patch() == 0 ? "" : "." + patch());
  }
}
