package ai.gpufacts;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import ai.gpufacts.support.Command;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.StandInCupti;
import ai.gpufacts.support.StreamTable;
import ai.gpufacts.support.Wheels;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks the stream guard's table against NVIDIA's own headers. */
@ReleaseCheck
class StreamTableTest {
  /** What native/watch/src/sys.rs and the stand-in assume. */
  private static final String[] ASSUMPTIONS = {
    "offsetof(CUpti_CallbackData, callbackSite) == 0 && CUPTI_API_ENTER == 0",
    "offsetof(CUpti_CallbackData, functionParams) == 16",
    "offsetof(CUpti_CallbackData, symbolName) == 32",
    "offsetof(CUpti_StateData, notification.message) == 8",
    "CUPTI_CB_DOMAIN_DRIVER_API == 1 && CUPTI_DRIVER_TRACE_CBID_cuDriverGetVersion == 2",
    "CUPTI_CB_DOMAIN_STATE == 6 && CUPTI_CBID_STATE_FATAL_ERROR == 1",
    "CUPTI_ERROR_INVALID_PARAMETER == 1 && CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED == 39",
    "CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD == 2",
  };

  /** The include folders of CUDA 12 and of CUDA 13, CUPTI's first. */
  private static List<String> releases;

  private static List<String> exempt;
  private static String table;

  @BeforeAll
  static void fetchHeaders() throws Exception {
    Needs.linux();
    Needs.program("cc");
    releases =
        Arrays.asList(
            include(Wheels.RUNTIME_12.replace("runtime", "cupti"), "cuda_cupti")
                + ":"
                + include(Wheels.RUNTIME_12, "cuda_runtime"),
            include(Wheels.NEWEST_RUNTIME.replace("runtime", "cupti"), "cu13")
                + ":"
                + include(Wheels.NEWEST_RUNTIME, "cu13"));
    exempt = Files.readAllLines(Places.checkout("native/watch/data/exempt.txt"));
    table = read(Places.checkout("native/watch/data/functions.txt"));
  }

  private static Path include(String wheel, String part) throws Exception {
    return Wheels.fetch(wheel).resolve("nvidia/" + part + "/include");
  }

  private static String read(Path file) throws IOException {
    return new String(Files.readAllBytes(file), ISO_8859_1).replace("\r\n", "\n");
  }

  private static String header(String release, String name) throws IOException {
    return read(Paths.get(release.split(":")[0], name));
  }

  @Test
  void everyFunctionWithAStreamIsInTheTableOrExempt() throws Exception {
    assertThat(table)
        .as("functions.txt, which the README beside it says how to derive again")
        .isEqualTo(StreamTable.derive(exempt, releases));
  }

  /** CUDA 13's headers with one more function. */
  private static List<String> nextRelease(String parameters) throws IOException {
    Path folder = Places.newFolder();
    String ids = header(releases.get(1), "cupti_driver_cbid.h");
    String added =
        "enum { CUPTI_DRIVER_TRACE_CBID_cuNovel = 9999 };\n"
            + "typedef struct { int size; CUstream lane; } CUjob;\n"
            + ("typedef struct { " + parameters + " } cuNovel_params;\n#endif\n");
    String changed = ids.substring(0, ids.lastIndexOf("#endif")) + added;
    Files.write(folder.resolve("cupti_driver_cbid.h"), changed.getBytes(ISO_8859_1));
    return Collections.singletonList(folder + ":" + releases.get(1));
  }

  @Test
  void nextReleaseCannotOpenAGapUnseen() throws Exception {
    assertThat(StreamTable.derive(exempt, nextRelease("int size; CUstream lane;")))
        .endsWith("9999 cuNovel - argument 8\n");
    for (String strange : Arrays.asList("const CUjob *job;", "CUstream from; CUstream to;")) {
      assertThatIllegalStateException()
          .isThrownBy(() -> StreamTable.derive(exempt, nextRelease(strange)))
          .withMessageEndingWith("[cuNovel]");
    }
    List<String> fewer = new ArrayList<>(exempt);
    fewer.remove("invisible cuFabricCpyBatchAsync");
    assertThatIllegalStateException()
        .isThrownBy(() -> StreamTable.derive(fewer, releases))
        .withMessageEndingWith("[cuFabricCpyBatchAsync]");
  }

