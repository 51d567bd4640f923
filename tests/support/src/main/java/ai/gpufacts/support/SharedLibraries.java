package ai.gpufacts.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Builds real shared libraries that have no code, and only a soname and needs. */
public final class SharedLibraries {
  private SharedLibraries() {}

  /** Builds a library whose soname is its file's name, and that needs libraries of these names. */
  public static Path build(Path file, String... needs) throws IOException, InterruptedException {
    Files.createDirectories(file.getParent());
    Command cc =
        new Command(Needs.program("cc"), "-shared", "-nostdlib", "-o", file)
            .add("-Wl,--no-as-needed,-z,noexecstack,-soname," + file.getFileName())
            .add("-x", "assembler", "/dev/null", "-x", "none");
    for (String need : needs) {
      cc.add(build(Places.newFolder().resolve(need)));
    }
    cc.run().succeeded();
    return file;
  }
}
