package ai.gpufacts.testkit.internal;

import static org.junit.platform.commons.support.HierarchyTraversalMode.TOP_DOWN;
import static org.junit.platform.commons.support.ReflectionSupport.findMethods;
import static org.junit.platform.commons.support.ReflectionSupport.findNestedClasses;

import ai.gpufacts.Cuda;
import ai.gpufacts.Requirement;
import ai.gpufacts.testkit.RequiresGpu;
import ai.gpufacts.testkit.Simulate;
import java.lang.reflect.AnnotatedElement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Nested;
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
      Optional<String> reason = reasonToSkip(context);
      if (reason.isPresent()) {
        throw new TestAbortedException(reason.get());
      }
    }
  }

  private static Optional<String> reasonToSkip(ExtensionContext context) {
    List<Requirement> requirements = new ArrayList<>();
    for (ExtensionContext scope = context; scope != null; scope = scope.getParent().orElse(null)) {
      AnnotationSupport.findAnnotation(scope.getElement(), RequiresGpu.class)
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

  /** A simulated test is judged in its own JVM, and a class that has one leaves it to each test. */
  private static boolean isJudgedElsewhere(ExtensionContext context) {
    if (!SimulateExtension.machines(context).isEmpty()) {
      return true;
    }
    return !context.getTestMethod().isPresent()
        && context.getTestClass().map(RequirementCondition::hasSimulatedTest).orElse(false);
  }

  /** Searches as JUnit does, so that inherited tests and composed annotations count. */
  private static boolean hasSimulatedTest(Class<?> type) {
    return isSimulated(type)
        || !findMethods(type, RequirementCondition::isSimulated, TOP_DOWN).isEmpty()
        || findNestedClasses(type, inner -> AnnotationSupport.isAnnotated(inner, Nested.class))
            .stream()
            .anyMatch(RequirementCondition::hasSimulatedTest);
  }

  private static boolean isSimulated(AnnotatedElement element) {
    return !AnnotationSupport.findRepeatableAnnotations(element, Simulate.class).isEmpty();
  }
}
