package ai.gpufacts.internal;

import ai.gpufacts.internal.NativeLibraryException.Kind;
import java.io.File;
import java.io.IOException;

/**
 * The cause and the remedy for each way in which loading fails. The JVM loads this class only after
 * a failure, so its texts do not slow a normal start.
 */
final class LoadFailures {
  private static final String NAME_A_FOLDER =
      "Set -D" + PrivateFolder.PROPERTY + " to a writable folder that allows execution";
  private static final String NAME_A_LIBRARY =
      "set -D" + NativeLibrary.PROPERTY + " to an installed copy of the library.";
  private static final String BUILD_HERE =
      "Build gpufacts on this platform with ./gradlew publishToMavenLocal, or " + NAME_A_LIBRARY;
  private static final String TAKE_FROM_JAR =
      "Install the library from META-INF/native in this jar and give its path in -D"
          + NativeLibrary.PROPERTY
          + ", or leave that property out.";

  private LoadFailures() {}

  static NativeLibraryException noDescriptor(IOException cause) {
    return failure(
        Kind.NO_DESCRIPTOR,
        "this process has no file descriptors to spare",
        "Close some files or raise the limit (ulimit -n). The next call tries again.",
        cause);
  }

  static NativeLibraryException noFolder(String refusals) {
    return failure(
        Kind.BEFORE_COPYING,
        "there is no folder to unpack it into (" + refusals + ")",
        NAME_A_FOLDER + ", or " + NAME_A_LIBRARY,
        null);
  }

  static NativeLibraryException notCopied(IOException cause) {
    return failure(
        Kind.AFTER_COPYING,
        "it could not be copied (" + cause + ")",
        NAME_A_FOLDER + ", or " + NAME_A_LIBRARY,
        cause);
  }

  static NativeLibraryException notBundled(String platform, String resource) {
    Kind kind = Kind.UNSUPPORTED_PLATFORM;
    String remedy = BUILD_HERE;
    if (platform.matches("linux-x86_64|linux-aarch64|windows-x86_64")) {
      kind = Kind.LASTING;
      remedy = "Use a released jar, and keep " + resource + " when you repackage it.";
    } else if (platform.startsWith("macos")) {
      remedy = "macOS has no CUDA, so take the path without a GPU. For the other APIs: " + remedy;
    }
    return failure(kind, "the jar has none for " + platform, remedy, null);
  }

  static NativeLibraryException musl() {
    return failure(
        Kind.UNSUPPORTED_PLATFORM,
        "it needs glibc, and this JVM runs on musl",
        "Use an image with glibc 2.17 or later, which NVIDIA's driver libraries also need.",
        null);
  }

  static NativeLibraryException notInstalled(File library, String fault) {
    return failure(
        Kind.BEFORE_COPYING,
        NativeLibrary.PROPERTY + " names " + library + ", which is " + fault,
        TAKE_FROM_JAR,
        null);
  }

  static NativeLibraryException otherVersion(String version) {
    return failure(
        Kind.LASTING,
        "the library is version " + version + " and the jar is " + Build.VERSION,
        NativeLibrary.installed() == null ? "Use an unchanged gpufacts jar." : TAKE_FROM_JAR,
        null);
  }

  static NativeLibraryException badTimeout(String property, String value) {
    return new NativeLibraryException(
        Kind.LASTING,
        "-D" + property + "=" + value + " is not a number of seconds above 0",
        "Give a number such as 30 or 0.5, or leave the property out.",
        null);
  }

  /** Explains what {@code System.load}, or the first call into the library, threw. */
  static NativeLibraryException refused(Throwable cause) {
    // The class is compared by name because Java 8 does not have it.
    if (cause.getClass().getName().equals("java.lang.IllegalCallerException")) {
      return failure(
          Kind.LASTING,
          "the JVM denies it native access",
          "Start the JVM with --enable-native-access=" + moduleName() + ".",
          cause);
    }
    if (cause instanceof SecurityException) {
      return failure(
          Kind.LASTING,
          "the security manager forbids it (" + cause.getMessage() + ")",
          "Grant that permission to the gpufacts jar.",
          cause);
    }
    File installed = NativeLibrary.installed();
    if (installed != null) {
      return failure(
          Kind.AFTER_COPYING,
          installed + " is not a gpufacts library for this platform (" + cause + ")",
          TAKE_FROM_JAR,
          cause);
    }
    return failure(
        Kind.AFTER_COPYING,
        "the system refused it (" + cause + ")",
        (PrivateFolder.POSIX ? "It needs glibc 2.17" : "It needs Windows 10")
            + " or later. If a security policy keeps code from running there, "
            + ("set -D" + PrivateFolder.PROPERTY + " to another folder, or " + NAME_A_LIBRARY),
        cause);
  }

  private static String moduleName() {
    try {
      Object module = Class.class.getMethod("getModule").invoke(LoadFailures.class);
      Object name = module.getClass().getMethod("getName").invoke(module);
      return name == null ? "ALL-UNNAMED" : name.toString();
    } catch (ReflectiveOperationException noModules) {
      return "ALL-UNNAMED";
    }
  }

  private static NativeLibraryException failure(
      Kind kind, String why, String remedy, Throwable cause) {
    return new NativeLibraryException(
        kind, "gpufacts cannot load its native library: " + why, remedy, cause);
  }
}
