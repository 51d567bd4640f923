package ai.gpufacts.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;

import ai.gpufacts.support.Command;
import ai.gpufacts.support.CudaTools;
import ai.gpufacts.support.Places;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * One kernel, built in the ways that a driver tells apart. Most of them hinge on capability 9.0.
 */
final class KernelBuilds {
  /** Where the bundle has the newest toolkit's builds, since its machine may have no network. */
  private static final String BUNDLED = "newest-builds";

  /** The file's name, then nvcc's flags. */
  private static final String[] ANY_TOOLKIT = {
    "cubin.fatbin -fatbin 80=sm_80 90=sm_90 120=sm_120",
    "older-cubin.fatbin -fatbin 80=sm_80",
    "older-ptx.fatbin -fatbin 75=compute_75",
    "later-ptx.fatbin -fatbin -arch=sm_120",
    "cubin-and-ptx.fatbin -fatbin -arch=sm_90",
    "exact-cubin.fatbin -fatbin 90a=sm_90a",
    "exact-ptx.fatbin -fatbin 90a=compute_90a",
    "family.fatbin -fatbin 100f=sm_100f,compute_100f",
    "zstd.fatbin -fatbin -Xfatbin=-compress-all --compress-mode=size 90=sm_90",
    "exact.cubin -cubin -arch=sm_90a",
    "older.cubin -cubin -arch=sm_80",
    "text.ptx -ptx -arch=compute_80",
    "stub-and-ptx.so -shared -arch=sm_80",
    "relinked.so -shared -rdc=true -arch=sm_80",
  };

  /**
   * These are built only by the installed toolkit, since they would only make the bundle larger.
   */
  private static final String[] INSTALLED_TOOLKIT = {
    "cubin.so -shared -arch=sm_90",
    "older-cubin.so -shared 80=sm_80",
    "compressed-stub.so -shared -Xfatbin=-compress-all -arch=sm_80",
    "rdc-cubin.so -shared -rdc=true -arch=sm_90",
    "rdc-cubin-alone.so -shared -rdc=true 90=sm_90",
    "rdc-ptx.so -shared -rdc=true -arch=compute_80",
    "rdc-older-cubin.so -shared -rdc=true 80=sm_80",
    "lto.so -shared -dlto -arch=sm_80",
  };

  private static final String[] NEWEST_TOOLKIT = {
    "concat.fatbin -fatbin --concat 80=sm_80 90=sm_90",
    "concat-beside-cubin.fatbin -fatbin --concat 75=compute_75 80=compute_80 90=sm_90",
  };

  /** Containers of PTX from two toolkits, as target and version, which show the driver's choice. */
  private static final String[] PTX_MIXES = {
    "75-8.0_90-9.5",
    "75-9.5_90-8.0",
    "90-8.0_90-9.5",
    "90-9.5_90-8.0",
    "90a-8.0_90-9.5",
    "90a-9.5_90-8.0",
    "90-9.0",
    "90-9.1",
  };

  private KernelBuilds() {}

  /** Builds the newest toolkit's files for the bundle, in the named folder. */
  public static void main(String[] arguments) throws Exception {
    buildNewest(Files.createDirectories(Paths.get(arguments[0])));
  }

  /** A folder of builds by the newest toolkit, whose PTX most drivers refuse. */
  static Path byNewestToolkit() throws Exception {
    Path bundled = Places.checkout(BUNDLED);
    return Files.exists(bundled) ? bundled : buildNewest(Places.newFolder());
  }

  static Path byInstalledToolkit() throws Exception {
    CudaTools tools = CudaTools.installed();
    Path folder = Places.newFolder();
    List<Callable<Path>> builds = compilations(tools, folder, ANY_TOOLKIT, INSTALLED_TOOLKIT);
    builds.add(
        () -> {
          Path second = Places.newFolder().resolve("second.o");
          tools.nvcc(second, "-c -DNAME=second 80=sm_80", source());
          return tools.nvcc(folder.resolve("half.so"), "-shared 90=sm_90", source(), second);
        });
    builds.add(
        () -> {
          Path second = Places.newFolder().resolve("second.o");
          tools.nvcc(second, "-c -DNAME=second 90=sm_90", source());
          return tools.nvcc(
              folder.resolve("cubin-before-rdc.so"),
              "-shared -rdc=true -arch=sm_80",
              second,
              source());
        });
    runAll(builds);
    return folder;
  }

  private static Path buildNewest(Path folder) throws Exception {
    CudaTools tools = CudaTools.newest();
    List<Callable<Path>> builds = compilations(tools, folder, ANY_TOOLKIT, NEWEST_TOOLKIT);
    for (String mix : PTX_MIXES) {
      builds.add(() -> pack(tools, mix, folder.resolve("ptx-" + mix + ".fatbin")));
    }
    runAll(builds);
    return folder;
  }

  private static Path source() {
    return Places.checkout("tests/gpu/src/test/cuda/answer.cu");
  }

  private static List<Callable<Path>> compilations(
      CudaTools tools, Path folder, String[]... recipes) {
    List<Callable<Path>> builds = new ArrayList<>();
    Arrays.stream(recipes)
        .flatMap(Arrays::stream)
        .map(recipe -> recipe.split(" ", 2))
        .forEach(
            parts -> builds.add(() -> tools.nvcc(folder.resolve(parts[0]), parts[1], source())));
    return builds;
  }

  private static Path pack(CudaTools tools, String mix, Path output)
      throws IOException, InterruptedException {
    Command fatbinary = tools.tool("fatbinary", "--64", "--create=" + output);
    for (String image : mix.split("_")) {
      String[] parts = image.split("-");
      String text =
          String.format(
              ".version %s%n.target sm_%s%n.address_size 64%n"
                  + ".visible .entry answer(.param .u64 out) {%n"
                  + ".reg .b64 p; ld.param.u64 p, [out]; st.u32 [p], 42; ret;%n}%n",
              parts[1], parts[0]);
      Path ptx = Files.write(Places.newFolder().resolve("answer.ptx"), text.getBytes(UTF_8));
      fatbinary.add("--image3=kind=ptx,sm=" + parts[0] + ",file=" + ptx);
    }
    fatbinary.run().succeeded();
    return output;
  }

  private static void runAll(List<Callable<Path>> builds) throws Exception {
    ExecutorService cores = Executors.newWorkStealingPool();
    for (Future<Path> build : cores.invokeAll(builds)) {
      build.get();
    }
    cores.shutdown();
  }
}
