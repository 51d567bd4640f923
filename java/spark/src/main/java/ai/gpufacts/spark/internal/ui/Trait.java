package ai.gpufacts.spark.internal.ui;

import ai.gpufacts.spark.internal.record.Setup;
import java.util.Collection;
import java.util.Collections;
import java.util.function.Function;

/** A way in which executors can differ. */
enum Trait {
  CARD("The cards", setup -> setup.cards),
  DRIVER("The drivers", setup -> one(setup.driver, "unknown")),
  DRIVER_CUDA(
      "The newest CUDA versions that the drivers support",
      setup -> one(setup.driverCuda, "unknown")),
  RUNTIME("The CUDA runtimes", setup -> one(setup.runtime, "none"));

  final String subject;

  private final Function<Setup, Collection<String>> kinds;

  Trait(String subject, Function<Setup, Collection<String>> kinds) {
    this.subject = subject;
    this.kinds = kinds;
  }

  private static Collection<String> one(String version, String absent) {
    return Collections.singleton(version.isEmpty() ? absent : version);
  }

  Collection<String> kindsOf(Setup setup) {
    return kinds.apply(setup);
  }

  /** Returns the value of {@link Links#TRAIT} that lists the executors of this kind. */
  String keyOf(String kind) {
    return Links.keyOf(this + " " + kind);
  }
}
