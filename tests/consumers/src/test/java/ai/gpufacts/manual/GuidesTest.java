package ai.gpufacts.manual;

import ai.gpufacts.support.GpuFiles;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Page;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.SharedLibraries;
import ai.gpufacts.support.Wheels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Follows the pages that need no example project. {@link ExamplesTest} follows the others. */
@ReleaseCheck
class GuidesTest {
  @Test
  void theReadmeShowsWhatItsCommandsPrint() throws Exception {
    Path nvjpeg =
        Wheels.fetch("nvidia-nvjpeg-cu12==12.4.0.76").resolve("nvidia/nvjpeg/lib/libnvjpeg.so.12");
    Path callsCublas =
        SharedLibraries.build(
            Places.newFolder().resolve("libapp.so"), "libcudart.so.12", "libcublas.so.12");
    Map<String, byte[]> entries = new TreeMap<>();
    entries.put("libapp.so", Files.readAllBytes(callsCublas));
    entries.put("libnvjpeg.so.12", Files.readAllBytes(nvjpeg));

    Walkthrough reader = new Walkthrough();
    Files.write(reader.clone.resolve("app.jar"), GpuFiles.jar(entries));
    reader.follow(Page.named("README.md"));
  }

  @Test
  void aMachineIsDiagnosedSavedAndReplayed() throws Exception {
    new Walkthrough().follow(Page.named("docs/fixing.md"));
  }

  @Test
  void aCommandASpanOfCodeAndAServiceAreMeasured() throws Exception {
    new Walkthrough().follow(Page.named("docs/usage.md"));
  }

  @Test
  void aReleaseIsGatedForAFleet() throws Exception {
    new Walkthrough().follow(Page.named("docs/gating.md"), Machine.withoutDriver());
  }
}
