package ai.gpufacts.support;

import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;

/** A shaded copy of gpufacts, in a class loader that sees nothing else of the application. */
public final class ShadedCopy {
  private static final Map<String, ShadedCopy> BY_JAR = new HashMap<>();

  public final ClassLoader loader;

  private ShadedCopy(String jar) throws Exception {
    loader = new URLClassLoader(new URL[] {Paths.get(jar).toUri().toURL()}, null);
  }

  /** Returns this JVM's one copy of a jar that {@link Shading} made. */
  public static synchronized ShadedCopy of(String jar) throws Exception {
    if (!BY_JAR.containsKey(jar)) {
      BY_JAR.put(jar, new ShadedCopy(jar));
    }
    return BY_JAR.get(jar);
  }

  /** Calls a method of the copy's {@code Cuda}, and throws what that throws. */
  public Object ask(String method) throws Exception {
    try {
      return loader.loadClass(Shading.PACKAGE + ".Cuda").getMethod(method).invoke(null);
    } catch (InvocationTargetException e) {
      throw (Exception) e.getCause();
    }
  }

  /** Asks with the copy's loader as the thread's context class loader, as UDF libraries do. */
  public <T> T asContext(Callable<T> question) throws Exception {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(loader);
    try {
      return question.call();
    } finally {
      thread.setContextClassLoader(before);
    }
  }
}
