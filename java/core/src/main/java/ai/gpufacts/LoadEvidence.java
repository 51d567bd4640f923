package ai.gpufacts;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.nio.file.FileSystemException;
import java.security.CodeSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** Collects what only Java can see of a failed load. The native library draws the conclusions. */
final class LoadEvidence {
  /** A subclass can make up a new cause at every call, which no set of those seen would end. */
  private static final int MOST_ERRORS = 1000;

  private LoadEvidence() {}

  /** Returns the messages of an error, then of its causes, then of the errors they suppressed. */
  static String[] messages(Throwable error) {
    List<String> messages = new ArrayList<>();
    Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Throwable> pending = new ArrayDeque<>();
    pending.add(error);
    while (!pending.isEmpty() && seen.size() < MOST_ERRORS) {
      Throwable next = pending.removeFirst();
      if (seen.add(next)) {
        String message = next.getMessage();
        messages.add(message == null ? next.getClass().getName() : message);
        Throwable cause = next.getCause();
        if (cause != null) {
          pending.addFirst(cause);
        }
        Collections.addAll(pending, next.getSuppressed());
      }
    }
    return messages.toArray(new String[0]);
  }

  /** Returns the URL of the jar or folder that holds a class, and then those of its class path. */
  static String[] urls(Class<?> type) throws IOException {
    CodeSource source = type.getProtectionDomain().getCodeSource();
    ClassLoader loader = type.getClassLoader();
    if (source == null || source.getLocation() == null || loader == null) {
      throw new FileSystemException(type.getName(), null, "not a class of a jar or folder");
    }
    List<String> urls = new ArrayList<>();
    urls.add(source.getLocation().toString());
    // No method lists a loader's jars, but nearly every jar has a manifest.
    for (URL manifest : Collections.list(loader.getResources("META-INF/MANIFEST.MF"))) {
      urls.add(manifest.toString());
    }
    for (String entry : System.getProperty("java.class.path", "").split(File.pathSeparator, -1)) {
      urls.add(new File(entry).toURI().toString());
    }
    return urls.toArray(new String[0]);
  }
}
