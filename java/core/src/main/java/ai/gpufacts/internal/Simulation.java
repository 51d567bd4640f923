package ai.gpufacts.internal;

import ai.gpufacts.internal.NativeLibraryException.Kind;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;

/** Hands the {@code gpufacts.simulate} property to the testkit, which holds the simulation. */
final class Simulation {
  static final String PROPERTY = "gpufacts.simulate";

  private static final String CORRECT_IT = "Correct that, or leave the property out.";
  private static final String MAKE_ROOM =
      "Make room, or set -D"
          + PrivateFolder.PROPERTY
          + " to another folder. A later call tries again.";

  private Simulation() {}

  static void start(String machine) throws NativeLibraryException {
    // The class name is built from pieces so that a shading plugin does not rewrite it. A shaded
    // copy of gpufacts must find the same, unshaded testkit.
    String kit = String.join(".", "ai", "gpufacts", "testkit", "internal", "SimulatedRoot");
    try {
      Class<?> root = Class.forName(kit);
      takeDriverFrom(
          machine.startsWith("@") ? installSaved(root, machine) : install(root, machine));
    } catch (RuntimeException e) {
      // A saved report that cannot be read now may be readable later.
      throw failure(Kind.AFTER_COPYING, machine, e.getMessage(), CORRECT_IT, e);
    } catch (InvocationTargetException e) {
      Throwable cause = e.getCause();
      if (cause instanceof IllegalArgumentException) {
        throw failure(Kind.LASTING, machine, cause.getMessage(), CORRECT_IT, cause);
      }
      String reason = "its files could not be written (" + cause + ")";
      throw failure(Kind.AFTER_COPYING, machine, reason, MAKE_ROOM, cause);
    } catch (ReflectiveOperationException e) {
      throw failure(
          Kind.LASTING,
          machine,
          "the testkit is not on the class path",
          "Add ai.gpufacts:gpufacts-testkit beside gpufacts, or leave the property out.",
          e);
    }
  }

  private static String install(Class<?> kit, String machine) throws ReflectiveOperationException {
    return (String) kit.getMethod("install", String.class).invoke(null, machine);
  }

  private static String installSaved(Class<?> kit, String machine)
      throws ReflectiveOperationException {
    Fields driver = new Fields(replay(machine.substring(1)));
    List<String> lines = Fields.listOf(driver.nullable("lines"), String.class::cast);
    Method install = kit.getMethod("installSaved", String.class, String.class, List.class);
    return (String) install.invoke(null, machine, driver.nullable("release"), lines);
  }

  private static NativeLibraryException failure(
      Kind kind, String machine, String reason, String remedy, Throwable cause) {
    String summary = "-D" + PROPERTY + "=" + machine + " cannot be simulated: " + reason;
    return new NativeLibraryException(kind, summary, remedy, cause);
  }

  /** Throws {@code CudaException} unless the file is a report that can be simulated. */
  static native void checkReport(String file);

  /**
   * Makes every later diagnosis describe the machine in this saved report, and returns a
   * description of its driver for the testkit to simulate.
   */
  private static native Object replay(String file);

  private static native void takeDriverFrom(String root);
}
