package ai.gpufacts.manual;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Block;
import ai.gpufacts.support.Page;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.Published;
import ai.gpufacts.support.Texts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What can be checked of the manual by reading it. */
class PagesTest {
  private static final String VERSIONS =
      "(?:ai\\.gpufacts:gpufacts[\\w-]*:|<artifactId>gpufacts[\\w-]*</artifactId>\\s*<version>)"
          + "(\\d+(?:\\.\\d+)+)";
  private static final String DEV_COMMAND = "(?m)^(?:\\$ )?\\./dev ([\\w-]+)";

  /** The sources under a folder of the checkout whose names match, without what a build left. */
  private static List<Path> files(String folder, String names) throws IOException {
    Path root = Places.checkout(folder);
    try (Stream<Path> files = Files.walk(root)) {
      return files
          .filter(file -> !root.relativize(file).toString().matches(".*/(target|build|\\..*)/.*"))
          .filter(file -> file.getFileName().toString().matches(names))
          .collect(toList());
    }
  }

  private static List<Path> pages() throws IOException {
    List<Path> pages = new ArrayList<>(files("docs", ".*\\.md"));
    pages.addAll(files("examples", ".*\\.md"));
    pages.add(Places.checkout("README.md"));
    pages.add(Places.checkout("CHANGELOG.md"));
    pages.add(Places.checkout("gradle/RELEASING.md"));
    pages.add(Places.checkout("native/model/data/README.md"));
    return pages;
  }

  private static List<Path> exampleSources() throws IOException {
    return files("examples", ".*\\.(java|kts|xml|py)");
  }

  @Test
  void everyLinkLeadsToAFileAndToItsHeading() throws Exception {
    List<String> broken = new ArrayList<>();
    for (Path path : pages()) {
      Page page = new Page(path);
      for (String link : page.links()) {
        String[] fileAndAnchor = link.split("#", 2);
        Path target = fileAndAnchor[0].isEmpty() ? path : path.resolveSibling(fileAndAnchor[0]);
        boolean hasAnchor = fileAndAnchor.length == 2;
        if (!Files.exists(target)
            || hasAnchor && !new Page(target).anchors().contains(fileAndAnchor[1])) {
          broken.add(page + " -> " + link);
        }
      }
    }
    assertThat(broken).isEmpty();
  }

  @Test
  void theReadmeListsEveryPage() throws Exception {
    assertThat(Page.named("README.md").links().stream().map(Places::checkout))
        .containsAll(files("docs", ".*\\.md"));
  }

  @Test
  void everyVersionOfGpufactsIsThisOne() throws Exception {
    List<Path> files = pages();
    files.addAll(exampleSources());
    for (Path file : files) {
      assertThat(Texts.firstGroups(Texts.read(file), VERSIONS))
          .as("%s", file)
          .allMatch(Published.VERSION::equals);
    }
  }

  /** {@link Walkthrough} runs the commands and programs, and the examples' builds do the rest. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "README.md",
        "docs/branching.md",
        "docs/fixing.md",
        "docs/gating.md",
        "docs/usage.md",
        "docs/embedding.md"
      })
  void everyBlockIsRunOrIsAnExcerptOfAnExample(String name) throws Exception {
    List<String> sources = new ArrayList<>();
    for (Path file : exampleSources()) {
      sources.add(Texts.read(file));
    }
    for (Block block : Page.named(name).blocks()) {
      if (!block.holdsCommands() && !block.isProgram()) {
        assertThat(sources.stream().anyMatch(block::isExcerptOf))
            .as("whether an example has this:%n%s", block.text)
            .isTrue();
      }
    }
  }

  @Test
  void theReadmesDevCommandsAreThoseThatOtherChecksRun() throws Exception {
    // .ci/run runs the first two, FreshCloneTest the next two, and the Spark tests the demo's job.
    assertThat(Texts.firstGroups(Page.named("README.md").text, DEV_COMMAND))
        .containsOnly("run", "test", "dist", "install", "demo");
  }
}
