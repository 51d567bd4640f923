package ai.gpufacts.internal;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Command;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.NeedsExtra;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The mounts here are real. Each is made in a namespace that only one JVM sees. */
class PrivateFolderTest {
  private static final String LOCK_SYSTEM_FOLDERS =
      "mount --rbind /tmp /tmp; mount -o remount,bind,noexec /tmp;"
          + " mount -t tmpfs -o ro none /var/tmp; mount -t tmpfs -o noexec none /dev/shm";

  private Path temp;

  @BeforeEach
  void makeFolder() throws Exception {
    Needs.linux();
    temp = Files.createDirectory(Places.newFolder().resolve("temp files"));
  }

  private static String load(Command launcher, String... options) throws Exception {
    return launcher
        .add(Arrays.asList(options))
        .add("-cp", Places.classPath(), LoadProbe.class.getName())
        .run()
        .succeeded()
        .out;
  }

  private static Command java() {
    return new Command(Places.java());
  }

  /** The script finds this test's folder in $0. */
  private Command javaAfter(String script) throws Exception {
    Path unshare = Needs.program("unshare");
    Outcome trial = new Command(unshare, "-Urm", "mount", "-t", "tmpfs", "none", temp).run();
    Needs.extra(trial.status == 0, "mounts in a user namespace: " + trial.err);
    return new Command(unshare, "-Urm", "sh", "-ec", script + "; exec \"$@\"", temp, Places.java());
  }

  @ParameterizedTest
  @CsvSource({"noexec, mounted noexec", "ro, not writable", "size=64k, less than 7 MB free"})
  @NeedsExtra
  void unfitMountIsPassedOverUnlessItWasChosen(String option, String reason) throws Exception {
    String mount = "mount -t tmpfs -o " + option + " none \"$0\"";
    assertThat(load(javaAfter(mount), "-Djava.io.tmpdir=" + temp))
        .endsWith("(deleted)\n")
        .doesNotContain(temp.toString());
    assertThat(load(javaAfter(mount), "-Dgpufacts.tmpdir=" + temp))
        .contains("(" + temp + ": " + reason + ")", "Set -Dgpufacts.tmpdir");
  }

  @Test
  @NeedsExtra
  void homeServesWhenTheSystemsFoldersDoNot() throws Exception {
    Command java = javaAfter(LOCK_SYSTEM_FOLDERS + "; mount -t tmpfs -o mode=700 none \"$0\"");
    assertThat(load(java, "-Djava.io.tmpdir=/tmp", "-Duser.home=" + temp))
        .startsWith(temp + "/gpufacts-");
  }

  @Test
  @NeedsExtra
  void withNoPlaceEachIsNamedOnceWithItsReason() throws Exception {
    Command java = javaAfter(LOCK_SYSTEM_FOLDERS + "; cd /var/tmp");
    assertThat(load(java, "-Djava.io.tmpdir=/tmp", "-Duser.home=/no/home"))
        .contains(
            "(/tmp: mounted noexec; /var/tmp: not writable; /dev/shm: mounted noexec;"
                + " /no/home: no such folder)",
            "-Dgpufacts.tmpdir",
            "-Dgpufacts.library");
  }

  @Test
  @NeedsExtra
  void installedLibraryOnANoexecMountIsCopied() throws Exception {
    Path library = Files.copy(Places.built("libgpufacts_jni.so"), temp.resolve("installed.so"));
    Command java = javaAfter("mount --bind \"$0\" \"$0\"; mount -o remount,bind,noexec \"$0\"");
    assertThat(load(java, "-Dgpufacts.library=" + library)).endsWith("(deleted)\n");
  }

  @Test
  void missingTempFolderIsPassedOverAndNotMade() throws Exception {
    assertThat(load(java(), "-Djava.io.tmpdir=" + temp.resolve("gone"))).endsWith("(deleted)\n");
    assertThat(temp).isEmptyDirectory();
  }

  @Test
  void chosenFolderMayBeRelative() throws Exception {
    assertThat(load(java().in(temp.getParent()), "-Dgpufacts.tmpdir=temp files"))
        .startsWith(temp + "/gpufacts-");
    assertThat(temp).isEmptyDirectory();
  }

  @ParameterizedTest
  @CsvSource({"777, false", "775, false", "1777, true", "755, true"})
  void placeWhereOthersCanRenameIsPassedOver(String mode, boolean used) throws Exception {
    Path inner = Files.createDirectory(temp.resolve("inner"));
    new Command("chmod", "700", inner).run().succeeded();
    new Command("chmod", mode, temp).run().succeeded();
    for (Path place : Arrays.asList(temp, inner)) {
      String mapped = load(java(), "-Djava.io.tmpdir=" + place);
      assertThat(mapped).endsWith("(deleted)\n");
      assertThat(mapped.startsWith(place.toString())).as(mapped).isEqualTo(used);
    }
    assertThat(load(java(), "-Dgpufacts.tmpdir=" + temp)).startsWith(temp.toString());
  }

  @Test
  @NeedsExtra
  void placeThatAnotherUserOwnsIsPassedOver() throws Exception {
    new Command("chmod", "1777", temp).run().succeeded();
    Needs.extra(new Command("chown", "4321", temp).run().status == 0, "the right to chown");
    assertThat(load(java(), "-Djava.io.tmpdir=" + temp))
        .endsWith("(deleted)\n")
        .doesNotContain(temp.toString());
    assertThat(temp).isEmptyDirectory();
  }

  @Test
  void folderIsPrivateWhateverTheUmask() throws Exception {
    Command java = new Command("sh", "-c", "umask 0; exec \"$@\"", "sh", Places.java());
    java.add("-cp", Places.classPath(), Mode.class.getName());
    assertThat(java.run().succeeded().out).isEqualTo("rwx------");
  }

  /** Prints the mode of a new private folder. */
  static final class Mode {
    private Mode() {}

    public static void main(String[] arguments) throws Exception {
      File folder = PrivateFolder.create();
      System.out.print(
          PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.toPath())));
      PrivateFolder.remove(folder);
    }
  }
}
