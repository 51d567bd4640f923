package ai.gpufacts.testkit.internal;

import java.util.Collections;
import java.util.List;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.discovery.UniqueIdSelector;
import org.junit.platform.launcher.LauncherDiscoveryListener;
import org.junit.platform.launcher.LauncherDiscoveryRequest;

/**
 * Remembers what JUnit was last asked to run. An extension cannot tell an invocation that the user
 * left out from one that does not exist, so JUnit loads this listener as a service.
 */
public final class Selection implements LauncherDiscoveryListener {
  private static volatile List<DiscoverySelector> selectors = Collections.emptyList();

  @Override
  public void launcherDiscoveryStarted(LauncherDiscoveryRequest request) {
    selectors = request.getSelectorsByType(DiscoverySelector.class);
  }

  /** Whether the user asked for single invocations of the method that has this unique id. */
  static boolean picksInvocationsOf(String method) {
    return selectors.stream().anyMatch(selector -> picksAnInvocation(selector, method));
  }

  private static boolean picksAnInvocation(DiscoverySelector selector, String method) {
    if (selector instanceof UniqueIdSelector) {
      return ((UniqueIdSelector) selector).getUniqueId().toString().startsWith(method + "/");
    }
    // JUnit before 5.9 lacks this class, so it is known by its name, and counts for every method.
    return selector.getClass().getSimpleName().equals("IterationSelector");
  }
}
