package ai.gpufacts.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class DaemonTest {
  @Test
  void whatAProcessPrintsJustBeforeItEndsIsSeen() throws Exception {
    try (Daemon daemon = new Command("sh", "-c", "sleep 0.03; echo port 7").startUntil("port")) {
      assertThat(daemon.await("port (\\d+)")).isEqualTo("7");
    }
  }

  @Test
  void processThatEndsWithoutGettingReadyFailsWithItsOutput() {
    assertThatThrownBy(() -> new Command("sh", "-c", "echo no room").startUntil("ready"))
        .hasMessageEndingWith("did not get ready:\nno room\n");
  }
}
