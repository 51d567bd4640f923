package ai.gpufacts.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Compilers;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Outcome;
import com.google.gson.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Compares {@code needs} with the real loader, on PyTorch's libraries and NVIDIA's beside them. */
class RealCardNeedsTest {
  @Test
  void needsAgreesWithDlopen() throws Exception {
    Machine machine = Machine.realCard();
    Path torch = PyTorch.folder();
    List<Object> arguments =
        new ArrayList<>(Arrays.asList("needs", "--json", torch.resolve("lib")));
    if (Files.exists(torch.resolveSibling("nvidia"))) {
      arguments.add(torch.resolveSibling("nvidia"));
    }
    List<JsonObject> libraries = machine.binary(arguments.toArray()).objects("libraries");
    assertThat(libraries.toString()).contains("libtorch_cuda.so");

    Path open = Compilers.program("tests/gpu/src/test/cuda/open.c", "-ldl");
    List<String> disagreements = new ArrayList<>();
    for (JsonObject library : libraries) {
      String path = library.get("path").getAsString();
      Outcome real = machine.command(open, path).run();
      if (real.out.contains("undefined symbol")) {
        // The libraries are one application, so one may take a symbol from its main library.
        Path main = torch.resolve("lib/libtorch_cuda.so");
        real = Machine.realCard().env("LD_PRELOAD", main).command(open, path).run();
      }
      System.out.printf("%-5s %s %s%n", library.get("loads"), path, real.out.trim());
      // Like the JVM, open.c binds functions lazily, so an undefined one fails only when it is
      // called.
      boolean loads = library.get("loads").getAsBoolean();
      boolean lacksFunction = !loads && library.getAsJsonArray("undefined").size() > 0;
      boolean lacksOnlyPython = loads && real.out.matches("(?s).*undefined symbol: _?Py.*");
      if (loads != (real.status == 0) && !lacksFunction && !lacksOnlyPython) {
        disagreements.add(library + " against: " + real.out);
      }
    }
    assertThat(disagreements).isEmpty();
  }
}
