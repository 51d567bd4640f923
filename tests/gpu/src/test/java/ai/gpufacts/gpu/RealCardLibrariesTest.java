package ai.gpufacts.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.CudaLibraries;
import ai.gpufacts.support.Command;
import ai.gpufacts.support.Compilers;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Places;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Real work with the libraries of PyTorch's wheels, which the loader does not search. */
class RealCardLibrariesTest {
  private static final String PATHFINDER =
      "from cuda.pathfinder import load_nvidia_dynamic_lib as load\n"
          + "for name in 'cudart', 'cublas', 'cudnn': print(load(name).abs_path)";

  private static native float multiply();

  private static native float convolve();

  private static String inWheels(Path packages, String name) throws Exception {
    try (Stream<Path> files = Files.walk(packages.resolve("nvidia"))) {
      return files
          .filter(file -> file.getFileName().toString().matches(name + "\\.so\\.\\d+"))
          .findFirst()
          .get()
          .toString();
    }
  }

  /** Copies the wheels, since a shared environment that anyone can write to would be refused. */
  private static Path privateCopy(Path packages) throws Exception {
    Path copy = Places.newFolder();
    String script =
        "cp --parents --no-preserve=mode nvidia/*/lib/lib{cudart,cublas,cudnn,nvrtc}* \"$0\"";
    new Command(Needs.program("bash"), "-c", script, copy).in(packages).run().succeeded();
    return copy;
  }

  /** Starts Java where the toolkit's folder is empty. Only that process sees the mount. */
  private static Machine withoutToolkit(Machine machine) throws Exception {
    String hide = "mount -t tmpfs none \"$0\" && exec \"$@\"";
    return machine.startJavaWith(
        Needs.program("unshare"), "--mount", "sh", "-c", hide, Compilers.toolkit());
  }

  @Test
  void cublasAndCudnnWorkAfterALoadOfTheFilesThatPathfinderChooses() throws Exception {
    Machine machine = Machine.realCard();
    Path packages = PyTorch.folder().getParent();
    String library =
        Compilers.jniLibrary(
                "tests/gpu/src/test/cuda/math_natives.c",
                inWheels(packages, "libcudart"),
                inWheels(packages, "libcublas"),
                inWheels(packages, "libcudnn"))
            .toString();
    String theirs =
        machine.command(Needs.program("python3"), "-c", PATHFINDER).run().succeeded().out;
    Path copy = privateCopy(packages);
    String ours =
        withoutToolkit(machine)
            .env("PYTHONPATH", copy)
            .run(
                () -> {
                  assertThatThrownBy(() -> System.load(library))
                      .isInstanceOf(UnsatisfiedLinkError.class);
                  CudaLibraries libraries = CudaLibraries.neededBy(Paths.get(library));
                  libraries.load();
                  System.load(library);
                  assertThat(multiply()).isEqualTo(16 * 24f);
                  assertThat(convolve()).isEqualTo(4 * 18f);
                  libraries.paths().forEach(System.out::println);
                })
            .out;
    System.out.print(ours + theirs);
    assertThat(ours.replace(copy.toString(), packages.toString()).split("\n"))
        .contains(theirs.split("\n"));
  }
}
