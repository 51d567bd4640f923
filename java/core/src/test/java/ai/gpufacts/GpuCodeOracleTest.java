package ai.gpufacts;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.Verdict.Kind;
import ai.gpufacts.support.Command;
import ai.gpufacts.support.CudaTools;
import ai.gpufacts.support.GpuFiles;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.Wheels;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compares the scan with NVIDIA's own tools, on what they build and on NVIDIA's libraries. */
@ReleaseCheck
class GpuCodeOracleTest {
  private static final String MIXED = "80=sm_80,compute_80 90a=sm_90a 100f=sm_100f,compute_100f";
  private static final ComputeCapability HOPPER = ComputeCapability.of(9, 0);

  private static CudaTools tools;
  private static Path source;

  @BeforeAll
  static void fetchTools() throws Exception {
    tools = CudaTools.newest();
    source = Places.checkout("tests/gpu/src/test/cuda/answer.cu");
  }

  private static Path build(String name, String flags) throws Exception {
    return tools.nvcc(Places.newFolder().resolve(name), flags, source);
  }

  /** The images for each target of the one library in a file. */
  private static Map<String, Integer> listed(Path file) throws Exception {
    List<JsonObject> libraries =
        Machine.host().binary("check", file, "--for", "90", "--json").objects("libraries");
    assertThat(libraries).hasSize(1);
    Map<String, Integer> counts = new TreeMap<>();
    for (JsonElement each : libraries.get(0).getAsJsonArray("targets")) {
      JsonObject target = each.getAsJsonObject();
      JsonElement ptx = target.get("ptxVersion");
      String version = ptx.isJsonNull() ? "" : " (ISA " + ptx.getAsString() + ")";
      counts.put(target.get("name").getAsString() + version, target.get("images").getAsInt());
    }
    return counts;
  }

