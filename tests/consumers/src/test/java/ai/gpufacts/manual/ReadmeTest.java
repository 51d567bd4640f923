package ai.gpufacts.manual;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Block;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Page;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.Published;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

class ReadmeTest {
  private static String output(String classPath, String gpu) throws Exception {
    return Machine.simulated(gpu).java("-cp", classPath, "Snippet").run().succeeded().out;
  }

  @Test
  void theFirstSnippetCompilesAndTakesBothBranches() throws Exception {
    String pascal =
        Page.named("README.md").blocks().stream()
            .filter(Block::isProgram)
            .findFirst()
            .get()
            .compile();
    assertThat(output(pascal, "gpu 6.1")).isEqualTo("Pascal workaround\n");
    assertThat(output(pascal, "gpu 9.0")).isEqualTo("Fast path on HOPPER\n");
  }

  @Test
  void theFirstScreenHasWhatANewUserPastes() throws Exception {
    String version = Published.VERSION;
    assertThat(String.join("\n", Files.readAllLines(Places.checkout("README.md")).subList(0, 40)))
        .contains(
            "import ai.gpufacts.Cuda;",
            "implementation(\"ai.gpufacts:gpufacts:" + version + "\")",
            "<groupId>ai.gpufacts</groupId><artifactId>gpufacts</artifactId><version>"
                + version
                + "<",
            "nvidia-smi",
            "cuDF",
            "gpufacts.jar doctor",
            "gpufacts.jar check",
            "./dev run",
            "./dev test");
  }
}
