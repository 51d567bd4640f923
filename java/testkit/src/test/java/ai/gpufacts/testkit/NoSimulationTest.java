package ai.gpufacts.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.TestExecutionResult.Status.ABORTED;
import static org.junit.platform.engine.TestExecutionResult.Status.FAILED;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import ai.gpufacts.Cuda;
import ai.gpufacts.support.Machine;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Test;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestExecutionResult.Status;

/** A test with {@link Simulate} never passes without its simulation. */
class NoSimulationTest {
  @Disabled("run only by NoSimulationTest")
  static class Subjects {
    @Test
    @Simulate("no-driver")
    void described() {
      assertThat(Cuda.isAvailable()).isFalse();
    }

    @Test
    @Simulate("@report.json")
    void saved() {}

    @Test
    @Simulate("sm_90")
    @Simulate("hopper")
    void misspelt() {}
  }

  private static void assertEnds(String method, Status status, String reason) {
    TestExecutionResult result =
        Launch.results(selectMethod(Subjects.class, method)).get(method + "()");
    assertThat(result.getStatus()).isEqualTo(status);
    assertThat(result.getThrowable().get()).hasMessageContaining(reason);
  }

  @Test
  void onAMacTheTestIsSkippedWithTheReason() throws Exception {
    Machine.host()
        .run(
            () -> {
              System.setProperty("os.name", "Mac OS X");
              System.setProperty("os.arch", "aarch64");
              assertEnds("described", ABORTED, "none for macos-aarch64");
              assertEnds("saved", ABORTED, "none for macos-aarch64");
              assertEnds("misspelt", FAILED, "\"hopper\" is none of");
            });
  }

  @Test
  void anyOtherFailureToLoadFailsTheTest() throws Exception {
    Machine.host()
        .jvmOption("-Dgpufacts.tmpdir=/no/such/folder")
        .run(() -> assertEnds("described", FAILED, "/no/such/folder"));
  }
}