  private static void assertListsWhatCuobjdumpDoes(CudaTools oracle, Path file) throws Exception {
    Map<String, Integer> dumped = oracle.dumpedTargets(file);
    assertThat(listed(file)).isNotEmpty().isEqualTo(dumped);
    byte[] jar = GpuFiles.jar(Collections.singletonMap("library", Files.readAllBytes(file)));
    assertThat(listed(Files.write(Places.newFolder().resolve("a.jar"), jar))).isEqualTo(dumped);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a.fatbin | RUNS    | -fatbin 90=sm_90",
        "a.fatbin | JIT     | -fatbin 75=compute_75",
        "a.fatbin | JIT     | -fatbin 90a=compute_90a 120a=sm_120a,compute_120a",
        "a.fatbin | FAILS   | -fatbin 100f=sm_103,compute_100f 120f=sm_120 110=sm_110",
        "a.fatbin | RUNS    | -fatbin -Xfatbin=-compress-all --compress-mode=none " + MIXED,
        "a.fatbin | RUNS    | -fatbin -Xfatbin=-compress-all --compress-mode=speed " + MIXED,
        "a.fatbin | RUNS    | -fatbin -Xfatbin=-compress-all --compress-mode=balance " + MIXED,
        "a.fatbin | RUNS    | -fatbin -Xfatbin=-compress-all --compress-mode=size " + MIXED,
        "a.fatbin | RUNS    | -fatbin -Xfatbin=-compress-all --compress-mode=default " + MIXED,
        "a.fatbin | RUNS    | -fatbin --concat " + MIXED,
        "a.fatbin | RUNS    | -fatbin --concat -G -Xptxas=-warn-spills 120=sm_120 " + MIXED,
        "a.o      | RUNS    | -c " + MIXED,
        "a.o      | JIT     | -dc -arch=sm_80",
        "a.o      | UNKNOWN | -dc 90=lto_90 100a=lto_100a",
        "a.o      | RUNS    | -dc --concat 80=sm_80,lto_80 90=sm_90,lto_90",
        "a.a      | JIT     | -lib -arch=sm_80",
        "a.so     | JIT     | -shared -arch=sm_80",
        "a.so     | JIT     | -shared -arch=compute_80",
        "a.so     | JIT     | -shared -Xfatbin=-compress-all -arch=sm_80 120=sm_120",
        "a.so     | JIT     | -shared --concat -arch=sm_80 120=sm_120",
        "a.so     | JIT     | -shared -rdc=true -arch=sm_80",
        "a.so     | JIT     | -shared -rdc=true -arch=compute_80",
        "a.so     | FAILS   | -shared -rdc=true -arch=compute_100",
        "a.so     | FAILS   | -shared -rdc=true 80=sm_80",
      })
  void agreesOnWhatNvccBuilds(String name, Kind onHopper, String flags) throws Exception {
    Path file = build(name, flags);
    assertListsWhatCuobjdumpDoes(tools, file);
    assertThat(GpuCode.scan(file).verdictFor(HOPPER).kind()).isEqualTo(onHopper);
  }

  @ParameterizedTest
  @CsvSource({
    "nvjpeg/lib/libnvjpeg.so.11, 11.0, 10.2",
    "nvjpeg/lib/libnvjpeg.so.12, 12.0, 11.8",
    "cu13/lib/libnvjpeg.so.13, 13.0, 12.9",
  })
  void agreesOnNvidiasLibraries(String name, String enough, String tooOld) throws Exception {
    Path site =
        Wheels.fetch(
            "nvidia-nvjpeg-cu11==11.9.0.86",
            "nvidia-nvjpeg-cu12==12.4.0.76",
            "nvidia-nvjpeg==13.0.1.86");
    Path library = site.resolve("nvidia").resolve(name);
    assertListsWhatCuobjdumpDoes(name.endsWith(".11") ? CudaTools.forKepler() : tools, library);
    GpuCode code = GpuCode.scan(library);
    ComputeCapability turing = ComputeCapability.of(7, 5);
    assertThat(code.verdictFor(turing, CudaVersion.parse(enough)).kind()).isEqualTo(Kind.RUNS);
    assertThat(code.verdictFor(turing, CudaVersion.parse(tooOld)).kind()).isEqualTo(Kind.FAILS);
  }

  @Test
  void agreesOnNvidiasStaticLibrary() throws Exception {
    assertListsWhatCuobjdumpDoes(tools, tools.root.resolve("lib/libcudadevrt.a"));
  }

  /** cuobjdump for Linux reads no Windows file, so these are made from one that it does read. */
  @ParameterizedTest
  @CsvSource({"pei-x86-64", "pe-x86-64", "pe-bigobj-x86-64"})
  void agreesOnWindowsFiles(String format) throws Exception {
    Path object = build("a.o", "-dc -arch=sm_90a");
    Path converted = object.resolveSibling("converted");
    new Command(Needs.program("objcopy"), "-S", "-j__nv_relfatbin", "-O", format, object, converted)
        .run()
        .succeeded();
    assertThat(listed(converted)).isNotEmpty().isEqualTo(tools.dumpedTargets(object));
  }

  private static Path ptx(String target) throws Exception {
    String text = ".version 8.8\n.target " + target + "\n.address_size 64\n.entry k() { ret; }\n";
    return Files.write(Places.newFolder().resolve("k.ptx"), text.getBytes(UTF_8));
  }

  /** These cubins have the mark of an {@code a} target in three different places. */
  @ParameterizedTest
  @CsvSource({"sm_80", "sm_90", "sm_90a", "sm_100", "sm_100a", "sm_120f"})
  void agreesOnCubinsFromTwoMajors(String target) throws Exception {
    Path older = Wheels.fetch("nvidia-cuda-nvcc-cu12==12.9.86").resolve("nvidia/cuda_nvcc");
    for (Path root : new Path[] {older, tools.root}) {
      Path cubin = Places.newFolder().resolve("k.cubin");
      new Command(root.resolve("bin/ptxas"), "-arch", target, ptx(target), "-o", cubin)
          .run()
          .succeeded();
      GpuCode code = GpuCode.scan(cubin);
      String name = code.libraries().get(0).targets().get(0).name();
      assertThat(tools.tool("cuobjdump", "-lelf", cubin).run().out).contains("." + name + ".cubin");
      assertThat(code.verdictFor(ComputeCapability.parse(target), CudaVersion.parse("12.9")).kind())
          .isEqualTo(root == older ? Kind.RUNS : Kind.FAILS);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "sm_86", "sm_90a", "sm_100f", "sm_101", "sm_101a", "sm_101f", "sm_103f", "sm_120f", "sm_121f"
  })
  void ptxSuitsTheGpusThatPtxasCompilesItFor(String target) throws Exception {
    Path ptx = ptx(target);
    GpuCode code = GpuCode.scan(ptx);
    for (String gpu : "80 89 90a 100a 103a 107a 110a 120a 121a".split(" ")) {
      int status = tools.tool("ptxas", "-arch=sm_" + gpu, ptx, "-o", ptx + ".cubin").run().status;
      assertThat(code.verdictFor(ComputeCapability.parse(gpu)).kind())
          .as("on " + gpu)
          .isEqualTo(status == 0 ? Kind.JIT : Kind.FAILS);
    }
  }
}
