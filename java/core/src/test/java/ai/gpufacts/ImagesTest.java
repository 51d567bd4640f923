package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Command;
import ai.gpufacts.support.GpuFiles;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.OciLayout;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.SharedLibraries;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import org.junit.jupiter.api.Test;

/** Images and tar files as users meet them. The rules of layers and links have Rust tests. */
class ImagesTest {
  private static final String ENV = "LD_LIBRARY_PATH=/opt/cuda/lib";

  /** A system with a library in /opt/cuda/lib, and with a jar in /app/lib that needs it. */
  private static Path system() throws Exception {
    Path tree = Places.newFolder();
    Files.createDirectories(tree.resolve("etc"));
    SharedLibraries.build(tree.resolve("opt/cuda-12/lib/libdep.so.1"));
    Files.createSymbolicLink(tree.resolve("opt/cuda"), tree.getRoot().resolve("opt/cuda-12"));
    Path app = SharedLibraries.build(Places.newFolder().resolve("libapp.so"), "libdep.so.1");
    byte[] jar = GpuFiles.jar(Collections.singletonMap("libapp.so", Files.readAllBytes(app)));
    Files.write(Files.createDirectories(tree.resolve("app/lib")).resolve("a.jar"), jar);
    return tree;
  }

  @Test
  void pathsAndVariablesAreThoseOfTheImage() throws Exception {
    Path tree = system();
    Path image = new OciLayout(Arrays.asList(tree), "gzip", ENV).saved();
    for (String path : Arrays.asList("/app/lib", "/app/lib/a.jar", "/app/lib/a.jar!/libapp.so")) {
      assertThat(Machine.host().binary("needs", path, "--root", image, "--json").succeeded().out)
          .contains("image.tar/app/lib/a.jar!/libapp.so", "image.tar/opt/cuda/lib/libdep.so.1");
    }
    Machine withOwnPath = Machine.host().env("LD_LIBRARY_PATH", "/opt/cuda/lib");
    Path withoutEnv = new OciLayout(Arrays.asList(tree), "cat").folder;
    assertThat(withOwnPath.binary("needs", "/app", "--root", withoutEnv).exited(1).out)
        .contains("missing  libdep.so.1", "/opt/cuda-12/lib")
        .doesNotContain(withoutEnv + "/opt");
    withOwnPath.binary("needs", "/app", "--root", tree).succeeded();
  }

  @Test
  void laterLayerDeletesALibraryAndADamagedOneIsAnError() throws Exception {
    Path upper = Places.newFolder();
    Files.createFile(Files.createDirectories(upper.resolve("opt")).resolve(".wh.cuda-12"));
    OciLayout image = new OciLayout(Arrays.asList(system(), upper), "gzip", ENV);
    assertThat(Machine.host().binary("needs", "/app", "--root", image.folder).exited(1).out)
        .contains("missing  libdep.so.1");

    Path layer = Files.write(image.layers.get(1), new byte[0]);
    assertThat(Machine.host().binary("needs", "/app", "--root", image.folder).exited(2).err)
        .contains(layer.getFileName() + ": cut off");
  }

  @Test
  void jarInATarFileIsJudged() throws Exception {
    Path file = Places.newFolder().resolve("app.tar.gz");
    new Command("tar", "-czf", file, "-C", system().resolve("app"), "lib").run().succeeded();
    assertThat(Machine.host().binary("needs", file).exited(1).out)
        .contains("app.tar.gz!/lib/a.jar!/libapp.so", "missing  libdep.so.1");
  }
}
