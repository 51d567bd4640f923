package ai.gpufacts.testkit.internal;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * The tests that share one {@link ChildJvm} for each machine, which are a plain test alone, or all
 * the invocations of a parameterised or repeated test.
 *
 * <p>A child may have more invocations than its parent, for example one for each simulated GPU.
 * JUnit closes the batch after the parent's last invocation, and the batch then throws the failures
 * that no invocation has claimed.
 */
// JUnit before 5.13 closes only a CloseableResource. Later releases prefer an AutoCloseable.
@SuppressWarnings("deprecation")
final class Batch implements ExtensionContext.Store.CloseableResource, AutoCloseable {
  private final ExtensionContext context;
  private final Map<String, Outcomes> byMachine = new LinkedHashMap<>();
  private final Set<String> claimed = new HashSet<>();

  private Batch(ExtensionContext context) {
    this.context = context;
  }

  /**
   * Returns a test's batch, and notes that the test answers for its own outcome. The invocations of
   * a method share a batch because its arguments may come in another order in each JVM, so that
   * picking one invocation by its number could miss some.
   */
  static Batch joinedBy(ExtensionContext test) {
    ExtensionContext whole = isInvocation(test) ? test.getParent().get() : test;
    Batch batch =
        whole
            .getStore(ExtensionContext.Namespace.create(Batch.class))
            .getOrComputeIfAbsent(whole.getUniqueId(), id -> new Batch(whole), Batch.class);
    synchronized (batch) {
      batch.claimed.add(test.getUniqueId());
    }
    return batch;
  }

  /** Whether a test is one invocation of a parameterised or repeated method. */
  static boolean isInvocation(ExtensionContext test) {
    return test.getParent().flatMap(ExtensionContext::getTestMethod).isPresent();
  }

  /** Runs the batch on a machine, unless it has run there already. */
  synchronized Outcomes on(String machine) throws Exception {
    if (!byMachine.containsKey(machine)) {
      byMachine.put(machine, ChildJvm.run(machine, context));
    }
    return byMachine.get(machine);
  }

  @Override
  public synchronized void close() {
    List<AssertionError> failures = new ArrayList<>();
    byMachine.forEach(
        (machine, outcomes) -> failures.addAll(outcomes.failuresApartFrom(claimed, machine)));
    if (!failures.isEmpty() && !Selection.picksInvocationsOf(context.getUniqueId())) {
      throw Outcomes.asOne(failures);
    }
  }
}
