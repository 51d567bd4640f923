package ai.gpufacts.internal;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Loads the native library, once for each class loader, and binds native methods to it.
 *
 * <p>This code runs during the first call to gpufacts, so it avoids lambdas and extra classes: a
 * JVM's first lambda costs 15 ms, and loading a class from the jar costs 0.5 ms.
 *
 * <p>The call to {@code System.load} must stay in this class. The library looks for this class on
 * the stack to learn the package's name, which shading may have changed.
 */
public final class NativeLibrary {
  /** Names a library to load in place of the bundled one. */
  static final String PROPERTY = "gpufacts.library";

  private static final String TIMEOUT = "gpufacts.timeoutSeconds";
  private static final String NAME = "gpufacts_jni";

  /** How many file descriptors loading, or the start of {@code java.util.logging}, may need. */
  private static final int DESCRIPTORS_NEEDED = 4;

  private static final Map<Class<?>, Boolean> LINKED = new ConcurrentHashMap<>();

  private static boolean loaded;
  private static boolean hasSettings;

  /**
   * The file that {@link #PROPERTY} names, if it was loaded without being copied; otherwise null.
   */
  private static File inPlace;

  /** The latest failure, or null. */
  private static FailedLoad failed;

  /**
   * Whether a system property may be what made loading fail. Such a failure is logged once, because
   * methods such as {@code Cuda.isAvailable()} never throw, and the user would otherwise believe
   * that there is no GPU.
   */
  private static volatile boolean isSettingAtFault;

  /**
   * Is 1 once that failure has been logged. An AtomicBoolean would initialise the JDK's VarHandles,
   * which would slow the first call.
   */
  private static final AtomicInteger WAS_LOGGED = new AtomicInteger();

  private NativeLibrary() {}

  /**
   * Makes the native methods of a class in this package callable.
   *
   * @param natives the class
   * @throws NativeLibraryException if the library cannot be loaded
   */
  public static void link(Class<?> natives) throws NativeLibraryException {
    if (!LINKED.containsKey(natives)) {
      try {
        linkFirst(natives);
      } catch (NativeLibraryException e) {
        // The failure is logged here, outside this class's lock. A log handler may wait for another
        // thread that needs the lock, and logging under it could then deadlock.
        if (isSettingAtFault
            && e.kind != NativeLibraryException.Kind.NO_DESCRIPTOR
            && !e.isUnsupportedPlatform()
            && WAS_LOGGED.getAndSet(1) == 0) {
          Log.error(e.getMessage());
        }
        throw e;
      }
    }
  }

  /** Tells whether a native call that waits must go through a {@link HandOff}. */
  public static boolean isOnVirtualThread() {
    // Java 8 has no Thread.isVirtual.
    return Thread.currentThread().getClass().getName().equals("java.lang.VirtualThread");
  }

  private static synchronized void linkFirst(Class<?> natives) throws NativeLibraryException {
    if (failed != null && failed.stands()) {
      throw failed.failure;
    }
    try {
      if (!loaded) {
        load();
        loaded = true;
      }
      if (!hasSettings) {
        isSettingAtFault = true;
        applySettings();
        hasSettings = true;
        isSettingAtFault = false;
      }
      if (!LINKED.containsKey(natives)) {
        String name = natives.getName();
        register(natives, name.substring(name.lastIndexOf('.') + 1));
        LINKED.put(natives, Boolean.TRUE);
      }
    } catch (NativeLibraryException e) {
      failed = new FailedLoad(e, false, failed);
      throw failed.failure;
    } catch (LinkageError | RuntimeException e) {
      // A library that has loaded and does not fit cannot be loaded anew.
      failed = new FailedLoad(LoadFailures.refused(e), loaded, failed);
      throw failed.failure;
    }
  }

  private static void load() throws NativeLibraryException {
    IOException shortage = descriptorShortage();
    if (shortage != null) {
      throw LoadFailures.noDescriptor(shortage);
    }
    File installed = installed();
    isSettingAtFault =
        installed != null || !System.getProperty(PrivateFolder.PROPERTY, "").isEmpty();
    if (installed != null) {
      InstalledLibrary.check(installed);
      inPlace = loadInPlace(installed) ? installed : null;
    }
    String place = null;
    if (inPlace == null) {
      // Each class loader gets its own copy, since the JVM lets only one of them load a file.
      File copy = privateCopy();
      place = copy.getParentFile().getParent();
      try {
        if (PrivateFolder.POSIX) {
          loadFile(copy);
        } else {
          KeptCopies.loadOneLike(copy);
        }
      } finally {
        removeCopy(copy);
      }
    }
    if (!Build.VERSION.equals(version())) {
      throw LoadFailures.otherVersion(version());
    }
    if (place != null) {
      sweep(place);
    }
  }

