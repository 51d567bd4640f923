package ai.gpufacts.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.TestExecutionResult.Status.ABORTED;
import static org.junit.platform.engine.TestExecutionResult.Status.FAILED;
import static org.junit.platform.engine.TestExecutionResult.Status.SUCCESSFUL;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Map;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.engine.TestExecutionResult;

class RequiresGpuTest {
  @Disabled
  @RequiresGpu("capability>=8.0")
  static class Guarded {
    @Test
    @Simulate("A100")
    void met() {}

    @Test
    @Simulate("T4")
    void unmet() {}

    @Test
    @RequiresGpu("gpus>=1000")
    void onThisMachine() {}

    @Test
    @RequiresGpu("bf17")
    void misspelt() {}
  }

  @Test
  void anUnmetRequirementSkipsWithItsReason() {
    Map<String, TestExecutionResult> results = Launch.results(selectClass(Guarded.class));
    assertThat(results.get("met()").getStatus()).isEqualTo(SUCCESSFUL);
    assertThat(results.get("unmet()").getStatus()).isEqualTo(ABORTED);
    assertThat(results.get("unmet()").getThrowable().get())
        .hasMessageContaining("capability is 7.5");
    assertThat(results).doesNotContainKey("onThisMachine()");
    assertThat(results.get("misspelt()").getThrowable().get()).hasMessageContaining("bf17");
  }

  @Simulate("A100")
  @Retention(RetentionPolicy.RUNTIME)
  @interface OnAmpere {}

  abstract static class Contract {
    @Test
    @Simulate("A100")
    void simulated() {}
  }

  @Disabled
  @RequiresGpu
  static class Inherited extends Contract {}

  @Disabled
  @RequiresGpu
  static class Composed {
    @Nested
    class Inner {
      @Test
      @OnAmpere
      void simulated() {}
    }
  }

  @ParameterizedTest
  @ValueSource(classes = {Inherited.class, Composed.class})
  void aSimulatedTestIsNotSkippedForWhatTheRealMachineLacks(Class<?> tests) {
    assertThat(Launch.results(selectClass(tests)))
        .extractingByKey("simulated()")
        .returns(SUCCESSFUL, TestExecutionResult::getStatus);
  }

  @Test
  void thePropertyTurnsTheSkipIntoAFailure() {
    System.setProperty("gpufacts.requireGpu", "true");
    try {
      Map<String, TestExecutionResult> results = Launch.results(selectClass(Guarded.class));
      assertThat(results.get("met()").getStatus()).isEqualTo(SUCCESSFUL);
      assertThat(results.get("unmet()").getStatus()).isEqualTo(FAILED);
      assertThat(results.get("onThisMachine()").getStatus()).isEqualTo(FAILED);
    } finally {
      System.clearProperty("gpufacts.requireGpu");
    }
  }
}
