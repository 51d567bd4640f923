package ai.gpufacts.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Relocates gpufacts as a shading plugin does: in the names of classes, and in every constant that
 * holds one. The new name is as long as the old, so a class file needs no parsing.
 */
public final class Shading {
  public static final String PACKAGE = "my.gpufacts";

  private Shading() {}

  /** Writes a copy of the jar in which {@code ai.gpufacts} is {@link #PACKAGE}. */
  public static Path relocate(Path jar) throws IOException {
    Path shaded = Places.newFolder().resolve("shaded.jar");
    try (FileSystem source = FileSystems.newFileSystem(jar, (ClassLoader) null);
        Stream<Path> entries = Files.walk(source.getPath("/"));
        ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(shaded))) {
      out.setLevel(Deflater.NO_COMPRESSION);
      List<Path> files = entries.filter(Files::isRegularFile).collect(Collectors.toList());
      for (Path file : files) {
        String name = file.toString().substring(1);
        byte[] bytes = Files.readAllBytes(file);
        out.putNextEntry(new ZipEntry(relocate(name)));
        out.write(name.endsWith(".class") ? relocate(bytes) : bytes);
      }
    }
    return shaded;
  }

  public static byte[] relocate(byte[] classFile) {
    return relocate(new String(classFile, ISO_8859_1)).getBytes(ISO_8859_1);
  }

  public static String relocate(String text) {
    return text.replace("ai.gpufacts", PACKAGE).replace("ai/gpufacts", PACKAGE.replace('.', '/'));
  }
}
