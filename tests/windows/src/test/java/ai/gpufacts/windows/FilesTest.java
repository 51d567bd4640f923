package ai.gpufacts.windows;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Command;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.Texts;
import ai.gpufacts.support.Wine;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads the release's Windows files, for what running them under Wine cannot show. */
@ReleaseCheck
class FilesTest {
  private static final String SHIPPED_WITH_WINDOWS_10 =
      "(?i)(kernel32|ntdll|advapi32|bcryptprimitives|dbghelp|userenv|ws2_32|api-ms-win-(core|crt)-.*)\\.dll";

  /** The first group of each match in what objdump prints. */
  private static List<String> read(String name, String pattern) throws Exception {
    String text =
        new Command(Needs.program("objdump"), "-p", Wine.built(name)).run().succeeded().out;
    return Texts.firstGroups(text, pattern);
  }

  @ParameterizedTest
  @ValueSource(strings = {"gpufacts_jni.dll", "gpufacts_standin.dll", "gpufacts.exe"})
  void needOnlyWindowsAndNameNoFolderOfTheBuilder(String name) throws Exception {
    assertThat(read(name, "DLL Name: (\\S+)"))
        .isNotEmpty()
        .allMatch(it -> it.matches(SHIPPED_WITH_WINDOWS_10));
    String bytes = new String(Files.readAllBytes(Wine.built(name)), ISO_8859_1);
    assertThat(Places.buildersFolders()).noneMatch(bytes::contains);
  }

  @Test
  void libraryExportsOnlyWhatItMust() throws Exception {
    assertThat(read("gpufacts_jni.dll", "(?m)^\\t\\[ *\\d+\\] (\\w+)$"))
        .containsExactlyInAnyOrder("JNI_OnLoad", "InitializeInjection", "gpufacts_child");
  }
}
