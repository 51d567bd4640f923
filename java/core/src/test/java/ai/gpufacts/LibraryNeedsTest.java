package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import ai.gpufacts.support.Command;
import ai.gpufacts.support.GpuFiles;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.SharedLibraries;
import ai.gpufacts.support.StandIn;
import ai.gpufacts.support.Wheels;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** {@code needs} and {@code pick} as users meet them. The loader's rules have Rust tests. */
class LibraryNeedsTest {
  private static Path build(Path folder, String name, byte[] code, String... needs)
      throws Exception {
    SharedLibraries.build(folder.resolve(name).resolve("libapp.so"), needs);
    return Files.write(folder.resolve(name).resolve("kernels"), code).getParent();
  }

  @Test
  void javaSeesWhatThisJvmHasLoadedAndExplainsItsErrors() throws Exception {
    Path folder = Places.newFolder();
    String app = SharedLibraries.build(folder.resolve("libapp.so"), "liba.so", "libb.so") + "";
    String first = SharedLibraries.build(folder.resolve("x/liba.so")).toString();
    String second = SharedLibraries.build(folder.resolve("x/libb.so")).toString();
    Machine.host()
        .run(
            () -> {
              Throwable error = catchThrowable(() -> System.load(app));
              assertThat(LibraryNeeds.explain((UnsatisfiedLinkError) error))
                  .startsWith(error.getMessage())
                  .contains("missing  liba.so", "missing  libb.so");
              assertThat(LibraryNeeds.explain(null)).contains("cannot explain");
              assertThat(LibraryNeeds.explain(new UnsatisfiedLinkError())).contains("cannot tell");

              System.load(first);
              LibraryNeeds needs = LibraryNeeds.of(Paths.get(app));
              assertThat(needs.libraries().get(0).needs())
                  .extracting(LibraryNeeds.Need::status)
                  .containsExactly(LibraryNeeds.Status.FOUND, LibraryNeeds.Status.MISSING);
              assertThat(needs.obstacle()).get().asString().contains("libb.so");
              List<Path> with = Arrays.asList(Paths.get(second));
              assertThat(LibraryNeeds.of(Paths.get(app), with, Collections.emptyList()).loads())
                  .isTrue();
              System.load(second);
              assertThat(LibraryNeeds.of(Paths.get(app)).loads()).isTrue();
              System.load(app);
              assertThatThrownBy(() -> LibraryNeeds.of(Paths.get("absent.so")))
                  .isInstanceOf(NoSuchFileException.class);
            });
  }

  @Test
  void explainFollowsCausesAndSuppressedErrorsInACycle() throws Exception {
    String app = SharedLibraries.build(Places.newFolder().resolve("libapp.so"), "liba.so") + "";
    Machine.host()
        .run(
            () -> {
              Throwable byName = catchThrowable(() -> System.loadLibrary("app"));
              Throwable outer = new ExceptionInInitializerError(byName);
              byName.initCause(outer);
              assertThat(LibraryNeeds.explain(outer)).contains("-Djava.library.path");
              byName.addSuppressed(catchThrowable(() -> System.load(app)));
              assertThat(LibraryNeeds.explain(outer, String.class))
                  .contains("missing  liba.so")
                  .doesNotContain("-Djava.library.path");
            });
  }

  @Test
  void aClassLeadsToTheLibrariesInItsSiblingJar() throws Exception {
    Path folder = Files.createDirectory(Places.newFolder().resolve("my lib"));
    Path library = SharedLibraries.build(folder.resolve("libapp.so"), "liba.so", "libb.so");
    Map<String, byte[]> natives = new HashMap<>();
    natives.put("META-INF/MANIFEST.MF", new byte[0]);
    natives.put("libapp.so", Files.readAllBytes(library));
    Path sibling = Files.write(folder.resolve("gson-natives.jar"), GpuFiles.jar(natives));
    URL[] jars = {
      JsonObject.class.getProtectionDomain().getCodeSource().getLocation(), sibling.toUri().toURL()
    };
    Machine.host()
        .run(
            () -> {
              try (URLClassLoader loader = new URLClassLoader(jars, null)) {
                Class<?> type = loader.loadClass(JsonObject.class.getName());
                assertThat(LibraryNeeds.of(type).obstacle()).get().asString().contains("libb.so");
                assertThat(LibraryNeeds.explain(new IllegalStateException("No engine"), type))
                    .startsWith("No engine")
                    .contains("gson-natives.jar!/libapp.so", "missing  libb.so");
              }
              assertThatThrownBy(() -> LibraryNeeds.of(String.class))
                  .hasMessageContaining("not a class of a jar");
            });
  }

  @Test
  void pickPrintsAPathThatExistsWhateverItsName() throws Exception {
    Path folder = Places.newFolder();
    build(folder, "build", GpuFiles.cubin(86));
    String script =
        "name=$(printf 'a\\tb\\033[0m\\377'); mv build \"$name\";"
            + " test \"$(\"$0\" pick \"$name\")\" = \"$name\" || exit 9;"
            + " \"$0\" pick --json \"$name\"";
    Outcome outcome =
        Machine.simulated("gpu 8.6")
            .command("sh", "-c", script, Places.built("gpufacts"))
            .in(folder)
            .run();
    assertThat(outcome.exited(2).err).contains("not UTF-8", "--json");
    assertThat(outcome.out).isEmpty();
  }

