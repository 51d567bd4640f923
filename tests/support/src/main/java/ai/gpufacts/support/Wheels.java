package ai.gpufacts.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Real files from PyPI, such as NVIDIA's libraries and headers, fetched once into .tools/. */
public final class Wheels {
  /** The runtime and driver headers of the newest CUDA that the tables cover. */
  public static final String NEWEST_RUNTIME = "nvidia-cuda-runtime==13.5.76";

  public static final String RUNTIME_12 = "nvidia-cuda-runtime-cu12==12.9.79";
  public static final String RUNTIME_11 = "nvidia-cuda-runtime-cu11==11.8.89";

  private Wheels() {}

  /** Returns a site-packages folder that holds just these pinned wheels. */
  public static synchronized Path fetch(String... pins) throws IOException, InterruptedException {
    return fetch(Places.checkout(".tools/wheels"), Collections.emptyList(), pins);
  }

  /** Does the same with the wheels for Windows on x86-64. */
  public static synchronized Path fetchForWindows(String... pins)
      throws IOException, InterruptedException {
    return fetch(
        Places.checkout(".tools/windows-wheels"), Arrays.asList("--platform=win_amd64"), pins);
  }

  private static Path fetch(Path wheels, List<String> flags, String... pins)
      throws IOException, InterruptedException {
    Path site = wheels.resolve(String.join("+", pins).replace("==", "-"));
    Downloads.alone(
        wheels,
        () -> {
          if (!Files.exists(site)) {
            Files.move(install(Files.createTempDirectory(wheels, "partial"), flags, pins), site);
          }
        });
    return site.toRealPath();
  }

  private static Path install(Path folder, List<String> flags, String... pins)
      throws IOException, InterruptedException {
    Outcome pip =
        new Command(Needs.program("python3"), "-m", "pip", "install", "--quiet", "--no-deps")
            .add("--only-binary=:all:", "--target", folder)
            .add(flags)
            .add(Arrays.asList(pins))
            .run();
    Needs.that(pip.status == 0, Arrays.toString(pins) + " from PyPI: " + pip.err);
    return folder;
  }
}
