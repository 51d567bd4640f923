package ai.gpufacts.manual;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Block;
import ai.gpufacts.support.Command;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Page;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.Published;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;

/**
 * Types a page's commands into one shell, as a reader would, by default on a simulated GPU. A
 * command in an {@code sh} block must succeed, and one in a {@code console} block must print what
 * the page shows. Commands of {@code ./dev} are left out, since they build the project itself.
 */
final class Walkthrough {
  private static final String END_OF_STEP = "--- the command exited with ";

  /** What a reader's clone holds after {@code ./dev dist}, as far as the pages use it. */
  final Path clone = Places.newFolder();

  Walkthrough() throws Exception {
    Files.createDirectory(clone.resolve("tests"));
    copy(Places.checkout("tests/reports"), clone.resolve("tests"));
    copy(Places.checkout("examples"), clone);
    Path dist = Files.createDirectories(clone.resolve("build/dist"));
    copy(Places.built("gpufacts"), dist);
    for (Path jar : Published.jars()) {
      copy(jar, dist.resolve(Published.artifact(jar) + ".jar"));
    }
  }

  void follow(Page page) throws Exception {
    follow(page, Machine.simulated("gpu 9.0"));
  }

  void follow(Page page, Machine machine) throws Exception {
    List<Step> steps = steps(page);
    StringBuilder script = new StringBuilder("last=0\n");
    for (Step step : steps) {
      // The first line restores the last command's status, for a page that shows `echo $?`.
      script.append(String.format("(exit $last)%n{ %s%n} 2>&1%n", step.command));
      script.append(String.format("last=$?; echo \"%s$last\"%n", END_OF_STEP));
    }
    Outcome shell = withTools(machine).command("bash", "-c", script).in(clone).run();

    String rest = shell.out;
    for (Step step : steps) {
      assertThat(rest).as("%s: %s%n%s", page, step.command, shell.err).contains(END_OF_STEP);
      String[] outputAndRest = rest.split(END_OF_STEP, 2);
      String[] statusAndRest = outputAndRest[1].split("\n", 2);
      step.check(page, outputAndRest[0], Integer.parseInt(statusAndRest[0]));
      rest = statusAndRest[1];
    }
  }

  private static List<Step> steps(Page page) throws IOException {
    List<Step> steps = new ArrayList<>();
    for (Block block : page.blocks()) {
      if (block.isProgram()) {
        steps.add(new Step("java -cp '" + block.compile() + "' Snippet", null));
      } else if (block.language.equals("sh")) {
        for (String line : block.text.split("\n")) {
          steps.add(new Step(line, null));
        }
      } else if (block.language.equals("console")) {
        for (String exchange : block.text.substring("$ ".length()).split("(?m)^\\$ ")) {
          String[] commandAndOutput = exchange.split("\n", 2);
          steps.add(new Step(commandAndOutput[0], commandAndOutput[1]));
        }
      }
    }
    steps.removeIf(step -> step.command.startsWith("./dev "));
    assertThat(steps).as("the commands of %s", page).isNotEmpty();
    return steps;
  }

  private Machine withTools(Machine machine) throws Exception {
    Needs.program("mvn");
    Needs.that(
        Machine.host().binary("toolkits", "--json").objects("toolkits").isEmpty(),
        "a machine with no CUDA toolkit, since the pages show missing libraries");
    String path =
        String.join(
            File.pathSeparator,
            clone.resolve("build/dist").toString(),
            Places.java().getParent().toString(),
            Paths.get(System.getProperty("tests.gradle")).getParent().toString(),
            System.getenv("PATH"));
    String options = "-XX:TieredStopAtLevel=1 '-Dmaven.repo.local=" + installed() + "'";
    return machine
        .env("PATH", path)
        .env("MAVEN_OPTS", options.replace("'", ""))
        .env("GRADLE_OPTS", options);
  }

  /** A local Maven repository as {@code ./dev install} leaves it. Maven's plugins stay cached. */
  private static Path installed() throws Exception {
    Path repository = Places.checkout(".tools/maven-repository");
    Path groups = Files.createDirectories(repository.resolve("ai"));
    new Command("rm", "-rf", groups.resolve("gpufacts")).run().succeeded();
    copy(Places.checkout("build/staging/ai/gpufacts"), groups);
    return repository;
  }

  private static void copy(Path from, Path to) throws Exception {
    new Command("cp", "-R", from, to).run().succeeded();
  }

  private static final class Step {
    final String command;

    /** Null where the page shows no output. */
    private final String shown;

    Step(String command, String shown) {
      this.command = command;
      this.shown = shown == null || shown.isEmpty() ? null : shown;
    }

    void check(Page page, String output, int status) {
      if (shown == null) {
        assertThat(status).as("%s: the status of %s, after:%n%s", page, command, output).isZero();
        return;
      }
      // An ellipsis on a line of its own may also stand for no lines at all.
      String pattern = shown.replaceAll("(?m)^" + Block.ELLIPSIS + "\n", Block.ELLIPSIS);
      assertThat(output)
          .as("%s: the output of %s", page, command)
          .matches(Block.withEllipses(pattern));
    }
  }
}
