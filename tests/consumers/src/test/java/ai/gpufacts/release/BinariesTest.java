package ai.gpufacts.release;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Command;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.Texts;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads the built files, since the linker ignores a glibc version that it does not understand. */
@ReleaseCheck
class BinariesTest {
  private static final String UP_TO_2_17 = "GLIBC_2\\.([0-9]|1[0-7])(\\.\\d+)?";

  /** The magic number, word size, byte order and format version. */
  private static final int ELF_IDENTITY_BYTES = 7;

  static Path built(String cpu, String name) {
    return Places.checkout("native/build/release/linux-" + cpu).resolve(name);
  }

  /** The library that the binary carries for {@code streams}: its second ELF header onwards. */
  private static Path injected(String cpu) throws Exception {
    String binary = new String(Files.readAllBytes(built(cpu, "gpufacts")), ISO_8859_1);
    int start = binary.indexOf(binary.substring(0, ELF_IDENTITY_BYTES), 1);
    assertThat(start).as("the place of the library in the binary").isPositive();
    Path library = Places.newFolder().resolve("libgpufacts_watch.so");
    return Files.write(library, binary.substring(start).getBytes(ISO_8859_1));
  }

  private static List<Path> libraries(String cpu) throws Exception {
    return Arrays.asList(built(cpu, "libgpufacts_jni.so"), injected(cpu));
  }

  private static List<String> exports(Path library) throws Exception {
    return read(library, "--dyn-syms", "(?:GLOBAL|WEAK) +\\w+ +\\d+ (\\S+)");
  }

  /** The first group of each match in what readelf prints. */
  private static List<String> read(Path file, String flag, String pattern) throws Exception {
    String text = new Command(Needs.program("readelf"), "--wide", flag, file).run().succeeded().out;
    return Texts.firstGroups(text, "(?m)" + pattern);
  }

  @ParameterizedTest
  @ValueSource(strings = {"x86_64", "aarch64"})
  void needNothingButGlibc217(String cpu) throws Exception {
    List<Path> files = new ArrayList<>(libraries(cpu));
    files.addAll(Arrays.asList(built(cpu, "libgpufacts_standin.so"), built(cpu, "gpufacts")));
    for (Path file : files) {
      assertThat(read(file, "--dynamic", "NEEDED.*\\[(.*)]"))
          .contains("libc.so.6")
          .allMatch(library -> library.matches("(lib(c|m|dl|pthread|rt|util)|ld-linux-.*)\\.so.*"));
      assertThat(read(file, "--version-info", "Name: (\\S+)"))
          .isNotEmpty()
          .allMatch(version -> version.matches(UP_TO_2_17));
      // A function that 2.17 lacks still links into a library, with no version.
      assertThat(read(file, "--dyn-syms", " GLOBAL .* UND (\\S+)"))
          .isNotEmpty()
          .allMatch(symbol -> symbol.matches("\\w+@" + UP_TO_2_17));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"x86_64", "aarch64"})
  void librariesExportOnlyWhatTheyMust(String cpu) throws Exception {
    assertThat(exports(built(cpu, "libgpufacts_jni.so")))
        .containsExactlyInAnyOrder(
            "JNI_OnLoad", "JNI_OnUnload", "gpufacts_child", "InitializeInjection");
    assertThat(exports(injected(cpu))).containsExactly("InitializeInjection");
  }

  @ParameterizedTest
  @ValueSource(strings = {"x86_64", "aarch64"})
  void librariesStayLoadedAndLeaveTheStackGuarded(String cpu) throws Exception {
    for (Path library : libraries(cpu)) {
      assertThat(read(library, "--dynamic", "FLAGS_1.*(NODELETE)")).hasSize(1);
      assertThat(read(library, "--segments", "GNU_STACK.* (RWE?) ")).containsExactly("RW");
    }
  }

  /** A second build on this machine would share these folders, and so not show the difference. */
  @ParameterizedTest
  @ValueSource(strings = {"x86_64", "aarch64"})
  void nameNoFolderOfTheBuilder(String cpu) throws Exception {
    for (String name : Arrays.asList("libgpufacts_jni.so", "gpufacts")) {
      String bytes = new String(Files.readAllBytes(built(cpu, name)), ISO_8859_1);
      assertThat(Places.buildersFolders()).as(name).noneMatch(bytes::contains);
    }
  }

  /** NVIDIA recommends a kernel with 64 KB pages for Grace. */
  @Test
  void armLibrariesSuitLargePages() throws Exception {
    for (Path library : libraries("aarch64")) {
      assertThat(read(library, "--segments", "LOAD .* (0x\\w+)$")).containsOnly("0x10000");
    }
  }
}
