package ai.gpufacts.release;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.Cuda;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.Published;
import ai.gpufacts.support.ReleaseCheck;
import java.nio.file.Files;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ReleaseCheck
class ReleaseJarTest {
  private static final String NATIVE = "META-INF/native/gpufacts-" + Published.VERSION;

  @Test
  void isAtMostTwelveMegabytes() throws Exception {
    assertThat(Files.size(Places.jar())).isLessThanOrEqualTo(12_000_000);
  }

  /** The limit is {@code PrivateFolder.ROOM_BYTES}. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "linux-x86_64/libgpufacts_jni.so",
        "linux-aarch64/libgpufacts_jni.so",
        "windows-x86_64/gpufacts_jni.dll"
      })
  void libraryFitsTheRoomThatTheLoaderAsksOfAFolder(String library) throws Exception {
    try (JarFile jar = new JarFile(Places.jar().toFile())) {
      assertThat(jar.getEntry(NATIVE + "/" + library).getSize()).isLessThan(7_000_000);
    }
  }

  @Test
  void holdsALibraryForEachPlatformAndNoForeignClass() throws Exception {
    try (JarFile jar = new JarFile(Places.jar().toFile())) {
      assertThat(jar.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName))
          .filteredOn(name -> !name.matches("ai/gpufacts/.*\\.class"))
          .containsExactlyInAnyOrder(
              JarFile.MANIFEST_NAME,
              "META-INF/LICENSE",
              "META-INF/versions/9/module-info.class",
              NATIVE + "/linux-x86_64/libgpufacts_jni.so",
              NATIVE + "/linux-aarch64/libgpufacts_jni.so",
              NATIVE + "/windows-x86_64/gpufacts_jni.dll");
      assertThat(jar.getEntry(NATIVE + "/linux-x86_64/libgpufacts_jni.so").getMethod())
          .isEqualTo(ZipEntry.STORED);
    }
  }

  /** The simulated driver is asked last, and only that route logs. */
  @Test
  void theClassesOfTheFirstAnswerNeedNoInflating() throws Exception {
    String loaded =
        Machine.simulated("gpu 9.0")
            .jvmOption("-verbose:class")
            .run(() -> Cuda.getComputeCapabilityMajor())
            .out;
    String beforeTheDriver = loaded.split("ai.gpufacts.internal.Log ")[0];
    try (JarFile jar = new JarFile(Places.jar().toFile())) {
      assertThat(jar.stream())
          .filteredOn(entry -> beforeTheDriver.contains(" " + classOf(entry) + " "))
          .isNotEmpty()
          .allMatch(entry -> entry.getMethod() == ZipEntry.STORED);
    }
  }

  private static String classOf(ZipEntry entry) {
    return entry.getName().replace(".class", "").replace('/', '.');
  }

  @Test
  void manifestEnablesNativeAccess() throws Exception {
    try (JarFile jar = new JarFile(Places.jar().toFile())) {
      Attributes manifest = jar.getManifest().getMainAttributes();
      assertThat(manifest.getValue("Enable-Native-Access")).isEqualTo("ALL-UNNAMED");
    }
  }
}
