package ai.gpufacts.support;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import org.junit.jupiter.api.Test;
import org.opentest4j.TestAbortedException;

class NeedsTest {
  @Test
  void unmarkedQuickTestMayNotLeanOnWhatHappensToBeInstalled() {
    assumeFalse(Needs.hasRealGpu(), "needs a machine with no NVIDIA driver");
    assertThatThrownBy(() -> Needs.extra(true, "PoCL")).hasMessageContaining("@NeedsExtra");
    assertThatThrownBy(() -> Needs.program("git")).hasMessageContaining("@NeedsExtra");
  }

  @Test
  @NeedsExtra
  void markedQuickTestSkipsAndNamesWhatIsMissing() {
    assertThatThrownBy(() -> Needs.program("absent-tool"))
        .isInstanceOf(TestAbortedException.class)
        .hasMessageContaining("needs absent-tool on PATH");
  }
}
