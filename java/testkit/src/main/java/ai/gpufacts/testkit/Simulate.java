package ai.gpufacts.testkit;

import ai.gpufacts.testkit.internal.SimulateExtension;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a JUnit 5 test, or each test of a class, on a simulated machine.
 *
 * <pre>
 * &#64;Test
 * &#64;Simulate("sm_60")
 * &#64;Simulate("sm_90")
 * void givesTheSameRowsOnBothCards() { ... }
 * </pre>
 *
 * <p>A process cannot replace a CUDA driver once it has loaded one, so the test runs in a new JVM
 * for each machine, with this JVM's class path, options and system properties. Its set-up and
 * tear-down methods run there too. The test's class is also instantiated in the original JVM, which
 * has no simulation, so field initialisers should not ask about the GPU. A method's annotations
 * replace those of its class.
 *
 * <p>On a platform that gpufacts does not support, such as macOS, the test is skipped with the
 * reason. If the simulation cannot start for any other reason, the test fails.
 */
@Documented
@Inherited
@Repeatable(Simulate.Each.class)
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
@ExtendWith(SimulateExtension.class)
public @interface Simulate {
  /**
   * Describes the machine, as the property {@code gpufacts.simulate} does.
   *
   * @return a list such as {@code "sm_60,sm_90"}, {@code "T4"}, {@code "sm_86,driver=535.104.05"},
   *     {@code "no-driver"} or {@code "error=803"}; or an at sign and the path of a file that
   *     {@code gpufacts report} saved, such as <code>
   *     "&#64;reports/node-7.json"</code>
   */
  String value();

  /** The container in which the compiler puts repeated {@link Simulate} annotations. */
  @Documented
  @Inherited
  @Retention(RetentionPolicy.RUNTIME)
  @Target({ElementType.METHOD, ElementType.TYPE})
  @ExtendWith(SimulateExtension.class)
  @interface Each {
    /**
     * Lists the machines.
     *
     * @return the annotations, each of which gets its own JVM
     */
    Simulate[] value();
  }
}
