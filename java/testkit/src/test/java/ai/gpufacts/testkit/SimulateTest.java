package ai.gpufacts.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.platform.engine.TestExecutionResult.Status.ABORTED;
import static org.junit.platform.engine.TestExecutionResult.Status.FAILED;
import static org.junit.platform.engine.TestExecutionResult.Status.SUCCESSFUL;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectIteration;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectUniqueId;

import ai.gpufacts.Cuda;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Places;
import java.io.File;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;

class SimulateTest {
  @Nested
  @Simulate("sm_60")
  class OnAClass {
    private int major;

    @BeforeEach
    void setUpWouldThrowWithoutAGpu() {
      major = Cuda.getComputeCapabilityMajor();
    }

    @Test
    void testsTakeTheClassesMachine() {
      assertThat(major).isEqualTo(6);
    }

    @ParameterizedTest
    @ValueSource(ints = {9})
    @Simulate("sm_90")
    void aMethodsOwnMachineReplacesIt(int expected) {
      assertThat(major).isEqualTo(expected);
    }
  }

  @Disabled("run only by SimulateTest")
  static class Subjects {
    @Test
    @Simulate("sm_60")
    @Simulate("sm_90")
    @Simulate("sm_70")
    void needsHopper() {
      assertThat(Cuda.getComputeCapabilityMajor()).as("major").isEqualTo(9);
    }

    @Test
    @Simulate("no-driver")
    void skips() {
      assumeTrue(Cuda.isAvailable(), "wants a GPU");
    }

    @Test
    @Simulate("sm_90")
    void exits() {
      System.exit(0);
    }

    @Test
    @Simulate("sm_90")
    void throwsWhatCannotTravel() {
      Object state = new Object();
      throw new IllegalStateException("heavy") {
        private static final long serialVersionUID = 1;

        @Override
        public String toString() {
          return state == null ? "" : getMessage();
        }
      };
    }

    static Stream<String> inAnotherOrderThere() {
      return System.getProperty("gpufacts.simulate") == null
          ? Stream.of("bad", "good")
          : Stream.of("good", "bad");
    }

    @ParameterizedTest(name = "{0}()")
    @MethodSource("inAnotherOrderThere")
    @Simulate("sm_90")
    void eachArgumentRunsOnce(String argument) {
      assertThat(argument).isEqualTo("good");
    }

    @TestFactory
    @Simulate("sm_90")
    Stream<DynamicTest> factory() {
      return Stream.of(
          DynamicTest.dynamicTest(
              "inner", () -> assertThat(Cuda.getDeviceCount()).as("count").isZero()));
    }

    @Test
    @Simulate("sm_90")
    void seesLateProperties() {
      assertThat(System.getProperty("set.late")).isEqualTo("é");
    }

    @Test
    @Simulate("hopper")
    void misspelt() {}
  }

  @Test
  void eachOutcomeComesBackFromItsJvm() {
    System.setProperty("set.late", "é");
    Map<String, TestExecutionResult> results = Launch.results(selectClass(Subjects.class));
    Function<String, Throwable> failure = name -> results.get(name + "()").getThrowable().get();

    assertThat(failure.apply("needsHopper"))
        .hasMessageContainingAll("On simulated sm_60", "[major]");
    assertThat(failure.apply("needsHopper").getSuppressed())
        .singleElement()
        .asString()
        .contains("On simulated sm_70");
    assertThat(results.get("skips()").getStatus()).isEqualTo(ABORTED);
    assertThat(failure.apply("exits")).hasMessageContaining("ended early");
    assertThat(failure.apply("throwsWhatCannotTravel")).hasMessageContaining("heavy");
    assertThat(failure.apply("factory")).hasMessageContaining("[count]");
    assertThat(results.get("seesLateProperties()").getStatus()).isEqualTo(SUCCESSFUL);
    assertThat(results.get("bad()").getStatus()).isEqualTo(SUCCESSFUL);
    assertThat(failure.apply("good")).hasMessageStartingWith("On simulated sm_90, bad(): ");
    assertThat(failure.apply("misspelt")).hasMessageContaining("\"hopper\" is none of");
  }

  @Test
  void aClassPathThatIsTooLongForOneArgumentReachesTheChild() throws Exception {
    Machine.host()
        .run(
            () -> {
              StringJoiner path = new StringJoiner(File.pathSeparator).add(Places.classPath());
              while (path.length() < 140_000) {
                path.add("/absent/libraries/of/a/large/application/" + path.length() + ".jar");
              }
              System.setProperty("java.class.path", path.toString());
              assertThat(Launch.results(selectMethod(Subjects.class, "skips")).get("skips()"))
                  .returns(ABORTED, TestExecutionResult::getStatus);
            });
  }

  @Disabled("run only by SimulateTest")
  static class LongerThere {
    static Stream<String> arguments() {
      return System.getProperty("gpufacts.simulate") == null
          ? Stream.of("good")
          : Stream.of("good", "bad");
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("arguments")
    @Simulate("sm_90")
    void isGood(String argument) {
      assertThat(argument).isEqualTo("good");
    }
  }

  @Test
  void failureOfAnInvocationThatOnlyTheChildHasFailsTheMethod() {
    Map<String, TestExecutionResult> results = Launch.results(selectClass(LongerThere.class));
    assertThat(results.get("good").getStatus()).isEqualTo(SUCCESSFUL);
    assertThat(results.get("isGood(String)").getThrowable().get())
        .hasMessageStartingWith("On simulated sm_90, bad: ");
  }

  @Disabled("run only by SimulateTest")
  static class SecondFails {
    @ParameterizedTest(name = "{0}")
    @ValueSource(strings = {"good", "bad"})
    @Simulate("sm_90")
    void isGood(String argument) {
      assertThat(argument).isEqualTo("good");
    }

    @ParameterizedTest(name = "{0}")
    @ValueSource(strings = {"good", "disabled", "aborted"})
    @ExtendWith(LeavesOut.class)
    @Simulate("sm_90")
    void isGoodOrLeftOut(String argument) {
      isGood(argument);
    }
  }

  /** Leaves out two invocations, and only in the parent JVM. */
  static class LeavesOut implements ExecutionCondition, BeforeEachCallback {
    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext test) {
      return test.getDisplayName().equals("disabled")
          ? ConditionEvaluationResult.disabled("by name")
          : ConditionEvaluationResult.enabled("by name");
    }

    @Override
    public void beforeEach(ExtensionContext test) {
      boolean inChild = System.getProperty("gpufacts.simulate") != null;
      assumeTrue(inChild || !test.getDisplayName().equals("aborted"));
    }
  }

  static Stream<DiscoverySelector> runsOfTheGoodInvocation() {
    return Stream.of(
        selectUniqueId(
            "[engine:junit-jupiter]/[class:"
                + SecondFails.class.getName()
                + "]/[test-template:isGood(java.lang.String)]/[test-template-invocation:#1]"),
        selectIteration(selectMethod(SecondFails.class, "isGood", String.class), 0),
        selectMethod(SecondFails.class, "isGoodOrLeftOut", String.class));
  }

  @ParameterizedTest
  @MethodSource("runsOfTheGoodInvocation")
  void invocationThatTheUserLeftOutFailsNothing(DiscoverySelector run) {
    Map<String, TestExecutionResult> results = Launch.results(run);
    assertThat(results.get("good").getStatus()).isEqualTo(SUCCESSFUL);
    assertThat(results.values()).noneMatch(result -> result.getStatus() == FAILED);
  }
}
