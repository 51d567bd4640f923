package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.Verdict.Kind;
import ai.gpufacts.support.GpuFiles;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.StandIn;
import ai.gpufacts.support.Values;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GpuCodeTest {
  private static final ComputeCapability HOPPER = ComputeCapability.of(9, 0);

  private static Path write(String name, byte[] content) throws IOException {
    return Files.write(Places.newFolder().resolve(name), content);
  }

  private static Path jarOfTwo() throws IOException {
    Map<String, byte[]> entries = new LinkedHashMap<>();
    entries.put("native.fatbin", GpuFiles.cubin(90));
    entries.put("caf\u00e9 \ud83d\ude80.fatbin", GpuFiles.ptx(80, 8, 7));
    return write("my app.jar", GpuFiles.jar(entries));
  }

  @Test
  void listsEachLibrarysTargets() throws Exception {
    Path jar = jarOfTwo();
    GpuCode code = GpuCode.scan(jar);
    assertThat(code.libraries())
        .extracting(Object::toString)
        .containsExactly(
            jar + "!/native.fatbin [sm_90]",
            jar + "!/caf\u00e9 \ud83d\ude80.fatbin [compute_80 (ISA 8.7)]");
    CompileTarget ptx = code.libraries().get(1).targets().get(0);
    assertThat(ptx.name()).isEqualTo("compute_80");
    assertThat(ptx.kind()).isEqualTo(CompileTarget.Kind.PTX);
    assertThat(ptx.computeCapability()).isEqualTo(ComputeCapability.of(8, 0));
    assertThat(ptx.suffix()).isEmpty();
    assertThat(ptx.ptxVersion()).contains("8.7");
    assertThat(GpuCode.scan(jar.getParent())).isEqualTo(code).hasSameHashCodeAs(code);
  }

  @Test
  void theWorstLibraryGivesTheVerdict() throws Exception {
    GpuCode code = GpuCode.scan(jarOfTwo());
    assertThat(code.verdictFor(HOPPER).kind()).isEqualTo(Kind.JIT);
    Verdict old = code.verdictFor(HOPPER, CudaVersion.parse("12.4"));
    assertThat(old.kind()).isEqualTo(Kind.FAILS);
    assertThat(old.reason()).startsWith(code.libraries().get(1).path()).contains("PTX 8.7");
    assertThat(old.remedy().get()).contains("driver 570", "-gencode arch=compute_90,code=sm_90");
    assertThat(code.libraries().get(0).verdictFor(HOPPER, CudaVersion.parse("12.4")))
        .hasToString("runs: It has a cubin for 9.0.");
  }

  @Test
  void aNamedCudaVersionThatHasDroppedTheGpuFails() throws Exception {
    GpuCode code = GpuCode.scan(write("k.fatbin", GpuFiles.cubin(61)));
    ComputeCapability pascal = ComputeCapability.of(6, 1);
    assertThat(code.verdictFor(pascal, CudaVersion.parse("12.7")).kind()).isEqualTo(Kind.RUNS);
    assertThat(code.verdictFor(pascal, CudaVersion.parse("13.2")).kind()).isEqualTo(Kind.FAILS);
  }

  @Test
  void noCodeIsUnknown() throws Exception {
    GpuCode code = GpuCode.scan(Places.jar());
    assertThat(code.libraries()).isEmpty();
    assertThat(code.verdictFor(HOPPER).kind()).isEqualTo(Kind.UNKNOWN);
  }

  @Test
  void aScanIsJudgedInAnotherJvmWithoutItsFileOrCuInit() throws Exception {
    Path jar = jarOfTwo();
    GpuCode code = GpuCode.scan(jar);
    Verdict expected = code.verdictFor(HOPPER, CudaVersion.parse("13.0"));
    assertThat(Values.afterTravel(code)).isEqualTo(code);
    Files.delete(jar);
    StandIn driver = new StandIn("gpu 9.0");
    driver.machine().run(() -> assertThat(code.verdict()).isEqualTo(expected));
    assertThat(driver.calls()).noneMatch(call -> call.startsWith("cuInit"));
  }

  @Test
  void thisMachinesVerdictNeedsAGpu() throws Exception {
    GpuCode code = GpuCode.scan(jarOfTwo());
    Machine.withoutDriver()
        .run(() -> assertThatThrownBy(code::verdict).isInstanceOf(CudaException.class));
  }

  @Test
  void readsAZip64JarInsideAJar() throws Exception {
    Map<String, byte[]> entries = new LinkedHashMap<>();
    for (int index = 0; index < 70_000; index++) {
      entries.put("C" + index + ".class", new byte[] {1});
    }
    entries.put("last.fatbin", GpuFiles.cubin(90));
    Path outer =
        write("outer.jar", GpuFiles.jar(Collections.singletonMap("in.jar", GpuFiles.jar(entries))));
    assertThat(GpuCode.scan(outer)).hasToString("[" + outer + "!/in.jar!/last.fatbin [sm_90]]");
  }

  @Test
  void foldersAreFollowed100DeepOnASmallStack() throws Exception {
    String top = Places.newFolder().toString();
    String deepest = top + String.join("", Collections.nCopies(100, "/d"));
    Files.write(
        Files.createDirectories(Paths.get(deepest)).resolve("k.fatbin"), GpuFiles.cubin(90));
    Machine.host()
        .jvmOption("-Xss256k")
        .run(
            () -> {
              assertThat(GpuCode.scan(Paths.get(top)).libraries()).hasSize(1);
              Files.createDirectories(
                  Paths.get(deepest, String.join("/", Collections.nCopies(400, "d"))));
              assertThatThrownBy(() -> GpuCode.scan(Paths.get(top)))
                  .isInstanceOf(IOException.class)
                  .hasMessageEndingWith("past the limit of 100 folders inside each other");
            });
  }

  @Test
  void aScanThatOutgrowsTheHeapThrowsOutOfMemoryError() throws Exception {
    Map<String, byte[]> entries = new LinkedHashMap<>();
    for (int index = 0; index < 300; index++) {
      entries.put(index + ".fatbin", GpuFiles.cubin(90));
    }
    // Each library's path repeats this name, so a small file gives 18 MB of strings.
    String name = String.join("", Collections.nCopies(60_000, "n")) + ".jar";
    byte[] outer = GpuFiles.jar(Collections.singletonMap(name, GpuFiles.jar(entries)));
    String large = write("large.jar", outer).toString();
    String small = jarOfTwo().toString();
    Machine.host()
        .jvmOption("-Xmx12m")
        .run(
            () -> {
              assertThatThrownBy(() -> GpuCode.scan(Paths.get(large)))
                  .isInstanceOf(OutOfMemoryError.class);
              assertThat(GpuCode.scan(Paths.get(small)).libraries()).hasSize(2);
            });
  }

  @Test
  void badInputNamesTheFileAndTheFault() throws Exception {
    byte[] cut = Arrays.copyOf(GpuFiles.cubin(90), 50);
    Path jar = write("bad.jar", GpuFiles.jar(Collections.singletonMap("k.fatbin", cut)));
    assertThatThrownBy(() -> GpuCode.scan(jar))
        .isInstanceOf(IOException.class)
        .hasMessageStartingWith(jar + "!/k.fatbin: cut off");
    Path text = write("notes.txt", new byte[] {'h', 'i'});
    assertThatThrownBy(() -> GpuCode.scan(text)).hasMessageStartingWith(text + ": not a library");
    assertThatThrownBy(() -> GpuCode.scan(jar.resolveSibling("absent")))
        .isInstanceOf(NoSuchFileException.class)
        .hasMessageContaining("absent");
    try (FileSystem zip = FileSystems.newFileSystem(jar, (ClassLoader) null)) {
      assertThatThrownBy(() -> GpuCode.scan(zip.getPath("/"))).hasMessageContaining("not a local");
    }
  }
}
