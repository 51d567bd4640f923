package ai.gpufacts.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Real packages from conda-forge, fetched once into .tools/. */
public final class Conda {
  private Conda() {}

  /** Returns an environment that holds just these pinned packages. */
  public static synchronized Path fetch(String name, String... pins)
      throws IOException, InterruptedException {
    Path environments = Places.checkout(".tools/conda");
    Path prefix = environments.resolve(name);
    Path record = prefix.resolve(".fetched");
    Downloads.alone(
        environments,
        () -> {
          if (!Files.exists(record) || !Files.readAllLines(record).equals(Arrays.asList(pins))) {
            create(prefix, pins);
            Files.write(record, Arrays.asList(pins));
          }
        });
    return prefix.toRealPath();
  }

  private static void create(Path prefix, String... pins) throws IOException, InterruptedException {
    Outcome created =
        new Command(Needs.program("micromamba"), "create", "--quiet", "--yes", "--no-deps")
            .add("--override-channels", "--channel", "conda-forge")
            .add("--prefix", prefix)
            .add(Arrays.asList(pins))
            .run();
    Needs.that(created.status == 0, Arrays.toString(pins) + " from conda-forge: " + created.err);
  }

  /** The parts of a real CUDA 12.9, with its stub driver and no header or version file. */
  public static Path toolkit() throws IOException, InterruptedException {
    return fetch(
        "toolkit",
        "cuda-version=12.9",
        "cuda-cudart=12.9",
        "cuda-cudart_linux-64=12.9",
        "cuda-cupti=12.9",
        "cuda-driver-dev_linux-64=12.9",
        "cuda-nvcc-tools=12.9",
        "cuda-nvvm-tools=12.9");
  }
}
