package ai.gpufacts.support;

import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One Markdown page of the manual. */
public final class Page {
  private static final Pattern BLOCK = Pattern.compile("(?ms)^ *```(\\w*)\n(.*?)^ *```$");
  private static final String HEADING = "(?m)^#+ (.*)$";
  private static final String LINK = "]\\((?!https?:)([^)]+)\\)";

  private final Path path;
  public final String text;

  public Page(Path path) throws IOException {
    this.path = path;
    text = Texts.read(path);
  }

  public static Page named(String name) throws IOException {
    return new Page(Places.checkout(name));
  }

  public List<Block> blocks() {
    List<Block> blocks = new ArrayList<>();
    for (Matcher block = BLOCK.matcher(text); block.find(); ) {
      blocks.add(new Block(block.group(1), block.group(2)));
    }
    return blocks;
  }

  /** The targets of the links that stay within the repository, each with its anchor if any. */
  public List<String> links() {
    return Texts.firstGroups(prose(), LINK);
  }

  /** The anchors of the headings, spelled as GitHub spells them. */
  public List<String> anchors() {
    return Texts.firstGroups(prose(), HEADING).stream()
        .map(title -> title.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .collect(toList());
  }

  private String prose() {
    return BLOCK.matcher(text).replaceAll("");
  }

  @Override
  public String toString() {
    return Places.checkout("").relativize(path).toString();
  }
}