  /** The compiler lays out each call from the real structs, and the real callback must read it. */
  @ParameterizedTest
  @ValueSource(ints = {12, 13})
  void everyRowFindsTheStreamWhereTheCompilerPutsIt(int major) throws Exception {
    String release = releases.get(major - 12);
    String ids = header(release, "cupti_driver_cbid.h");
    String structs =
        header(release, "generated_cuda_meta.h") + header(release, "generated_cudaGL_meta.h");
    List<String[]> rows =
        Arrays.stream(table.split("\n"))
            .map(row -> row.split(" "))
            .filter(row -> row[0].matches("\\d+") && ids.contains("CBID_" + row[1] + " "))
            .collect(Collectors.toList());
    assertThat(rows).hasSizeGreaterThan(180);

    Path folder = Places.newFolder();
    List<String> source = new ArrayList<>();
    source.add(StreamTable.prepare(folder) + "#include <stdlib.h>");
    source.add("int standinCall(int id, const void *parameters, const char *kernel);");
    Arrays.stream(ASSUMPTIONS).forEach(fact -> source.add("_Static_assert(" + fact + ", \"\");"));
    source.add("int main(int count, char **words) {");
    source.add("CUstream stream = (CUstream)atol(words[1]); cuInit(0);");
    rows.forEach(row -> source.add(call(row, structs)));
    source.add("}");
    StandInCupti standIn = new StandInCupti();
    Path program = folder.resolve("calls");
    new Command("cc", Files.write(folder.resolve("calls.c"), source), standIn.cupti, "-o", program)
        .add(Arrays.asList(("-I" + folder + ":" + release).replace(":", ":-I").split(":")))
        .run()
        .succeeded();

    List<String> onDefault = new ArrayList<>();
    List<String> always = new ArrayList<>();
    for (String[] row : rows) {
      String kind = row[1].matches(".*_pt(sz|ds)") ? " perThread " : " legacy ";
      onDefault.add(row[1] + kind + (row[2].equals("kernel") ? "\"k\"" : "null"));
      if (row[3].equals("implicit")) {
        always.add(onDefault.get(onDefault.size() - 1));
      }
    }
    assertThat(caught(standIn, program, 0)).isEqualTo(onDefault);
    assertThat(caught(standIn, program, 0x7000)).isEqualTo(always);
  }

  /** C that makes one call. All but the stream is 0x55, which would pass for an explicit stream. */
  private static String call(String[] row, String structs) {
    Matcher field =
        Pattern.compile("struct " + row[1] + "_params_st \\{[^}]*CUstream (\\w+);")
            .matcher(structs);
    String fill;
    switch (row[3]) {
      case "argument":
        assertThat(field.find()).as(row[1]).isTrue();
        fill = "call." + field.group(1) + " = stream;";
        break;
      case "config":
        fill = "CUlaunchConfig JUNK(one); one.hStream = stream; call.config = &one;";
        break;
      case "upload":
        fill =
            "CUDA_GRAPH_INSTANTIATE_PARAMS JUNK(one); one.hUploadStream = stream;"
                + " one.flags = CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD; call.instantiateParams = &one;";
        break;
      case "list":
        fill =
            "struct { CUDA_LAUNCH_PARAMS at[3]; } JUNK(all); all.at[1].hStream = stream;"
                + " all.at[2].hStream = CU_STREAM_PER_THREAD;"
                + " call.launchParamsList = all.at; call.numDevices = 2;";
        break;
      default:
        fill = "";
    }
    String kernel = row[2].equals("kernel") ? "\"k\"" : "NULL";
    return String.format(
            "{ %s_params JUNK(call); %s standinCall(CUPTI_DRIVER_TRACE_CBID_%1$s, &call, %s); }",
            row[1], fill, kernel)
        .replaceAll("JUNK\\((\\w+)\\)", "$1; __builtin_memset(&$1, 0x55, sizeof $1)");
  }

  private static List<String> caught(StandInCupti standIn, Path program, int stream)
      throws Exception {
    Outcome report =
        standIn
            .machine()
            .binary("streams", "--json", "--forbid-per-thread", "--", program, stream)
            .succeeded();
    List<String> calls = new ArrayList<>();
    for (JsonObject found : report.objects("violations")) {
      String kind = found.get("streamKind").getAsString();
      calls.add(found.get("function").getAsString() + " " + kind + " " + found.get("kernel"));
    }
    return calls;
  }
}
