package ai.gpufacts;

import ai.gpufacts.internal.Fields;
import java.io.Serializable;
import java.util.Objects;
import java.util.OptionalInt;

/**
 * An API that gave no device, and why. The serialised form is for sending between JVMs on one
 * release of gpufacts, not for storage.
 */
public final class UnavailableApi implements Serializable {
  private static final long serialVersionUID = 1;

  /** The reason why an API gave no device. */
  public enum Cause {
    /**
     * The library that finds the API's drivers is absent or does not load. CUDA has no such
     * library, so it never has this cause.
     */
    NO_LOADER,
    /** No driver is installed, or registered with the loader. */
    NO_DRIVER,
    /** A driver is there, and fails or crashes. */
    BROKEN_DRIVER,
    /** The drivers work, and show no device to this process. */
    NO_DEVICE,
    /** The API did not answer by the deadline. It is asked again at the next listing. */
    TIMED_OUT,
    /**
     * The API could not be asked, as where no child process may start or on a platform that
     * gpufacts does not support, so nothing is known of it.
     */
    NOT_ASKED
  }

  private final ComputeApi api;
  private final Cause cause;
  private final String reason;

  /** Null unless the driver crashed. */
  private final Long signal;

  UnavailableApi(Fields fields) {
    api = Fields.constant(ComputeApi.class, fields.text("api"));
    cause = Fields.constant(Cause.class, fields.text("cause"));
    reason = fields.text("reason");
    signal = OptionalNumbers.number(fields, "signal");
  }

  /** Describes an API that could not be asked. */
  UnavailableApi(ComputeApi api, String reason) {
    this.api = api;
    this.reason = reason;
    cause = Cause.NOT_ASKED;
    signal = null;
  }

  /**
   * Returns the API.
   *
   * @return the API that was asked
   */
  public ComputeApi api() {
    return api;
  }

  /**
   * Returns the kind of failure, for code to act on.
   *
   * @return the cause
   */
  public Cause cause() {
    return cause;
  }

  /**
   * Returns the failure in plain words, for people. The wording can change.
   *
   * @return text that names the file or call at fault
   */
  public String reason() {
    return reason;
  }

  /**
   * Returns the signal with which the API's driver crashed the child process that listed it.
   *
   * @return a number such as 11 for SIGSEGV; empty if there was no crash
   */
  public OptionalInt signal() {
    return OptionalNumbers.asInt(signal);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof UnavailableApi
        && api == ((UnavailableApi) other).api
        && cause == ((UnavailableApi) other).cause
        && reason.equals(((UnavailableApi) other).reason);
  }

  @Override
  public int hashCode() {
    return Objects.hash(api.ordinal(), cause.ordinal(), reason);
  }

  @Override
  public String toString() {
    return Text.printable("No " + api + " devices: " + reason);
  }
}
