package ai.gpufacts.spark;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Places;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class SentFilesTest {
  @Test
  void yarnsApplicationJarIsFoundOnlyByTheNameThatWasSubmitted() throws Exception {
    Path spark = Places.newFolder();
    Path container = Places.newFolder();
    Path cached = Files.createFile(Places.newFolder().resolve("application.jar"));
    assertThat(SentFiles.locate("application.jar", spark, container)).doesNotExist();

    Path link = Files.createSymbolicLink(container.resolve("__app__.jar"), cached);
    assertThat(SentFiles.locate("application.jar", spark, container)).isEqualTo(link);
    assertThat(SentFiles.locate("misspelt.jar", spark, container)).doesNotExist();

    Path sent = Files.createFile(spark.resolve("application.jar"));
    assertThat(SentFiles.locate("application.jar", spark, container)).isEqualTo(sent);
  }
}
