package ai.gpufacts.spark;

/** Stops an executor at its start, because its GPUs cannot do what the application needs. */
final class Unfit extends IllegalStateException {
  private static final long serialVersionUID = 1;

  /** The check that the executor failed, which decides how its host can be kept out. */
  enum Check {
    NO_GPU,
    CAPABILITY,
    GPU_CODE,
    UNREADABLE_FILE,
    LIBRARIES
  }

  final Check check;

  /** The reason on one line, without the details that follow it in the message. */
  final String cause;

  Unfit(Check check, String cause, Object details) {
    super("This executor is unfit. " + cause + "\n" + details);
    this.check = check;
    this.cause = cause;
  }
}
