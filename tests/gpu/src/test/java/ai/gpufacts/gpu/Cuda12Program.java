package ai.gpufacts.gpu;

import ai.gpufacts.support.Command;
import ai.gpufacts.support.CudaTools;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.Wheels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** stream_calls.cu as plain C++, linked with the static runtime of CUDA 12. */
final class Cuda12Program {
  private Cuda12Program() {}

  /** Builds the named file for the bundle, whose machine may have no network. */
  public static void main(String[] arguments) throws Exception {
    build(Paths.get(arguments[0]));
  }

  static Path get() throws Exception {
    Path bundled = Places.checkout("cuda12-program");
    return Files.exists(bundled) ? bundled : build(Places.newFolder().resolve("program"));
  }

  private static Path build(Path program) throws Exception {
    Path runtime = Wheels.fetch(Wheels.RUNTIME_12).resolve("nvidia/cuda_runtime");
    Path source = Places.checkout("tests/gpu/src/test/cuda/stream_calls.cu");
    new Command(Needs.program("c++"), "-x", "c++", source, "-I", runtime.resolve("include"))
        // The wheel lacks the compiler's own headers, in crt/.
        .add("-idirafter", CudaTools.newest().root.resolve("include"), "-x", "none")
        .add(runtime.resolve("lib/libcudart_static.a"), "-pthread", "-ldl", "-lrt")
        .add("-o", program)
        .run()
        .succeeded();
    return program;
  }
}
