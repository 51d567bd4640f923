package ai.gpufacts.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Derives the stream guard's table from the headers of CUDA and CUPTI, with the C compiler's help.
 * It uses only the JDK, so that {@code java StreamTable.java} runs it: see
 * native/watch/data/README.md.
 */
public final class StreamTable {
  private static final String PREAMBLE =
      "# Derived from CUPTI's headers by StreamTable.java: do not edit. See"
          + " native/watch/data/README.md.\n"
          + "# A row: CUPTI's id, the function, whether it launches a kernel, and the stream's"
          + " place\n"
          + "# with its offsets, as Place in src/table.rs takes them.\n";

  /** These functions predate streams, so they take no stream and have no {@code _ptds} form. */
  private static final List<String> OLD_LAUNCHES = Arrays.asList("cuLaunch", "cuLaunchGrid");

  private static final List<String> RUNTIME_HEADERS =
      Arrays.asList("builtin_types.h", "cupti_activity.h", "generated_cuda_runtime_api_meta.h");

  private final String folders;
  private final Path work;
  private final Map<String, Integer> ids = new HashMap<>();
  private final Map<String, String> structs = new HashMap<>();
  private final Map<String, String> prototypes = new HashMap<>();

  /** Reads one release, whose include folders are separated as in a class path. */
  private StreamTable(String folders, Path work) throws IOException, InterruptedException {
    this.folders = folders;
    this.work = work;
    String code = compile(prepare(work), "-E", "-P");
    for (MatchResult id : find("CUPTI_DRIVER_TRACE_CBID_(cu\\w+)\\s*=\\s*(\\d+)", code)) {
      ids.put(id.group(1), Integer.valueOf(id.group(2)));
    }
    for (MatchResult struct : find("typedef struct\\s*\\w*\\s*\\{([^{}]*)\\}\\s*(\\w+);", code)) {
      structs.put(struct.group(2), struct.group(1));
    }
    for (MatchResult alias : find("typedef (\\w+) (\\w+);", code)) {
      structs.computeIfAbsent(alias.group(2), name -> structs.get(alias.group(1)));
    }
    // These headers are read without the preprocessor, since they also declare functions behind
    // macros and for other platforms.
    for (String header : Arrays.asList("cuda.h", "cudaGL.h", "cudaEGL.h", "cudaVDPAU.h")) {
      for (String folder : folders.split(File.pathSeparator)) {
        Path file = Paths.get(folder, header);
        String text = Files.exists(file) ? read(file) : "";
        for (MatchResult function : find("CUDAAPI\\s+(cu\\w+)\\s*\\(([^;]*)\\)\\s*;", text)) {
          prototypes.put(function.group(1), function.group(2));
        }
      }
    }
  }

  /** Takes exempt.txt, and then the include folders of each release. Prints the table. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    if (arguments.length < 2) {
      System.err.println("Usage: java StreamTable.java EXEMPT_LIST FOLDER[:FOLDER]...");
      System.exit(2);
    }
    List<String> releases = Arrays.asList(arguments).subList(1, arguments.length);
    System.out.print(derive(Files.readAllLines(Paths.get(arguments[0])), releases));
  }

  /**
   * Returns the table that serves all these releases.
   *
   * @throws IllegalStateException if a function that takes a stream fits no row and is not exempt,
   *     or if two releases disagree
   */
  public static String derive(List<String> exemptions, List<String> releases)
      throws IOException, InterruptedException {
    Map<String, String> exempt = new HashMap<>();
    for (MatchResult line :
        find("(?m)^(harmless|invisible) (\\w+)", String.join("\n", exemptions))) {
      exempt.put(line.group(2), line.group(1));
    }
    Map<Integer, String> rows = new TreeMap<>();
    int newest = 0;
    Path work = Files.createTempDirectory("stream-table");
    try {
      for (String release : releases) {
        List<String> lines = Arrays.asList(new StreamTable(release, work).rows(exempt).split("\n"));
        newest = Math.max(newest, Integer.parseInt(lines.get(0)));
        for (String row : lines.subList(1, lines.size())) {
          String other = rows.put(Integer.valueOf(row.split(" ")[0]), row);
          if (other != null && !other.equals(row)) {
            throw new IllegalStateException("two releases disagree: " + other + ", and " + row);
          }
        }
      }
    } finally {
      try (Stream<Path> files = Files.walk(work)) {
        files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
      }
    }
    return PREAMBLE + "cuda " + newest + "\n" + String.join("\n", rows.values()) + "\n";
  }

  /**
   * Writes stand-ins for the headers that CUPTI's own headers include and the wheels lack. Returns
   * C source that includes everything which describes the driver's callbacks.
   */
  public static String prepare(Path folder) throws IOException {
    write(
        Files.createDirectories(folder.resolve("GL")).resolve("gl.h"),
        "typedef unsigned GLuint, GLenum;");
    // These are for the runtime API, and would need nvcc's own headers.
    for (String header : RUNTIME_HEADERS) {
      write(folder.resolve(header), "");
    }
    return "#include <stddef.h>\n#include <stdio.h>\n#include <cupti.h>\n"
        + "#include <generated_cudaGL_meta.h>\n";
  }

