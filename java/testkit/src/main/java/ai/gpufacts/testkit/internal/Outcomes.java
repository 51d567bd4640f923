package ai.gpufacts.testkit.internal;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.opentest4j.TestAbortedException;

/** How each test and container in a {@link ChildJvm} ended. */
final class Outcomes implements Serializable {
  private static final long serialVersionUID = 1;

  private final ArrayList<Ending> endings = new ArrayList<>();

  /** Returns outcomes in which every test fails, because of something outside the tests. */
  static Outcomes failureOfAll(String name, Throwable thrown) {
    Outcomes outcomes = new Outcomes();
    outcomes.add("", name, thrown);
    return outcomes;
  }

  /** Records how a test or container ended. {@code thrown} is null if it succeeded. */
  void add(String id, String name, Throwable thrown) {
    endings.add(new Ending(id, name, thrown == null ? null : serialisable(thrown)));
  }

  /**
   * Returns what the parent JVM should throw for a test. That is a failure of the test, of a
   * container around it or of a test inside it, or else the exception that skipped it. The result
   * is null if the test passed.
   */
  Throwable of(String id, String machine) {
    Throwable skip = null;
    boolean ran = false;
    for (Ending ending : endings) {
      ran |= ending.id.startsWith(id);
      if (ending.thrown == null || !ending.concerns(id)) {
        continue;
      }
      if (ending.failed()) {
        return ending.failure(machine);
      }
      skip = ending.thrown;
    }
    return ran || skip != null
        ? skip
        : new AssertionError("On simulated " + machine + ", JUnit did not run " + id);
  }

  /** Returns the failures that {@link #of} gives for none of these tests. */
  List<AssertionError> failuresApartFrom(Set<String> ids, String machine) {
    return endings.stream()
        .filter(ending -> ending.failed() && ids.stream().noneMatch(ending::concerns))
        .map(ending -> ending.failure(machine))
        .collect(Collectors.toList());
  }

  /** Returns the first failure, with the others added to it as suppressed exceptions. */
  static <T extends Throwable> T asOne(List<T> failures) {
    failures.subList(1, failures.size()).forEach(failures.get(0)::addSuppressed);
    return failures.get(0);
  }

  private static Throwable serialisable(Throwable thrown) {
    try (ObjectOutputStream out = new ObjectOutputStream(new ByteArrayOutputStream())) {
      out.writeObject(thrown);
      return thrown;
    } catch (IOException holdsSomethingElse) {
      Throwable plain = new AssertionError(thrown.toString());
      plain.setStackTrace(thrown.getStackTrace());
      return plain;
    }
  }

  private static final class Ending implements Serializable {
    private static final long serialVersionUID = 1;

    private final String id;
    private final String name;
    private final Throwable thrown;

    Ending(String id, String name, Throwable thrown) {
      this.id = id;
      this.name = name;
      this.thrown = thrown;
    }

    /** Whether this is the end of that test, of a container around it or of a test inside it. */
    boolean concerns(String test) {
      return id.startsWith(test) || test.startsWith(id);
    }

    boolean failed() {
      return thrown != null && !(thrown instanceof TestAbortedException);
    }

    AssertionError failure(String machine) {
      return new AssertionError("On simulated " + machine + ", " + name + ": " + thrown, thrown);
    }
  }
}
