package ai.gpufacts.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import ai.gpufacts.support.Places;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/** The checked-in list of all that has been public, one promise to a line. */
public final class ApiRecord {
  private static final String HEADER =
      "# All that gpufacts has made public. `./dev api` adds to it; see docs/contributing.md.";

  private final Path file;
  private final SortedSet<String> lines = new TreeSet<>();

  ApiRecord(Path file) throws IOException {
    this.file = file;
    lines.addAll(Files.readAllLines(file));
    lines.removeIf(line -> line.isEmpty() || line.startsWith("#"));
  }

  static ApiRecord checkedIn() throws IOException {
    return new ApiRecord(Places.checkout("tests/consumers/public-api.txt"));
  }

  /** What the built product offers. */
  static SortedSet<String> offered() throws Exception {
    SortedSet<String> offered = new TreeSet<>(JavaApi.signatures());
    offered.addAll(JavaApi.properties());
    offered.addAll(CommandLineApi.flags());
    offered.addAll(CommandLineApi.jsonKeys());
    return offered;
  }

  /** Promises that were removed or changed. */
  List<String> brokenBy(Collection<String> offered) {
    return without(lines, offered);
  }

  List<String> missingFrom(Collection<String> offered) {
    return without(offered, lines);
  }

  /** Never drops a line: a promise is withdrawn only by an edit that a reviewer sees. */
  void add(Collection<String> offered) throws IOException {
    lines.addAll(offered);
    Files.write(file, (HEADER + "\n" + String.join("\n", lines) + "\n").getBytes(UTF_8));
  }

  private static List<String> without(Collection<String> these, Collection<String> those) {
    List<String> rest = new ArrayList<>(these);
    rest.removeAll(those);
    return rest;
  }

  public static void main(String[] arguments) throws Exception {
    ApiRecord record = checkedIn();
    SortedSet<String> offered = offered();
    System.out.println("Added " + record.missingFrom(offered).size() + " lines to " + record.file);
    record.add(offered);
    record.brokenBy(offered).forEach(line -> System.out.println("No longer offered: " + line));
  }
}
