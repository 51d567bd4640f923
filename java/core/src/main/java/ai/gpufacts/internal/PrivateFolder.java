package ai.gpufacts.internal;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;

/**
 * Makes folders that only this user can enter, in a place where code may run.
 *
 * <p>In the common case this class uses only {@code java.io}, for a quick start. {@code
 * Files.createTempDirectory} would initialise {@code SecureRandom}, and {@code
 * PosixFilePermissions} would initialise reflection. Either takes longer than all the work of this
 * class.
 */
final class PrivateFolder {
  /** The system property that names the only place to use. */
  static final String PROPERTY = "gpufacts.tmpdir";

  /**
   * The start of each folder's name. The native library deletes abandoned folders that have this
   * prefix, so its scratch.rs must have the same one.
   */
  static final String PREFIX = "gpufacts-scratch-";

  static final boolean POSIX = File.separatorChar == '/';

  /** The free space that a place must have. {@code ReleaseJarTest} checks that the library fits. */
  private static final long ROOM_BYTES = 7_000_000;

  /**
   * The user id that seems to own root's folders inside a user namespace that does not map root, as
   * in a rootless container.
   */
  private static final int UNMAPPED_ROOT = 65534;

  private static final int ROOT = 0;
  private static final int NAME_ATTEMPTS = 100;
  private static final int OTHERS_WRITE = 0022;
  private static final int STICKY = 01000;

  private PrivateFolder() {}

  /**
   * Makes an empty folder in the first place that is suitable.
   *
   * @return its absolute path, which the caller later passes to {@link #remove}
   * @throws NativeLibraryException if no place is suitable, with the reason for each
   */
  static File create() throws NativeLibraryException {
    String chosen = System.getProperty(PROPERTY, "");
    String[] places = chosen.isEmpty() ? places() : new String[] {chosen};
    StringBuilder refusals = new StringBuilder();
    for (int index = 0; index < places.length; index++) {
      if (isNew(places, index)) {
        try {
          return createIn(new File(places[index]), !chosen.isEmpty());
        } catch (IOException | SecurityException refusal) {
          refusals.append(refusals.length() == 0 ? "" : "; ");
          refusals.append(places[index]).append(": ").append(refusal.getMessage());
        }
      }
    }
    throw LoadFailures.noFolder(refusals.toString());
  }

  /**
   * Deletes a folder that {@link #create} made, and the files in it.
   *
   * @param folder the folder
   */
  static void remove(File folder) {
    File[] files = folder.listFiles();
    for (int index = 0; files != null && index < files.length; index++) {
      // Windows refuses to delete a loaded library, even at exit. A later process deletes it.
      files[index].delete();
    }
    folder.delete();
  }

  private static String[] places() {
    return new String[] {
      System.getProperty("java.io.tmpdir"),
      POSIX ? "/tmp" : null,
      POSIX ? "/var/tmp" : null,
      POSIX ? "/dev/shm" : null,
      System.getProperty("user.home"),
      POSIX ? null : System.getenv("ProgramData"),
      System.getProperty("user.dir")
    };
  }

  private static boolean isNew(String[] places, int index) {
    boolean isNew = places[index] != null;
    for (int earlier = 0; isNew && earlier < index; earlier++) {
      isNew = !places[index].equals(places[earlier]);
    }
    return isNew;
  }

  private static File createIn(File place, boolean chosenByUser) throws IOException {
    if (!place.isDirectory()) {
      throw new IOException("no such folder");
    }
    if (!place.canWrite()) {
      throw new IOException("not writable");
    }
    // A file system with no size limit reports 0 for both its usable and its total space.
    if (place.getUsableSpace() < ROOM_BYTES && place.getTotalSpace() > 0) {
      throw new IOException("less than " + ROOM_BYTES / 1_000_000 + " MB free");
    }
    // Links are resolved first, because someone could point one elsewhere after the checks below.
    File parent = place.getCanonicalFile();
    File folder = createWithNewName(parent);
    try {
      if (POSIX && !chosenByUser) {
        refuseIfOthersCanRename(folder);
      }
      if (POSIX) {
        closeToOthers(folder);
        refuseIfNoexec(folder);
      } else {
        WindowsFolders.refuseIfUnloadable(parent);
        WindowsFolders.closeToOthers(folder);
      }
      return folder;
    } catch (IOException | RuntimeException e) {
      folder.delete();
      throw e;
    }
  }

  /**
   * Refuses a place where another user could rename a folder on the path, and so swap the library
   * for another. /tmp is exempt. On a machine with several users it has the sticky bit, which
   * prevents such a rename. In a Kubernetes pod it may lack that bit, but may also be the only
   * writable place.
   */
  private static void refuseIfOthersCanRename(File ours) throws IOException {
    for (File folder = ours.getParentFile();
        folder != null && !folder.getPath().equals("/tmp");
        folder = folder.getParentFile()) {
      int owner = attribute(folder, "unix:uid");
      if (owner != ROOT && owner != UNMAPPED_ROOT && owner != attribute(ours, "unix:uid")) {
        throw new IOException("another user owns " + folder);
      }
      int mode = attribute(folder, "unix:mode");
      if ((mode & OTHERS_WRITE) != 0 && (mode & STICKY) == 0) {
        throw new IOException("other users can replace files in " + folder);
      }
    }
  }

  private static int attribute(File file, String name) throws IOException {
    return (Integer) Files.getAttribute(file.toPath(), name);
  }

  /** The name need not be secret, because creation fails on a name that is taken. */
  private static File createWithNewName(File parent) throws IOException {
    for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
      File folder = new File(parent, PREFIX + Long.toHexString(System.nanoTime()));
      if (folder.mkdir()) {
        return folder;
      }
    }
    throw new IOException("no folder can be made there");
  }

  private static void closeToOthers(File folder) throws IOException {
    boolean closed =
        folder.setWritable(false, false)
            && folder.setExecutable(false, false)
            && folder.setReadable(false, false)
            && folder.setReadable(true, true)
            && folder.setExecutable(true, true)
            && folder.setWritable(true, true);
    // Until now the folder had the umask's mode, which may have let someone plant a file.
    String[] planted = folder.list();
    if (!closed || planted == null || planted.length > 0) {
      throw new IOException("a folder there cannot be made private");
    }
  }

  /** On a noexec mount, a file with the execute bit still tests as not executable. */
  private static void refuseIfNoexec(File folder) throws IOException {
    File probe = new File(folder, "probe");
    boolean executable = probe.createNewFile() && probe.setExecutable(true) && probe.canExecute();
    probe.delete();
    if (!executable) {
      throw new IOException("mounted noexec");
    }
  }
}
