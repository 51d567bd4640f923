package ai.gpufacts.internal;

import java.io.File;
import java.io.IOException;
import java.util.Optional;

/** Checks, unpacks and removes the files from which the testkit builds a simulation. */
public final class SimulationFiles {
  private SimulationFiles() {}

  /** Throws {@code CudaException} unless the file is a saved report that can be simulated. */
  public static void checkReport(String file) {
    checkLoads();
    Simulation.checkReport(file);
  }

  /**
   * Throws {@code IllegalStateException} unless the native library loads, along with any simulation
   * that this JVM was asked for.
   */
  public static void checkLoads() {
    try {
      NativeLibrary.link(Simulation.class);
    } catch (NativeLibraryException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /**
   * Says why a jar's library is not made for this platform, without loading it. The result is empty
   * on a supported platform, even if unpacking fails there.
   */
  public static Optional<String> whyUnsupported(Class<?> owner, String library) {
    try {
      removeFolder(BundledLibrary.unpack(owner, library).getParentFile());
      return Optional.empty();
    } catch (NativeLibraryException e) {
      return e.isUnsupportedPlatform() ? Optional.of(e.summary()) : Optional.empty();
    }
  }

  /**
   * Copies this platform's build of a library out of a jar, into a new folder that only this user
   * can enter. The caller removes that folder.
   *
   * @param owner a class from the jar that holds the library
   * @param library its name in Cargo, such as {@code gpufacts_standin}
   * @return the copy
   * @throws IOException with the cause and the remedy, if there is no such library or no folder
   */
  public static File unpackLibrary(Class<?> owner, String library) throws IOException {
    try {
      return BundledLibrary.unpack(owner, library);
    } catch (NativeLibraryException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  /** Deletes a folder and the files directly in it. */
  public static void removeFolder(File folder) {
    PrivateFolder.remove(folder);
  }
}
