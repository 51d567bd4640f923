package ai.gpufacts.testkit;

import static ai.gpufacts.support.StandInCupti.FILL;
import static ai.gpufacts.support.StandInCupti.launch;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import ai.gpufacts.StreamRules;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.RawCuda;
import ai.gpufacts.support.StandInCupti;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;

class StreamGuardExtensionTest {
  private static final String SUBJECT = "run only by StreamGuardExtensionTest";

  @Disabled(SUBJECT)
  @ExtendWith(StreamGuardExtension.class)
  static class WithDefaults {
    @Test
    void clean() {
      launch(FILL, 0x7000);
    }

    @Test
    void violates() {
      launch(FILL, 0);
    }

    @Test
    void violatesAndFails() {
      launch(FILL, 0);
      throw new ArithmeticException("its own");
    }

    @Test
    void violatesAndSkips() {
      launch(FILL, 0);
      assumeTrue(false);
    }

    @RepeatedTest(value = 1, name = "repeated")
    void repeated() {
      launch(FILL, 0);
    }

    @TestFactory
    DynamicTest factory() {
      return DynamicTest.dynamicTest("dynamic", () -> launch(FILL, 0));
    }

    @Test
    void losesCupti() {
      RawCuda.require("cuptiFinalize");
    }
  }

  @Disabled(SUBJECT)
  static class WithOwnStream {
    private long stream;

    @RegisterExtension
    final StreamGuardExtension guard =
        new StreamGuardExtension(() -> StreamRules.allowOnly(stream).onCallingThread());

    @BeforeEach
    void createStream() {
      launch(FILL, 0);
      stream = 0x7000;
    }

    @Test
    void clean() {
      launch(FILL, stream);
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void strays() {
      launch(FILL, 0x8000);
    }
  }

  /** Each test's failure by its name, and null for a pass. */
  private static Map<String, Throwable> failures(Class<?> tests) {
    Map<String, Throwable> failures = new HashMap<>();
    Launch.results(selectClass(tests))
        .forEach((name, result) -> failures.put(name, result.getThrowable().orElse(null)));
    return failures;
  }

  @Test
  void violationFailsEveryKindOfTestWithTheReport() throws Exception {
    new StandInCupti()
        .machine()
        .run(
            () -> {
              Map<String, Throwable> failures = failures(WithDefaults.class);
              assertThat(failures).containsEntry("clean()", null);
              for (String name :
                  new String[] {"violates()", "violatesAndSkips()", "repeated", "dynamic"}) {
                assertThat(failures.get(name))
                    .as(name)
                    .isInstanceOf(AssertionError.class)
                    .hasMessageContainingAll("demo::fill", "StreamGuardExtensionTest.java:");
              }
              Throwable both = failures.get("violatesAndFails()");
              assertThat(both).hasMessage("its own");
              assertThat(both.getSuppressed()[0]).hasMessageContaining("demo::fill");
              assertThat(failures.get("losesCupti()")).hasMessageContaining("no verdict");
            });
  }

  @Test
  void rulesCanNameAStreamFromTheSetUpAndFollowTheTestsThread() throws Exception {
    new StandInCupti()
        .machine()
        .run(
            () -> {
              Map<String, Throwable> failures = failures(WithOwnStream.class);
              assertThat(failures).containsEntry("clean()", null);
              assertThat(failures.get("strays()")).hasMessageContaining("stream 0x8000");
            });
  }

  @Test
  void cleanTestFailsWhereTheGuardCannotWatch() throws Exception {
    Machine taken = new StandInCupti().machine().env("STANDIN_SUBSCRIBE", 39);
    taken.run(
        () ->
            assertThat(failures(WithDefaults.class).get("clean()")).hasMessageContaining("Nsight"));
  }
}
