package ai.gpufacts.spark;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.Cuda;
import ai.gpufacts.support.Places;
import ai.gpufacts.testkit.Simulate;
import java.net.URL;
import java.net.URLClassLoader;

/** gpufacts in a class loader that sees neither Spark nor the plugin. */
final class AnotherCopy {
  private static ClassLoader loader;

  private AnotherCopy() {}

  static synchronized int major() throws Exception {
    if (loader == null) {
      URL[] jars = {
        Places.jarOf(Cuda.class).toUri().toURL(), Places.jarOf(Simulate.class).toUri().toURL()
      };
      loader = new URLClassLoader(jars, null);
    }
    Class<?> copy = loader.loadClass(Cuda.class.getName());
    assertThat(copy).isNotSameAs(Cuda.class);
    return (Integer) copy.getMethod("getComputeCapabilityMajor").invoke(null);
  }
}
