package ai.gpufacts.support;

import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;

/** Uses up this process's file descriptors for a while. */
public final class Descriptors {
  private Descriptors() {}

  /** Gives the machine's JVMs a limit that is quick to reach. */
  public static Machine few(Machine machine) {
    return machine.startJavaWith("sh", "-c", "ulimit -n 256 && exec \"$@\"", "sh");
  }

  /**
   * Does the work while only {@code free} descriptors are left. The work can load no class from a
   * folder or from a jar that is not open yet, so assert on its result afterwards.
   */
  public static <T> T whileOnly(int free, Callable<T> work) throws Exception {
    Deque<FileInputStream> held = new ArrayDeque<>();
    try {
      while (true) {
        held.push(new FileInputStream("/dev/null"));
      }
    } catch (FileNotFoundException noneLeft) {
      close(held, free);
      return work.call();
    } finally {
      close(held, held.size());
    }
  }

  private static void close(Deque<FileInputStream> held, int count) throws IOException {
    for (int closed = 0; closed < count; closed++) {
      held.pop().close();
    }
  }
}
