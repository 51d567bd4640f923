package ai.gpufacts.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.CudaLibraries;
import ai.gpufacts.support.Compilers;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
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

  /** Starts Java without the toolkit and the system's cuDNN. Only that process sees the mounts. */
  private static Machine withoutToolkit(Machine machine) throws Exception {
    String hide =
        "set -e; lib=/usr/lib/$(uname -m)-linux-gnu; mount -t tmpfs none \"$0\";"
            + " mkdir \"$0/upper\" \"$0/work\";"
            + " mount -t overlay none -o \"lowerdir=$lib,upperdir=$0/upper,workdir=$0/work\" $lib;"
            + " rm -f $lib/libcudnn*; exec \"$@\"";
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
    String ours =
        withoutToolkit(machine)
            .env("PYTHONPATH", packages)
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
    System.out.print(ours);
    assertThat(ours.split("\n")).contains(theirs.split("\n"));
  }
}
