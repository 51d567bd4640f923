package ai.gpufacts.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;

/** A fenced block of a page. In an excerpt and in shown output, an ellipsis is any text. */
public final class Block {
  public static final String ELLIPSIS = "\u2026";

  public final String language;
  public final String text;

  Block(String language, String text) {
    this.language = language;
    this.text = text;
  }

  public boolean holdsCommands() {
    return language.equals("sh") || language.equals("console");
  }

  /** Whether this is Java that stands alone: imports, an empty line, and then statements. */
  public boolean isProgram() {
    return language.equals("java") && text.startsWith("import ") && !text.contains(ELLIPSIS);
  }

  /** Whether the source has this text, apart from white space and this block's own comments. */
  public boolean isExcerptOf(String source) {
    String shown = text.replaceAll("\\s// .*", "").replaceAll("\\s", "");
    return withEllipses(shown).matcher(source.replaceAll("\\s", "")).find();
  }

  public static Pattern withEllipses(String shown) {
    return Pattern.compile(
        Arrays.stream(shown.split(ELLIPSIS, -1)).map(Pattern::quote).collect(joining(".*?")),
        Pattern.DOTALL);
  }

  /** Compiles a program as the class {@code Snippet}, and returns the class path that runs it. */
  public String compile() throws IOException {
    Path folder = Places.newFolder();
    String[] importsAndBody = text.split("\n\n", 2);
    String source =
        importsAndBody[0]
            + "\nclass Snippet { public static void main(String[] a) throws Exception {\n"
            + importsAndBody[1]
            + "}}";
    Path file = Files.write(folder.resolve("Snippet.java"), source.getBytes(UTF_8));
    String[] javac = {"-cp", Places.jar().toString(), file.toString()};
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, javac)).as(text).isZero();
    return folder + File.pathSeparator + Places.jar();
  }

  @Override
  public String toString() {
    return text;
  }
}