  private static void applySettings() throws NativeLibraryException {
    String seconds = System.getProperty(TIMEOUT, "");
    if (!seconds.isEmpty() && !setTimeout(seconds)) {
      throw LoadFailures.badTimeout(TIMEOUT, seconds);
    }
    String machine = System.getProperty(Simulation.PROPERTY, "");
    if (!machine.isEmpty()) {
      register(Simulation.class, "Simulation");
      Simulation.start(machine);
    }
  }

  /**
   * Returns the error that shows a lack of file descriptors, or null if a few are free. Ask this
   * before any work that may start a part of the JDK: a class that fails to initialise, or a jar
   * that fails to open, is lost to the application too, for good.
   */
  static IOException descriptorShortage() {
    // Java gives the reason for a failed open only as translated text. But every JDK has this file,
    // and if it is readable, little else can keep it from opening.
    File file = null;
    try {
      file = new File(System.getProperty("java.home"), "lib/tzdb.dat");
      openAtOnce(file, DESCRIPTORS_NEEDED);
      return null;
    } catch (IOException e) {
      return file.canRead() ? e : null;
    } catch (SecurityException cannotTell) {
      return null;
    }
  }

  private static void openAtOnce(File file, int times) throws IOException {
    if (times > 0) {
      InputStream held = new FileInputStream(file);
      try {
        openAtOnce(file, times - 1);
      } finally {
        held.close();
      }
    }
  }

  static void loadFile(File library) {
    System.load(library.getPath());
  }

  /**
   * Tries to load a file where it is. Returns false if that fails, as it does when another copy of
   * this class has loaded the file or its mount is noexec. A copy of the file may still load then.
   */
  static boolean loadInPlace(File library) {
    try {
      loadFile(library);
      // If a shaded copy of gpufacts in this class loader has already loaded the file, System.load
      // succeeds but binds no method of this class. Calling a native method reveals that.
      version();
      return true;
    } catch (LinkageError e) {
      return false;
    }
  }

  /** Returns the file that {@link #PROPERTY} names, or null if the property is not set. */
  static File installed() {
    String path = System.getProperty(PROPERTY, "");
    return path.isEmpty() ? null : new File(path).getAbsoluteFile();
  }

  /** Puts the library where a child process can load it, until {@link #removeCopy}. */
  static synchronized File unpackCopy() throws IOException {
    if (inPlace != null) {
      return inPlace;
    }
    try {
      File copy = privateCopy();
      // This cleans up if a signal ends the JVM before removeCopy is called. The JVM deletes in
      // reverse order, so the file goes before its folder.
      copy.getParentFile().deleteOnExit();
      copy.deleteOnExit();
      return copy;
    } catch (NativeLibraryException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  static synchronized void removeCopy(File copy) {
    if (inPlace == null) {
      PrivateFolder.remove(copy.getParentFile());
    }
  }

  static File privateCopy() throws NativeLibraryException {
    File installed = installed();
    if (installed == null) {
      return BundledLibrary.unpack(NativeLibrary.class, NAME);
    }
    try (InputStream in = new FileInputStream(installed)) {
      return BundledLibrary.writePrivately(in, System.mapLibraryName(NAME));
    } catch (IOException e) {
      throw LoadFailures.notCopied(e);
    }
  }

  /** Called by the library for each record of Rust's {@code log}. */
  private static void log(int level, String message) {
    Log.publishOnCallersThread(level, message);
  }

  private static native String version();

  private static native void register(Class<?> natives, String simpleName);

  /** Returns false if the text is no number of seconds above 0. */
  private static native boolean setTimeout(String seconds);

  /** Removes, in the background, the private folders that killed JVMs left in this folder. */
  private static native void sweep(String place);

  /** Makes the native library panic, so that tests can see a panic become an exception. */
  static native void panic(String message);
}
