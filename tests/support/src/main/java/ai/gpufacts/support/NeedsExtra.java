package ai.gpufacts.support;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Marks a quick test that needs more than the README asks of a machine, such as an OpenCL driver or
 * the right to mount. Where that is missing, {@code ./dev test} skips the test, even under CI.
 * {@code ./dev verify} runs the test too, so that a skip cannot lose it.
 */
@Tag("extra")
@ExtendWith(NeedsExtra.Mark.class)
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
public @interface NeedsExtra {
  /** Lets {@link Needs} see whether the running test has the annotation. */
  final class Mark implements BeforeEachCallback, AfterEachCallback {
    static volatile boolean isOnRunningTest;

    @Override
    public void beforeEach(ExtensionContext test) {
      isOnRunningTest = true;
    }

    @Override
    public void afterEach(ExtensionContext test) {
      isOnRunningTest = false;
    }
  }
}
