package ai.gpufacts;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.internal.Fields;
import ai.gpufacts.support.GpuFiles;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Places;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a driver or a file says reaches {@code toString()} with its control characters escaped. */
class ControlCharactersTest {
  private static final String RAW = "a\033[2J\r\nb";
  private static final String SHOWN = "a\\u{1b}[2J\\r\\nb";

  private static Path jarWith(byte[] library) throws IOException {
    byte[] jar = GpuFiles.jar(Collections.singletonMap(RAW + ".fatbin", library));
    return Files.write(Places.newFolder().resolve("app.jar"), jar);
  }

  @Test
  void onlyControlCharactersAreEscaped() {
    assertThat(Text.printable("\t\0\177\233 caf\u00e9 \\ \""))
        .isEqualTo("\\t\\u{0}\\u{7f}\\u{9b} caf\u00e9 \\ \"");
  }

  @Test
  void aDevicesNameIsEscapedButItsGetterIsExact() throws Exception {
    Machine.simulated("gpu 9.0", "name a\033[2J\rb")
        .run(
            () -> {
              Devices devices = Devices.list(ComputeApi.CUDA);
              assertThat(CudaDevice.of(0).name()).isEqualTo("a\033[2J\rb");
              for (Object value : Arrays.asList(CudaDevice.of(0), devices, devices.all().get(0))) {
                assertThat(value.toString()).contains("a\\u{1b}[2J\\rb");
              }
            });
  }

  @Test
  void anEntrysNameIsEscapedInScansVerdictsAndFailures() throws Exception {
    Map<String, byte[]> entries = new HashMap<>();
    entries.put(RAW + ".fatbin", GpuFiles.cubin(80));
    entries.put("fit.fatbin", GpuFiles.cubin(90));
    GpuCode code =
        GpuCode.scan(Files.write(Places.newFolder().resolve("app.jar"), GpuFiles.jar(entries)));
    assertThat(code.toString()).contains(SHOWN);
    assertThat(code.verdictFor(ComputeCapability.of(9, 0)).toString()).contains(SHOWN);
    Path cutOff = jarWith(Arrays.copyOf(GpuFiles.cubin(90), 50));
    assertThatThrownBy(() -> GpuCode.scan(cutOff)).hasMessageContaining(SHOWN);
  }

  @Test
  void aToolkitsFolderIsEscaped() throws Exception {
    Path include = Files.createDirectories(Places.newFolder().resolve(RAW).resolve("include"));
    Files.write(
        include.resolve("cuda_runtime_api.h"), "#define CUDART_VERSION 12040\n".getBytes(UTF_8));
    Machine.host()
        .env("CUDA_HOME", include.getParent())
        .run(() -> assertThat(Cuda.getToolkits().get(0).toString()).endsWith(SHOWN));
  }

  @Test
  void aFindingIsEscaped() {
    Finding finding =
        new Finding("CODE", Finding.Severity.ERROR, RAW, Collections.emptyList(), RAW, null);
    assertThat(finding).hasToString("CODE: " + SHOWN + " " + SHOWN);
  }

  @Test
  void theDiagnosisOfALibraryThatCannotLoadIsEscaped() throws Exception {
    Machine.host()
        .jvmOption("-Dgpufacts.library=/" + RAW)
        .run(() -> assertThat(Cuda.diagnose().toString()).contains(SHOWN).doesNotContain("\033"));
  }

  @Test
  void theReasonForAMissingApiIsEscaped() {
    Map<String, String> struct = new HashMap<>();
    struct.put("api", "opencl");
    struct.put("cause", "noLoader");
    struct.put("reason", RAW);
    struct.put("signal", null);
    assertThat(new UnavailableApi(new Fields(struct)).toString()).endsWith(SHOWN);
  }

  @Test
  void marksThatReverseOrBreakALineAreEscaped() {
    for (int mark : new int[] {0x61c, 0x200f, 0x2028, 0x2029, 0x202e, 0x2066, 0x2069}) {
      assertThat(Text.printable("a" + (char) mark)).isEqualTo("a\\u{%x}", mark);
    }
    assertThat(Text.printable("`a`")).isEqualTo("`a`");
    assertThat(Text.inert("`a")).isEqualTo("\\u{60}a");
  }
}
