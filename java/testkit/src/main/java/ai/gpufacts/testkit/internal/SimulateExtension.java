package ai.gpufacts.testkit.internal;

import ai.gpufacts.internal.SimulationFiles;
import ai.gpufacts.testkit.Simulate;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.extension.TestWatcher;
import org.junit.platform.commons.support.AnnotationSupport;
import org.opentest4j.TestAbortedException;

/** Moves a test that has {@link Simulate}, and its set-up, into a JVM for each machine. */
public final class SimulateExtension implements InvocationInterceptor, TestWatcher {
  @Override
  public void interceptTestMethod(
      Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    if (!proceedsHere(test, context)) {
      runOnEachMachine(context);
    }
  }

  @Override
  public void interceptTestTemplateMethod(
      Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    interceptTestMethod(test, method, context);
  }

  @Override
  @SuppressWarnings("unchecked") // JUnit takes a stream, whatever the factory declares.
  public <T> T interceptTestFactoryMethod(
      Invocation<T> factory, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    if (machines(context).isEmpty()) {
      return factory.proceed();
    }
    factory.skip();
    runOnEachMachine(context);
    return (T) Stream.empty();
  }

  @Override
  public void interceptBeforeAllMethod(
      Invocation<Void> step, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    proceedsHere(step, context);
  }

  @Override
  public void interceptBeforeEachMethod(
      Invocation<Void> step, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    proceedsHere(step, context);
  }

  @Override
  public void interceptAfterEachMethod(
      Invocation<Void> step, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    proceedsHere(step, context);
  }

  @Override
  public void interceptAfterAllMethod(
      Invocation<Void> step, ReflectiveInvocationContext<Method> method, ExtensionContext context)
      throws Throwable {
    proceedsHere(step, context);
  }

  /** A child runs even an invocation that is disabled here, and its failure must not count. */
  @Override
  public void testDisabled(ExtensionContext test, Optional<String> reason) {
    excuse(test);
  }

  /** Another extension may abort an invocation before this one sees it. */
  @Override
  public void testAborted(ExtensionContext test, Throwable cause) {
    excuse(test);
  }

  private static void excuse(ExtensionContext test) {
    // The batch of a plain test has been closed by now.
    if (Batch.isInvocation(test)) {
      Batch.joinedBy(test);
    }
  }

  private static boolean proceedsHere(Invocation<Void> invocation, ExtensionContext context)
      throws Throwable {
    boolean here = machines(context).isEmpty();
    if (here) {
      invocation.proceed();
    } else {
      invocation.skip();
    }
    return here;
  }

  /**
   * Returns the nearest annotations: the method's, its class's, or an enclosing class's. In a child
   * JVM it returns none, so that the test runs there.
   */
  static List<Simulate> machines(ExtensionContext context) {
    if (ChildTest.isRunning()) {
      return Collections.emptyList();
    }
    List<Simulate> own =
        AnnotationSupport.findRepeatableAnnotations(context.getElement(), Simulate.class);
    return own.isEmpty() && context.getParent().isPresent()
        ? machines(context.getParent().get())
        : own;
  }

  /** Fails if the test fails on any machine, and is skipped only if it is skipped on all. */
  private static void runOnEachMachine(ExtensionContext test) throws Throwable {
    Batch batch = Batch.joinedBy(test);
    List<Simulate> machines = machines(test);
    check(machines);
    List<Throwable> failures = new ArrayList<>();
    List<Throwable> skips = new ArrayList<>();
    for (Simulate machine : machines) {
      Throwable outcome = batch.on(machine.value()).of(test.getUniqueId(), machine.value());
      if (outcome != null) {
        (outcome instanceof TestAbortedException ? skips : failures).add(outcome);
      }
    }
    if (!failures.isEmpty()) {
      throw Outcomes.asOne(failures);
    }
    if (skips.size() == machines.size()) {
      throw skips.get(0);
    }
  }

  /**
   * Fails for a bad description or report before any JVM is started, and skips on a platform that
   * gpufacts does not support. Only the native library can read a report.
   */
  private static void check(List<Simulate> machines) {
    List<String> reports = new ArrayList<>();
    for (Simulate machine : machines) {
      if (machine.value().startsWith("@")) {
        reports.add(machine.value().substring(1));
      } else {
        Description.parse(machine.value());
      }
    }
    Optional<String> unsupported = SimulatedRoot.whyUnsupported();
    if (unsupported.isPresent()) {
      throw new TestAbortedException("No GPU can be simulated here, because " + unsupported.get());
    }
    reports.forEach(SimulationFiles::checkReport);
  }
}
