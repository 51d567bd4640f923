package ai.gpufacts.testkit.internal;

import static java.util.stream.Collectors.toList;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * Reads the native library's tables of facts. The build packs them into the testkit too, since a
 * description is checked in JVMs that never load that library.
 */
final class Tables {
  private Tables() {}

  /** Returns the rows of a table, each split at a regular expression. */
  static List<String[]> rows(String name, String separator) {
    try (BufferedReader table =
        new BufferedReader(
            new InputStreamReader(
                Tables.class.getResourceAsStream(name), StandardCharsets.UTF_8))) {
      return table
          .lines()
          .filter(line -> !line.startsWith("#"))
          .map(line -> line.split(separator, -1))
          .collect(toList());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
