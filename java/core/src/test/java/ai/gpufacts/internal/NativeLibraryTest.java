package ai.gpufacts.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.Cuda;
import ai.gpufacts.CudaDevice;
import ai.gpufacts.CudaException;
import ai.gpufacts.support.Command;
import ai.gpufacts.support.Footprint;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.Race;
import java.io.File;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NativeLibraryTest {
  private static final Path LIBRARY = Places.built("libgpufacts_jni.so");

  @Test
  void panicBecomesAnExceptionAndTheLibraryStillWorks() throws Exception {
    Outcome outcome =
        Machine.simulated("gpu 9.0")
            .run(
                () -> {
                  assertThat(Cuda.isAvailable()).isTrue();
                  assertThatThrownBy(() -> NativeLibrary.panic("on purpose"))
                      .isInstanceOf(CudaException.class)
                      .hasMessage("a bug in gpufacts: on purpose");
                  assertThatThrownBy(() -> NativeLibrary.panic(null))
                      .isInstanceOf(CudaException.class);
                  assertThat(Cuda.getDeviceCount()).isEqualTo(1);
                });
    assertThat(outcome.err).doesNotContain("panicked");
  }

  @Test
  void libraryIsUnpackedAtFirstUseAndDeletedAtOnce() throws Exception {
    File temp = Files.createDirectory(Places.newFolder().resolve("temp files")).toFile();
    Machine.simulated("gpu 9.0")
        .jvmOption("-Djava.io.tmpdir=" + temp)
        .run(
            () -> {
              Class.forName(Cuda.class.getName());
              assertThat(Footprint.mappings()).noneMatch(line -> line.contains(temp.getPath()));
              Cuda.getComputeCapabilityMajor();
              assertThat(Footprint.mappings())
                  .anyMatch(line -> line.contains(temp.getPath()) && line.endsWith("(deleted)"));
              assertThat(temp).isEmptyDirectory();
            });
  }

  @Test
  void killedJvmLeavesNothing() throws Exception {
    Path temp = Places.newFolder();
    Outcome killed =
        Machine.host()
            .java("-Djava.io.tmpdir=" + temp, "-cp", Places.classPath())
            .add(LoadProbe.class.getName(), "kill")
            .run();
    assertThat(killed.exited(128 + 9).out).startsWith(temp + "/gpufacts-");
    assertThat(temp).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void classLoadersAtOnceEachGetALibrary(boolean installed) throws Exception {
    URL jar = Places.jar().toUri().toURL();
    Machine.simulated("gpu 9.0")
        .jvmOption("-Dgpufacts.library=" + (installed ? LIBRARY : ""))
        .run(
            () -> {
              int loaders = 8;
              assertThat(Race.run(loaders, () -> countInNewLoader(jar))).containsOnly(1);
              assertThat(LoadProbe.mappedLibraries()).hasSize(loaders);
            });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void classLoaderAfterACollectedOneGetsAFreshLibrary(boolean installed) throws Exception {
    URL jar = Places.jar().toUri().toURL();
    Machine.simulated("gpu 9.0")
        .jvmOption("-Dgpufacts.library=" + (installed ? LIBRARY : ""))
        .run(
            () -> {
              for (int copy = 0; copy < 3; copy++) {
                assertThat(countInNewLoader(jar)).isEqualTo(1);
                System.gc();
                // A cleaner thread closes the collected loader's libraries.
                Thread.sleep(100);
              }
              assertThat(Cuda.getDeviceCount()).isEqualTo(1);
              assertThat(LoadProbe.mappedLibraries()).hasSize(4);
            });
  }

  private static Object countInNewLoader(URL jar) throws Exception {
    try (URLClassLoader loader = new URLClassLoader(new URL[] {jar}, null)) {
      return loader.loadClass(Cuda.class.getName()).getMethod("getDeviceCount").invoke(null);
    }
  }

  @Test
  void classLoaderThatWasGivenResultsCanBeCollected() throws Exception {
    URL jar = Places.jar().toUri().toURL();
    Machine.simulated("gpu 9.0")
        .run(
            () -> {
              WeakReference<ClassLoader> loader = loaderThatReadAStatus(jar);
              System.gc();
              assertThat(loader.get()).isNull();
            });
  }

  private static WeakReference<ClassLoader> loaderThatReadAStatus(URL jar) throws Exception {
    try (URLClassLoader loader = new URLClassLoader(new URL[] {jar}, null)) {
      Class<?> device = loader.loadClass(CudaDevice.class.getName());
      Object gpu = device.getMethod("of", int.class).invoke(null, 0);
      assertThat(device.getMethod("status").invoke(gpu).toString()).contains("40 C");
      return new WeakReference<>(loader);
    }
  }

  @Test
  void installedLibraryLoadsInPlaceAndNeedsNoFolder() throws Exception {
    String installed = Files.copy(LIBRARY, Places.newFolder().resolve("any name.so")).toString();
    Machine.simulated("gpu 9.0")
        .jvmOption("-Dgpufacts.library=" + installed)
        .jvmOption("-Dgpufacts.tmpdir=/no/such/folder")
        .run(
            () -> {
              assertThat(Cuda.getDeviceCount()).isEqualTo(1);
              assertThat(Footprint.mappings()).anyMatch(line -> line.endsWith(installed));
              assertThat(LoadProbe.mappedLibraries()).isEmpty();
            });
  }

  @Test
  void loadsFromClassesThatAreNotInAJar() throws Exception {
    Path classes = Places.newFolder();
    new Command(Needs.program("jar"), "xf", Places.jar()).in(classes).run().succeeded();
    Outcome outcome =
        Machine.simulated("gpu 9.0").java("-cp", classes, CommandLine.class.getName()).run();
    assertThat(outcome.succeeded().out).contains("9.0");
  }

  @Test
  void copyForAChildStaysUntilItIsRemoved() throws Exception {
    File copy = NativeLibrary.unpackCopy();
    assertThat(copy).isAbsolute().hasSameBinaryContentAs(LIBRARY.toFile());
    NativeLibrary.removeCopy(copy);
    assertThat(copy.getParentFile()).doesNotExist();
  }

  @Test
  void reasonForTheSlowRouteReachesJavaLogging() throws Exception {
    Path settings = Places.newFolder().resolve("logging.properties");
    Files.write(
        settings,
        Arrays.asList(
            "handlers=java.util.logging.ConsoleHandler",
            "java.util.logging.ConsoleHandler.level=ALL",
            "ai.gpufacts.level=FINE"));
    Machine machine = Machine.simulated("gpu 9.0", "mig 1");
    assertThat(machine.run(Cuda::getComputeCapability).err).doesNotContain("MIG");
    machine.jvmOption("-Djava.util.logging.config.file=" + settings);
    assertThat(machine.run(Cuda::getComputeCapability).err)
        .contains("ai.gpufacts", "because MIG is on");
  }
}