  @Test
  void theCommandsAndJavaChooseAlike() throws Exception {
    Path folder = Places.newFolder();
    String ptx = build(folder, "ptx", GpuFiles.ptx(80, 8, 0)).toString();
    String cubin = build(folder, "cubin", GpuFiles.cubin(80)).toString();
    String broken = build(folder, "broken", GpuFiles.cubin(86), "libabsent.so").toString();
    Machine machine = Machine.simulated("gpu 8.6");

    assertThat(machine.binary("needs", broken).exited(1).out).contains("missing  libabsent.so");
    machine.binary("needs", broken, "--ignore", "libapp*").exited(1);
    machine.binary("needs", folder.resolve("absent")).exited(2);
    assertThat(machine.binary("check", broken).exited(1).out)
        .contains("Problem: libapp.so will not load", "missing  libabsent.so");
    assertThat(machine.binary("check", broken, "--for=8.6").succeeded().out)
        .contains("Loading was not judged");

    Outcome picked = machine.binary("pick", broken, ptx, cubin).succeeded();
    assertThat(picked.out).isEqualTo(cubin + "\n");
    assertThat(picked.err).contains("libabsent.so", "less PTX");
    assertThat(machine.binary("pick", broken).exited(1).out).isEmpty();
    machine
        .env("CUDA_FORCE_PTX_JIT", 1)
        .run(
            () -> {
              BuildChoice choice =
                  BuildChoice.among(Arrays.asList(Paths.get(cubin), Paths.get(ptx)));
              assertThat(choice.picked()).contains(Paths.get(ptx));
              assertThat(choice.reasons().get(Paths.get(cubin))).contains("CUDA_FORCE_PTX_JIT");
              GpuCode code = GpuCode.scan(Paths.get(cubin));
              assertThat(code.verdict().kind()).isEqualTo(Verdict.Kind.FAILS);
              assertThat(code.verdictFor(Cuda.getComputeCapability()).kind())
                  .isEqualTo(Verdict.Kind.RUNS);
            });
  }

  @Test
  @ReleaseCheck
  void followingTheAdviceMakesALibraryLoad() throws Exception {
    Path file = Places.newFolder().resolve("libapp.so");
    String app = SharedLibraries.build(file, "libcudart.so.12", "libcuda.so.1").toString();
    Machine machine = Machine.withoutDriver().withPlainEnvironment();
    assertThat(machine.binary("needs", app).exited(1).out)
        .contains("`pip install " + Wheels.RUNTIME_12.split("==")[0] + "`");

    machine.env("PYTHONPATH", Wheels.fetch(Wheels.RUNTIME_12));
    String advice = machine.binary("needs", app).exited(1).out;
    Matcher folder = Pattern.compile("installed in (.*), which").matcher(advice);
    assertThat(folder.find()).as(advice).isTrue();
    machine.searchFirst(Paths.get(folder.group(1)));
    assertThat(machine.binary("needs", app).exited(1).out).contains("Only the driver is missing.");

    machine.searchFirst(new StandIn("gpu 9.0").folder).binary("needs", app).succeeded();
    machine.run(() -> System.load(app));
  }

  @Test
  @ReleaseCheck
  void theClosureIsThatOfLddForEveryLibraryOfTheSystem() throws Exception {
    Path ldd = Needs.program("ldd");
    Path folder =
        filesOfLdd(ldd, "/bin/sh", "libc.so.6 => (/\\S+)").stream()
            .map(libc -> Paths.get(libc).getParent())
            .findFirst()
            .get();
    List<JsonObject> libraries =
        Machine.host().binary("needs", folder, "--json").objects("libraries");
    assertThat(libraries).hasSizeGreaterThan(20);
    for (JsonObject library : libraries) {
      Set<String> closure = new TreeSet<>();
      for (JsonElement each : library.getAsJsonArray("needs")) {
        JsonObject need = each.getAsJsonObject();
        closure.add(real(need.get(need.get("path").isJsonNull() ? "name" : "path").getAsString()));
      }
      String path = library.get("path").getAsString();
      String fileOrMissingName = "(?m)(/\\S+(?= \\(0x)|\\S+(?= => not found))";
      assertThat(closure).as(path).isEqualTo(filesOfLdd(ldd, path, fileOrMissingName));
    }
    System.out.println(libraries.size() + " libraries in " + folder + " agree with ldd");
  }

  private static Set<String> filesOfLdd(Path ldd, String file, String pattern) throws Exception {
    Set<String> files = new TreeSet<>();
    Matcher match = Pattern.compile(pattern).matcher(new Command(ldd, file).run().out);
    while (match.find()) {
      files.add(real(match.group(1)));
    }
    return files;
  }

  private static String real(String fileOrName) throws Exception {
    return fileOrName.startsWith("/") ? Paths.get(fileOrName).toRealPath().toString() : fileOrName;
  }
}