  /** Returns CUDA_VERSION, and then a line for each watched function. */
  private String rows(Map<String, String> exempt) throws IOException, InterruptedException {
    StringBuilder program = new StringBuilder(prepare(work));
    program.append("int main(void) {\nprintf(\"%d\\n\", CUDA_VERSION);\n");
    Set<String> names = new TreeSet<>(ids.keySet());
    names.addAll(prototypes.keySet());
    Set<String> synchronous = new HashSet<>(OLD_LAUNCHES);
    ids.keySet().stream()
        .filter(id -> id.endsWith("_ptds"))
        .forEach(id -> synchronous.add(stem(id)));
    List<String> gaps = new ArrayList<>();
    for (String name : names) {
      String fields = ids.containsKey(name) ? structs.get(name + "_params") : null;
      String exemption = exempt.getOrDefault(stem(name), "");
      if (exemption.equals("harmless") || exemption.equals("invisible") && fields == null) {
        continue;
      }
      Optional<List<String>> place = Optional.empty();
      if (fields != null) {
        place =
            synchronous.contains(stem(name))
                ? Optional.of(Collections.singletonList("implicit"))
                : place(name + "_params", fields);
      }
      if (place.isPresent()) {
        boolean kernel = name.startsWith("cuLaunch") && fields.contains("CUfunction ");
        String row = ids.get(name) + " " + name + (kernel ? " kernel " : " - ");
        program.append("printf(\"" + row + place.get().get(0) + "\");\n");
        place.get().stream().skip(1).forEach(n -> program.append("printf(\" %zu\", " + n + ");\n"));
        program.append("puts(\"\");\n");
      } else if (name.matches(".*_pt(sz|ds)")
          || mentionsStream(fields != null ? fields : prototypes.getOrDefault(name, ""))) {
        gaps.add(name);
      }
    }
    if (!gaps.isEmpty()) {
      throw new IllegalStateException(
          "these take a stream, and are neither watched nor exempt: " + gaps);
    }
    compile(program + "}\n", "-o", work.resolve("rows").toString());
    return run(Collections.singletonList(work.resolve("rows").toString()));
  }

  /**
   * Where a function's stream is: the kind of place, and then a C expression for each of its
   * offsets. It is empty unless the parameters hold exactly one stream.
   */
  private Optional<List<String>> place(String type, String fields) {
    List<String> streams =
        Stream.of(fields.split(";")).filter(this::mentionsStream).collect(Collectors.toList());
    Matcher field =
        Pattern.compile("\\s*(?:const )?(\\w+)\\s*(\\*?)\\s*(\\w+)\\s*")
            .matcher(streams.size() == 1 ? streams.get(0) : "");
    if (!field.matches()) {
      return Optional.empty();
    }
    String target = field.group(1);
    String at = offset(type, field.group(3));
    switch (target + field.group(2)) {
      case "CUstream":
        return Optional.of(Arrays.asList("argument", at));
      case "CUlaunchConfig*":
        return Optional.of(Arrays.asList("config", at, offset(target, "hStream")));
      case "CUDA_GRAPH_INSTANTIATE_PARAMS*":
        return Optional.of(
            Arrays.asList("upload", at, offset(target, "hUploadStream"), offset(target, "flags")));
      case "CUDA_LAUNCH_PARAMS*":
        String length = offset(type, "numDevices");
        return Optional.of(
            Arrays.asList("list", at, offset(target, "hStream"), length, "sizeof(" + target + ")"));
      default:
        return Optional.empty();
    }
  }

  /** Whether declarations name {@code CUstream}, or a struct with such a field. */
  private boolean mentionsStream(String declarations) {
    return find("\\w+", declarations).stream()
        .map(word -> word.group() + " " + structs.getOrDefault(word.group(), ""))
        .anyMatch(Pattern.compile("\\bCUstream\\b").asPredicate());
  }

  private static String offset(String type, String field) {
    return "offsetof(" + type + ", " + field + ")";
  }

  private static String stem(String function) {
    return function.split("_")[0];
  }

  private String compile(String source, String... options)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(Arrays.asList("cc", "-w", "-I" + work));
    Stream.of(folders.split(File.pathSeparator)).forEach(folder -> command.add("-I" + folder));
    command.addAll(Arrays.asList(options));
    command.add(write(work.resolve("source.c"), source).toString());
    return run(command);
  }

  private String run(List<String> command) throws IOException, InterruptedException {
    Path output = work.resolve("output");
    ProcessBuilder process = new ProcessBuilder(command).redirectErrorStream(true);
    if (process.redirectOutput(output.toFile()).start().waitFor() != 0) {
      throw new IOException(command + " failed:\n" + read(output));
    }
    return read(output);
  }

  private static List<MatchResult> find(String pattern, String text) {
    List<MatchResult> found = new ArrayList<>();
    for (Matcher matcher = Pattern.compile(pattern).matcher(text); matcher.find(); ) {
      found.add(matcher.toMatchResult());
    }
    return found;
  }

  private static String read(Path file) throws IOException {
    return new String(Files.readAllBytes(file), ISO_8859_1);
  }

  private static Path write(Path file, String text) throws IOException {
    return Files.write(file, text.getBytes(ISO_8859_1));
  }
}
