package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.support.GpuFiles;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.SharedLibraries;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.junit.jupiter.api.Test;

/** The whole gate, from Java and from the command line. The judge's rules have Rust tests. */
class GateTest {
  private static final Path H100 = Places.checkout("tests/reports/v1-h100.json");

  private static Path application(String... needs) throws Exception {
    Path folder = Places.newFolder();
    SharedLibraries.build(folder.resolve("libapp.so"), needs);
    return Files.write(folder.resolve("kernels"), GpuFiles.cubin(90)).getParent();
  }

  @Test
  void loadingIsJudgedOnlyWhereTheSystemsFilesAreKnown() throws Exception {
    String app = application("libabsent.so").toString();
    String first = SharedLibraries.build(Places.newFolder().resolve("libabsent.so")).toString();
    Machine.simulated("gpu 9.0")
        .run(
            () -> {
              Gate gate = Gate.of(Paths.get(app));
              assertThat(gate.check().passes()).isFalse();
              assertThat(gate.check().verdict().passes()).isTrue();
              assertThat(gate.check().toString()).contains("libabsent.so");
              assertThat(gate.with(Paths.get(first)).check().passes()).isTrue();
              assertThat(gate.forGpu("H100").check().passes()).isTrue();
              assertThat(gate.forGpu("H100").root(Paths.get("/")).check().passes()).isFalse();
              assertThat(gate.forGpu("T4").check().passes()).isFalse();
            });
  }

  @Test
  void aLibraryThatMayLoadOnMuslIsNotSaidToFail() throws Exception {
    Path alpine = Places.newFolder();
    String cpu = System.getProperty("os.arch").replace("amd64", "x86_64");
    SharedLibraries.build(alpine.resolve("lib/ld-musl-" + cpu + ".so.1"));
    Path app = SharedLibraries.build(Places.newFolder().resolve("libapp.so"));
    LibraryNeeds.Library library = Gate.of(app).root(alpine).needs().libraries().get(0);
    assertThat(library.loads()).isFalse();
    assertThat(library.toString()).endsWith("libapp.so: cannot tell");
  }

  @Test
  void aRuntimeTooNewForTheDriverFails() throws Exception {
    Gate gate = Gate.of(application("libcudart.so.13")).forGpu("H100");
    assertThat(gate.driver(DriverRelease.parse("580.65.06")).check().passes()).isTrue();
    GateResult old = gate.driver(DriverRelease.parse("535.104.05")).check();
    assertThat(old.passes()).isFalse();
    assertThat(old.toString()).contains("build for CUDA 13");
  }

  @Test
  void oneBadReportHidesNoOther() throws Exception {
    Path app = application();
    Path cut = Files.write(Places.newFolder().resolve("cut.json"), new byte[] {'{'});
    Path broken = Places.checkout("tests/reports/v1-modelled-broken.json");
    assertThat(
            Machine.host()
                .binary("check", app, "--from", cut, "--from", broken, "--from", H100)
                .exited(2)
                .out)
        .contains("cut.json", "v1-modelled-broken.json", "on 9.0  runs");
    assertThat(Gate.of(app).from(H100).check().passes()).isTrue();
    assertThat(Gate.of(app).from(H100).from(broken).check().passes()).isFalse();
    assertThatThrownBy(Gate.of(app).from(cut)::check).isInstanceOf(IOException.class);
    assertThatThrownBy(Gate.of(app).from(cut.resolveSibling("gone.json"))::check)
        .isInstanceOf(NoSuchFileException.class);
  }

  @Test
  void anUnknownCardOrPlatformIsRefusedByName() throws Exception {
    Gate gate = Gate.of(application());
    assertThatThrownBy(gate.forGpu("ampere")::check)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("ampere");
    assertThatThrownBy(gate.platform("beos")::check).hasMessageContaining("beos");
  }
}
