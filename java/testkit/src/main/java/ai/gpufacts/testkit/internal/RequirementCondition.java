package ai.gpufacts.testkit.internal;

import ai.gpufacts.Cuda;
import ai.gpufacts.Requirement;
import ai.gpufacts.testkit.RequiresGpu;
import ai.gpufacts.testkit.Simulate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.support.AnnotationSupport;
import org.opentest4j.TestAbortedException;

/** Judges the {@link RequiresGpu} annotations of a test and of the classes around it. */
public final class RequirementCondition
    implements ExecutionCondition, BeforeAllCallback, BeforeEachCallback {
  private static final String MUST_RUN = "gpufacts.requireGpu";

  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    Optional<String> reason = isJudgedElsewhere(context) ? Optional.empty() : reasonToSkip(context);
    return reason
        .map(ConditionEvaluationResult::disabled)
        .orElse(ConditionEvaluationResult.enabled("No requirement is unmet."));
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    beforeEach(context);
  }

  /** JUnit's conditions are off in a simulated JVM, so its test is aborted instead. */
  @Override
  public void beforeEach(ExtensionContext context) {
    if (ChildTest.isRunning()) {
      reasonToSkip(context)
          .ifPresent(
              reason -> {
                throw new TestAbortedException(reason);
              });
    }
  }

  private static Optional<String> reasonToSkip(ExtensionContext context) {
    List<Requirement> requirements = new ArrayList<>();
    for (ExtensionContext level = context; level != null; level = level.getParent().orElse(null)) {
      AnnotationSupport.findAnnotation(level.getElement(), RequiresGpu.class)
          .ifPresent(it -> requirements.add(Requirement.parse(it.value())));
    }
    if (requirements.isEmpty()) {
      return Optional.empty();
    }
    List<String> unmet = new ArrayList<>();
    requirements.forEach(requirement -> unmet.addAll(requirement.unmet()));
    if (unmet.isEmpty() && !Cuda.isAvailable()) {
      unmet.add(Cuda.diagnose().toString());
    }
    if (unmet.isEmpty()) {
      return Optional.empty();
    }
    String reason = "The test needs " + requirements + ". " + String.join(" ", unmet);
    if (context.getConfigurationParameter(MUST_RUN, Boolean::parseBoolean).orElse(false)) {
      throw new IllegalStateException(reason + " " + MUST_RUN + " forbids skipping it.");
    }
    return Optional.of(reason);
  }

  /** A class that has simulated tests leaves the judgement to each of its tests. */
  private static boolean isJudgedElsewhere(ExtensionContext context) {
    return !SimulateExtension.machines(context).isEmpty()
        || !context.getTestMethod().isPresent()
            && context.getTestClass().map(RequirementCondition::hasSimulatedTest).orElse(false);
  }

  private static boolean hasSimulatedTest(Class<?> type) {
    return Stream.concat(Stream.of(type.getDeclaredMethods()), Stream.of(type))
            .anyMatch(it -> it.getAnnotationsByType(Simulate.class).length > 0)
        || Stream.of(type.getDeclaredClasses()).anyMatch(RequirementCondition::hasSimulatedTest);
  }
}
