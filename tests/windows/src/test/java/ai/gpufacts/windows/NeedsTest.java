package ai.gpufacts.windows;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.CudaLibraries;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.Wheels;
import ai.gpufacts.support.Wine;
import com.google.gson.JsonObject;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Compares {@code needs} with what the Windows JVM really loads. */
@ReleaseCheck
class NeedsTest {
  private static final int LAYOUTS = 40;

  private static Path dll(String name, Path imported) throws Exception {
    List<Object> inputs = new ArrayList<>();
    inputs.addAll(
        Arrays.asList("-DOWN=" + name, Places.checkout("tests/windows/src/test/c/link.c")));
    if (imported != null) {
      inputs.addAll(
          Arrays.asList(
              "-DCALLS=" + imported.getFileName().toString().replace(".dll", ""), imported));
    }
    return Wine.compile(Places.newFolder().resolve(name + ".dll"), inputs.toArray());
  }

  /** Gives each DLL of a layout its own name, since one JVM loads them all. */
  private static byte[] numbered(Path dll, String number) throws IOException {
    String bytes = new String(Files.readAllBytes(dll), ISO_8859_1);
    return bytes.replace("00.dll", number + ".dll").getBytes(ISO_8859_1);
  }

  @Test
  void agreesWithARealLoadOnRandomLayouts() throws Exception {
    Path leaf = dll("leaf00", null);
    Path middle = dll("middle00", leaf);
    Path top = dll("top00", middle);
    Wine windows = new Wine();
    Path app = Places.newFolder();
    Path onPath = Places.newFolder();
    Random random = new Random(1);
    String[] tops = new String[LAYOUTS];
    for (int layout = 0; layout < LAYOUTS; layout++) {
      String number = String.valueOf(10 + layout);
      tops[layout] =
          Wine.path(Files.write(app.resolve("top" + number + ".dll"), numbered(top, number)));
      for (Path dll : Arrays.asList(middle, leaf)) {
        String name = dll.getFileName().toString().replace("00", number);
        name = random.nextBoolean() ? name : name.toUpperCase(Locale.ROOT);
        Path system = windows.onDriveC("windows/system32/" + name);
        for (Path place :
            Arrays.asList(
                app.resolve(name), windows.folder.resolve(name), onPath.resolve(name), system)) {
          byte[] bytes = numbered(dll, number);
          int fate = random.nextInt(12);
          if (fate == 0) {
            Files.write(place, "not a DLL".getBytes(ISO_8859_1));
          } else if (fate < 5) {
            Files.write(place, bytes);
          }
        }
      }
    }
    windows.env("WINEPATH", Wine.path(onPath));
    List<Object> command = new ArrayList<>(Arrays.asList("needs", "--json"));
    command.addAll(Arrays.asList(tops));
    StringBuilder expected = new StringBuilder();
    for (JsonObject library : windows.jar(command.toArray()).exited(1).objects("libraries")) {
      expected.append(library.get("loads").getAsBoolean() ? 'y' : 'n');
    }
    Outcome real =
        windows.run(
            () -> {
              for (String file : tops) {
                try {
                  System.load(file);
                  System.out.print('y');
                } catch (UnsatisfiedLinkError e) {
                  System.out.print('n');
                }
              }
            });
    assertThat(real.out).contains("y", "n").isEqualTo(expected.toString());
  }

  @Test
  void namesAndLoadsAWheelThatWindowsDoesNotSearch() throws Exception {
    Path site = Wheels.fetchForWindows(Wheels.RUNTIME_12);
    Path bin = site.resolve("nvidia/cuda_runtime/bin");
    Path source = Places.checkout("tests/windows/src/test/c/link.c");
    Wine windows = new Wine();
    Wine.compile(
        windows.folder.resolve("app.dll"),
        "-DOWN=app",
        "-DCALLS=cudaDeviceReset",
        source,
        bin.resolve("cudart64_12.dll"));
    assertThat(windows.binary("needs", "app.dll").exited(1).out)
        .contains("CUDA 12", "pip install nvidia-cuda-runtime-cu12");
    assertThat(windows.env("PYTHONPATH", Wine.path(site)).binary("needs", "app.dll").exited(1).out)
        .contains("It is installed in ", Wine.path(bin));
    assertThat(windows.withDriver("gpu 8.6").binary("pick", "--json", "app.dll").exited(1).out)
        .contains("CUDA 12");
    windows.run(
        () -> {
          File app = new File("app.dll").getAbsoluteFile();
          assertThatThrownBy(() -> System.load(app.getPath()))
              .isInstanceOf(UnsatisfiedLinkError.class);
          CudaLibraries.neededBy(app.toPath()).load();
          System.load(app.getPath());
        });
    assertThat(windows.binary("needs", "app.dll", "--library-path").succeeded().out)
        .contains(Wine.path(bin));

    windows.env("WINEPATH", Wine.path(bin)).binary("needs", "app.dll").succeeded();
    windows.run(() -> System.load(new File("app.dll").getAbsolutePath()));
  }
}
