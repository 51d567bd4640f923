package ai.gpufacts.testkit;

import ai.gpufacts.testkit.internal.RequirementCondition;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Skips a JUnit 5 test, or each test of a class, unless CUDA starts and the machine meets a {@link
 * ai.gpufacts.Requirement}. The skip has the reason.
 *
 * <p>On a runner that must have a GPU, set the system property or JUnit setting {@code
 * gpufacts.requireGpu} to {@code true}. The test then fails where it would be skipped, so a broken
 * runner cannot stay green. Beside {@link Simulate}, the simulated machine is the one that is
 * judged.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
@ExtendWith(RequirementCondition.class)
public @interface RequiresGpu {
  /**
   * States the requirement.
   *
   * @return a text such as <code>"capability&gt;=8.0, bf16"</code>; by default any GPU will do
   */
  String value() default "gpus>=1";
}
