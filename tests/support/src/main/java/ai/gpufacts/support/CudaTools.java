package ai.gpufacts.support;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A toolkit's compiler and binary tools. */
public final class CudaTools {
  private static final Pattern DUMPED_IMAGE =
      Pattern.compile(
          "Fatbin (elf|ptx|nvvm) code:\\s+=+\\s+arch = sm_(\\w+)\\s+code version ="
              + " \\[(\\d+),(\\d+)]");

  public final Path root;

  private CudaTools(Path root) {
    this.root = root;
  }

  /** The newest toolkit that the tables cover, from NVIDIA's wheels. */
  public static CudaTools newest() throws IOException, InterruptedException {
    Needs.linux();
    Path site =
        Wheels.fetch(
            "nvidia-cuda-nvcc==13.5.37",
            "nvidia-nvvm==13.5.37",
            "nvidia-cuda-crt==13.5.37",
            Wheels.NEWEST_RUNTIME,
            "nvidia-cuda-cuobjdump==13.5.76");
    return new CudaTools(site.resolve("nvidia/cu13"));
  }

  /** Just a cuobjdump that still reads Kepler's code, at which the newest one stops. */
  public static CudaTools forKepler() throws IOException, InterruptedException {
    return new CudaTools(Conda.fetch("cuobjdump", "cuda-cuobjdump=12.1.111"));
  }

  /** The toolkit whose nvcc is on PATH. */
  public static CudaTools installed() throws IOException {
    return new CudaTools(Compilers.toolkit());
  }

  public Command tool(String name, Object... arguments) {
    return new Command(root.resolve("bin").resolve(name)).add(arguments);
  }

  /**
   * Runs nvcc. Spaces separate the flags, and {@code 80=sm_80,compute_80} is short for a -gencode.
   */
  public Path nvcc(Path output, String flags, Path... inputs)
      throws IOException, InterruptedException {
    Needs.program("g++");
    List<String> words = new ArrayList<>();
    for (String flag : flags.split(" ")) {
      words.add(flag.replaceFirst("^(\\d+[af]?)=(.*)", "-gencode=arch=compute_$1,code=[$2]"));
    }
    // The wheels keep their libraries in lib, and nvcc looks in lib64.
    tool("nvcc", "-Xcompiler=-fPIC", "-L" + root.resolve("lib"), "-o", output)
        .add(words)
        .add(Arrays.asList(inputs))
        .run()
        .succeeded();
    return output;
  }

  /**
   * How many images cuobjdump shows for each target, under names such as {@code sm_100f} and {@code
   * compute_80 (ISA 8.4)}. This is its full dump, since its lists leave out the {@code f}.
   */
  public Map<String, Integer> dumpedTargets(Path file) throws IOException, InterruptedException {
    Map<String, Integer> counts = new TreeMap<>();
    Matcher image = DUMPED_IMAGE.matcher(tool("cuobjdump", "-all", file).run().succeeded().out);
    while (image.find()) {
      String kind = image.group(1);
      String name =
          kind.equals("ptx")
              ? String.format(
                  "compute_%s (ISA %s.%s)", image.group(2), image.group(3), image.group(4))
              : (kind.equals("elf") ? "sm_" : "lto_") + image.group(2);
      counts.merge(name, 1, Integer::sum);
    }
    return counts;
  }
}
