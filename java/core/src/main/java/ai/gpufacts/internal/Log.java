package ai.gpufacts.internal;

import java.util.logging.Level;
import java.util.logging.Logger;

/** Sends the native library's log records to {@code java.util.logging}, if the JVM has that. */
final class Log {
  /** Rust's number for {@code log::Level::Error}. */
  private static final int ERROR = 1;

  /**
   * Is set while this thread is inside a log handler. A handler may call gpufacts, which may log
   * again, and such records are dropped to prevent endless recursion.
   */
  private static final ThreadLocal<Boolean> PUBLISHING = new ThreadLocal<>();

  private Log() {}

  static void error(String message) {
    publish(ERROR, message);
  }

  static void publishOnCallersThread(int level, String message) {
    // A JVM's first lambda takes milliseconds, which would slow the first answer.
    if (HandOff.isCallingForAnotherThread()) {
      HandOff.leaveToCaller(() -> publish(level, message));
    } else {
      publish(level, message);
    }
  }

  private static void publish(int level, String message) {
    // The logging system reads its settings and the time zones once. If it has no file descriptor
    // for that, the application's own records are lost from then on.
    if (PUBLISHING.get() != null || NativeLibrary.descriptorShortage() != null) {
      return;
    }
    PUBLISHING.set(Boolean.TRUE);
    try {
      JavaLogging.publish(level, message);
    } catch (NoClassDefFoundError withoutTheModule) {
      // This is where System.Logger sends an error in such a JVM.
      if (level == ERROR) {
        System.err.println(message);
      }
    } finally {
      PUBLISHING.remove();
    }
  }

  /**
   * Holds every use of the module {@code java.logging}, which is slow to start and may be absent.
   */
  private static final class JavaLogging {
    private static final Logger LOGGER = Logger.getLogger("ai.gpufacts");

    /** The Java level for each Rust {@code log::Level}, in the order of Rust's numbers 1 to 5. */
    private static final Level[] LEVELS = {
      Level.SEVERE, Level.WARNING, Level.INFO, Level.FINE, Level.FINEST
    };

    static void publish(int level, String message) {
      LOGGER.logp(LEVELS[level - 1], LOGGER.getName(), null, message);
    }
  }
}
