package ai.gpufacts.testkit;

import ai.gpufacts.CudaException;
import ai.gpufacts.StreamGuard;
import ai.gpufacts.StreamRules;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.function.Supplier;
import org.junit.jupiter.api.extension.DynamicTestInvocationContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.opentest4j.TestAbortedException;

/**
 * Runs each test under a {@link StreamGuard}, and fails it with the report if it breaks the rules.
 *
 * <pre>{@code
 * @ExtendWith(StreamGuardExtension.class)
 * class JoinTest { ... }
 * }</pre>
 *
 * <p>Only the test's own body is watched, so set-up and tear-down may use any stream. Where the
 * guard cannot watch, the test fails with the reason and does not run.
 */
public final class StreamGuardExtension implements InvocationInterceptor {
  private final Supplier<StreamRules> rules;

  /** Forbids the legacy default stream in the whole process. */
  public StreamGuardExtension() {
    this(StreamRules::forbidLegacyStream);
  }

  /**
   * Makes an extension for {@code @RegisterExtension}.
   *
   * @param rules supplies the rules just before each test, so they can name streams that the set-up
   *     created
   */
  public StreamGuardExtension(Supplier<StreamRules> rules) {
    this.rules = Objects.requireNonNull(rules, "rules");
  }

  // This class is an interceptor because that runs on the test's own thread even under a @Timeout.
  // A before-each callback may not, and rules for the calling thread would then watch the wrong
  // one.

  @Override
  public void interceptTestMethod(
      Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    watch(test, context);
  }

  @Override
  public void interceptTestTemplateMethod(
      Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    watch(test, context);
  }

  @Override
  public void interceptDynamicTest(
      Invocation<Void> test, DynamicTestInvocationContext dynamic, ExtensionContext context)
      throws Throwable {
    watch(test, context);
  }

  private void watch(Invocation<Void> test, ExtensionContext context) throws Throwable {
    StreamGuard guard = StreamGuard.start(rules.get());
    Throwable own = null;
    try {
      test.proceed();
    } catch (Throwable thrown) {
      own = thrown;
    } finally {
      guard.close();
    }
    Throwable objection = objection(guard, context);
    if (own == null && objection == null) {
      return;
    }
    if (own == null || objection == null) {
      throw own == null ? objection : own;
    }
    // JUnit would show an aborted test as skipped, and so hide what the guard found.
    if (own instanceof TestAbortedException) {
      objection.addSuppressed(own);
      throw objection;
    }
    own.addSuppressed(objection);
    throw own;
  }

  /** Returns the failure that the guard found, or null if the run was clean. */
  private static Throwable objection(StreamGuard guard, ExtensionContext context) {
    try {
      guard.gaps().forEach(gap -> context.publishReportEntry("stream guard gap", gap));
      return guard.violations().isEmpty() ? null : new AssertionError(guard.report());
    } catch (CudaException notWatching) {
      return notWatching;
    }
  }
}
