package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Command;
import ai.gpufacts.support.FileTree;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever is wrong in one place is noted, and the good toolkit after it is still found. */
class ToolkitBadInputTest {
  private FileTree image;
  private final Machine machine = Machine.host().withPlainEnvironment();

  @BeforeEach
  void oneGoodToolkit() throws Exception {
    image = new FileTree().toolkit("opt/cuda", "12.4.1");
  }

  private Outcome search() throws Exception {
    return machine.binary("toolkits", "--root", image.root).succeeded();
  }

  private void notes(Outcome outcome, String note) {
    assertThat(outcome.out.replace(image.root.toString(), ""))
        .contains("Note: " + note)
        .containsPattern("12.4.1 +/opt/cuda");
  }

  @Test
  void danglingAndLoopingLinks() throws Exception {
    image.link("usr/local/cuda", "cuda-9.0");
    image.link("usr/local/cuda-1", "cuda-2").link("usr/local/cuda-2", "/usr/local/cuda-1");
    notes(search(), "/usr/local/cuda: is a link to cuda-9.0, which does not exist");
    notes(search(), "/usr/local/cuda-1: is a link that loops");
  }

  @Test
  void linksNeverLeaveTheRoot() throws Exception {
    FileTree outside = new FileTree().toolkit("cuda", "11.1.1");
    image.link("usr/local/cuda", outside.at("cuda").toString());
    image.link("usr/local/cuda-11", "../../../../../../../.." + outside.at("cuda"));
    notes(search(), "/usr/local/cuda: is a link to");
    assertThat(search().out).doesNotContain("11.1.1");
  }

  @Test
  void unreadableFolder() throws Exception {
    image.toolkit("usr/local/cuda", "11.1.1");
    new Command("chmod", "0", image.at("usr/local/cuda")).run().succeeded();
    // Root reads anything, unless it gives up the right to.
    Command search =
        Files.isReadable(image.at("usr/local/cuda"))
            ? machine.command(
                Needs.program("setpriv"), "--bounding-set=-dac_override,-dac_read_search")
            : machine.command();
    search.add(Places.built("gpufacts"), "toolkits", "--root", image.root);
    notes(search.run().succeeded(), "/usr/local/cuda: cannot be read (Permission denied");
    new Command("chmod", "700", image.at("usr/local/cuda")).run().succeeded();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "/nowhere   | names \"/nowhere\", which cannot be found | default",
        "/opt       | names /opt, which holds no toolkit        | default",
        "'/opt/cuda' | is \"'/opt/cuda'\"; the quotes           | CUDA_HOME",
        "/opt/cuda/ | is \"/opt/cuda/\"; the slash              | CUDA_HOME"
      })
  void slipsInAVariable(String value, String note, String foundBy) throws Exception {
    machine.env("CUDA_HOME", value);
    notes(search(), "CUDA_HOME: " + note);
    assertThat(search().out).containsPattern("/opt/cuda +" + foundBy);
  }

  @Test
  void oddNamesStayText() throws Exception {
    String script =
        "cd \"$1\"/opt; for name in '\\377' '\\303\\251' '\\033[2J'; do "
            + "cp -r cuda \"$(printf \"cuda-$name\")\"; done";
    new Command("sh", "-c", script, "sh", image.root).run().succeeded();
    notes(search(), "/opt/cuda-\ufffd: is not UTF-8");
    assertThat(search().out).contains("/opt/cuda-\u00e9 ").doesNotContain("\033");
    assertThat(machine.binary("toolkits", "--json", "--root", image.root).objects("toolkits"))
        .hasSize(4);
    new Command("sh", "-c", "rm -r \"$1\"/opt/cuda-*", "sh", image.root).run().succeeded();
  }

  @Test
  void badVersionFilesGiveWayToTheHeader() throws Exception {
    image.text("usr/local/cuda/include/cuda_runtime_api.h", "#define CUDART_VERSION  11080\r\n");
    Map<String, String> problems = new HashMap<>();
    problems.put("", "is empty");
    problems.put("{\"cuda\": {\"version\": \"12.", "gives no CUDA version");
    problems.put(String.join("", Collections.nCopies(70_000, "[")), "is larger than 64 KiB");
    for (Map.Entry<String, String> problem : problems.entrySet()) {
      image.text("usr/local/cuda/version.json", problem.getKey());
      notes(search(), "/usr/local/cuda/version.json: " + problem.getValue());
      assertThat(search().out).containsPattern("11.8 .*cuda_runtime_api.h");
    }
    new Command("mkfifo", image.at("usr/local/cuda/version.txt")).run().succeeded();
    notes(search(), "/usr/local/cuda/version.txt: is not a regular file");
  }

  @Test
  void byteOrderMarkAndCrlfMakeNoDifference() throws Exception {
    image.text("usr/local/cuda-10/version.txt", "CUDA Version 10.2.89\n");
    String clean = search().out;
    image.text("usr/local/cuda-10/version.txt", "\ufeffCUDA Version 10.2.89\r\n");
    image.text("opt/cuda/version.json", "\ufeff{\r\n\"cuda\": {\"version\": \"12.4.1\"}}\r\n");
    assertThat(search().out).isEqualTo(clean).contains("10.2.89");
  }

  @Test
  void nvccIsTheLastResortHasADeadlineAndIsNeverRunUnderARoot() throws Exception {
    String mark = "touch '" + image.at("ran") + "'; ";
    image.script("usr/local/cuda/bin/nvcc", mark + "echo 'Cuda tools, release 12.6, V12.6.85'");
    image.script("opt/cuda/bin/nvcc", mark).script("stuck/bin/nvcc", "exec sleep 900");
    search();
    machine.env("CUDA_HOME", image.at("opt/cuda")).binary("toolkits").succeeded();
    assertThat(image.at("ran")).doesNotExist();

    machine.env("CUDA_PATH", image.at("stuck")).env("CUDA_ROOT", image.at("usr/local/cuda"));
    Outcome outcome = machine.binary("toolkits");
    notes(outcome, "/stuck/bin/nvcc: gave no version (no answer in 2s)");
    assertThat(outcome.out).containsPattern("12.6 .*CUDA_ROOT .* nvcc\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"toolkits", "doctor"})
  void rootThatIsNoFolderIsBadUsage(String command) throws Exception {
    for (String name : Arrays.asList("absent", "opt/cuda/version.json")) {
      assertThat(machine.jar(command, "--root", image.at(name)).exited(2).err)
          .contains("cannot read " + image.at(name));
    }
  }
}
