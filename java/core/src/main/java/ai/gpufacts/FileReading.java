package ai.gpufacts;

import ai.gpufacts.internal.Fields;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/** Hands paths to the native library's readers, and turns their faults into exceptions. */
final class FileReading {
  private FileReading() {}

  static String name(Path path) throws IOException {
    if (path.getFileSystem() != FileSystems.getDefault()) {
      throw new FileSystemException(path.toUri().toString(), null, "not a local file or folder");
    }
    // Java takes the empty path for the working directory, but the operating system does not.
    return path.toString().isEmpty() ? "." : path.toString();
  }

  static String[] names(List<Path> paths) throws IOException {
    String[] names = new String[paths.size()];
    int index = 0;
    for (Path path : paths) {
      names[index++] = name(path);
    }
    return names;
  }

  /** Returns the answer in a reader's result, or throws its fault. */
  static Object answer(Object reading) throws IOException {
    Fields fields = new Fields(reading);
    if (fields.nullable("fault") == null) {
      return fields.nullable("answer");
    }
    Fields fault = fields.struct("fault");
    // The name of an entry in an archive can hold any character.
    String file = Text.printable(fault.text("path"));
    String reason = Text.printable(fault.text("reason"));
    throw fault.flag("missing")
        ? new NoSuchFileException(file, null, reason)
        : new FileSystemException(file, null, reason);
  }
}
