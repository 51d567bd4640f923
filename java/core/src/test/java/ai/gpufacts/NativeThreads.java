package ai.gpufacts;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.Set;

/** Lists this process's threads as Linux sees them, which includes those that Java does not. */
public final class NativeThreads {
  private NativeThreads() {}

  /** Returns the ids of the threads whose names start with this text. */
  public static Set<String> named(String prefix) {
    Set<String> ids = new HashSet<>();
    for (File task : new File("/proc/self/task").listFiles()) {
      try {
        if (Files.readAllLines(task.toPath().resolve("comm")).get(0).startsWith(prefix)) {
          ids.add(task.getName());
        }
      } catch (IOException ended) {
        // The thread has ended since the listing.
      }
    }
    return ids;
  }
}
