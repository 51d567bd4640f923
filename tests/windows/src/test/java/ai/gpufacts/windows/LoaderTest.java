package ai.gpufacts.windows;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.Cuda;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.Race;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.Scenario;
import ai.gpufacts.support.Shading;
import ai.gpufacts.support.Wine;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Windows cannot delete a loaded DLL, so the loader keeps its copies and shares them. */
@ReleaseCheck
class LoaderTest {
  private static final Scenario ASKS =
      () -> assertThat(Cuda.getComputeCapabilityMajor()).isEqualTo(6);

  private static List<Path> filesIn(Path folder) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.skip(1).sorted().collect(Collectors.toList());
    }
  }

  @Test
  void eightJvmsAtOnceShareOneCopyAndEightMoreAddNothing() throws Exception {
    Wine windows = new Wine().withDriver("gpu 6.1");
    Race.run(8, () -> windows.run(ASKS));
    List<Path> kept = filesIn(windows.temp);
    assertThat(kept).as("a folder and its DLL").hasSize(2);
    Race.run(8, () -> windows.run(ASKS));
    assertThat(filesIn(windows.temp)).isEqualTo(kept);
  }

  @Test
  void changedCopyIsPassedOverAndAbandonedOnesAreSwept() throws Exception {
    Wine windows = new Wine().withDriver("gpu 6.1");
    windows.run(ASKS);
    Path changed = filesIn(windows.temp).get(1);
    // Windows ignores this byte of the DOS program, so only the comparison can refuse the file.
    byte[] bytes = Files.readAllBytes(changed);
    bytes[0x50] ^= 1;
    Files.write(changed, bytes);
    windows.run(ASKS);
    List<Path> both = filesIn(windows.temp);
    assertThat(both).hasSize(4);

    for (Path file : both) {
      Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofHours(1))));
    }
    String abandoned = Wine.path(changed.getParent());
    windows.run(
        () -> {
          ASKS.run();
          while (new File(abandoned).exists()) {
            Thread.sleep(20);
          }
        });
    assertThat(filesIn(windows.temp)).isEqualTo(both.subList(2, 4));
  }

  @Test
  void classLoadersAndAShadedCopyEachGetALibrary() throws Exception {
    String shaded = Wine.path(Shading.relocate(Places.jar()));
    new Wine()
        .withDriver("gpu 6.1")
        .run(
            () -> {
              URL[] jars = {Places.jar().toUri().toURL(), Paths.get(shaded).toUri().toURL()};
              Race.run(
                  4,
                  () -> {
                    ClassLoader loader = new URLClassLoader(jars, null);
                    for (String name :
                        Arrays.asList("ai.gpufacts.Cuda", Shading.PACKAGE + ".Cuda")) {
                      assertThat(
                              loader
                                  .loadClass(name)
                                  .getMethod("getComputeCapabilityMajor")
                                  .invoke(null))
                          .isEqualTo(6);
                    }
                    return loader;
                  });
            });
  }

  @Test
  void placeThatTheJvmCannotSpellIsPassedOver() throws Exception {
    Wine windows = new Wine().withDriver("gpu 6.1");
    Path foreign = Files.createDirectory(windows.temp.resolve("\u0416\u0435\u043d\u044f"));
    String[] places = {Wine.path(foreign), Wine.path(windows.folder)};
    windows.run(
        () -> {
          System.setProperty("java.io.tmpdir", places[0]);
          System.setProperty("user.home", places[1]);
          ASKS.run();
        });
    assertThat(foreign).isEmptyDirectory();
    assertThat(filesIn(windows.folder)).hasSize(2);
  }
}
