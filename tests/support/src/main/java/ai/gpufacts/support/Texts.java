package ai.gpufacts.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and searches text, in the ways for which Java 8 has no single call. */
public final class Texts {
  private Texts() {}

  /** Reads a whole file as UTF-8. Bytes that are not UTF-8 become replacement characters. */
  public static String read(Path file) throws IOException {
    return new String(Files.readAllBytes(file), UTF_8);
  }

  /** Returns the first group of each match of a regular expression. */
  public static List<String> firstGroups(String text, String pattern) {
    List<String> found = new ArrayList<>();
    for (Matcher match = Pattern.compile(pattern).matcher(text); match.find(); ) {
      found.add(match.group(1));
    }
    return found;
  }
}
