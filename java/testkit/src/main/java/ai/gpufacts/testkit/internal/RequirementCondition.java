package ai.gpufacts.testkit.internal;

import ai.gpufacts.Cuda;
import ai.gpufacts.Requirement;
import ai.gpufacts.testkit.RequiresGpu;
import ai.gpufacts.testkit.Simulate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.support.AnnotationSupport;

/** Judges the {@link RequiresGpu} annotations of a test and of the classes around it. */
public final class RequirementCondition implements ExecutionCondition {
  private static final String MUST_RUN = "gpufacts.requireGpu";

  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    List<Requirement> requirements = new ArrayList<>();
    for (ExtensionContext level = context; level != null; level = level.getParent().orElse(null)) {
      AnnotationSupport.findAnnotation(level.getElement(), RequiresGpu.class)
          .ifPresent(it -> requirements.add(Requirement.parse(it.value())));
    }
    if (requirements.isEmpty() || isJudgedElsewhere(context)) {
      return ConditionEvaluationResult.enabled("Nothing is required of this machine.");
    }
    List<String> unmet = new ArrayList<>();
    requirements.forEach(requirement -> unmet.addAll(requirement.unmet()));
    if (unmet.isEmpty() && !Cuda.isAvailable()) {
      unmet.add(Cuda.diagnose().toString());
    }
    if (unmet.isEmpty()) {
      return ConditionEvaluationResult.enabled("The machine meets " + requirements + ".");
    }
    String reason = "The test needs " + requirements + ". " + String.join(" ", unmet);
    if (context.getConfigurationParameter(MUST_RUN, Boolean::parseBoolean).orElse(false)) {
      throw new IllegalStateException(reason + " " + MUST_RUN + " forbids skipping it.");
    }
    return ConditionEvaluationResult.disabled(reason);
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
