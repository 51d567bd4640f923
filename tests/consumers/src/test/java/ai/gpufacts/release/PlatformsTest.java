package ai.gpufacts.release;

import static ai.gpufacts.support.Needs.fetched;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Command;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.Race;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.StandIn;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the release jar on the JVMs, CPUs and C libraries that it promises. */
@ReleaseCheck
class PlatformsTest {
  private static final String DENY = "--illegal-native-access=deny";

  private static Path java(int version) {
    return fetched("jdk-" + version + "/bin/java");
  }

  private static Outcome mainJob(Command java) throws Exception {
    return java.add("-cp", Places.classPath(), MainJob.class.getName()).run();
  }

  private static Machine pascal() throws Exception {
    return Machine.simulated(MainJob.MACHINE);
  }

  private static StandIn armPascal() throws Exception {
    StandIn driver = new StandIn(MainJob.MACHINE);
    Path library = BinariesTest.built("aarch64", "libgpufacts_standin.so");
    for (String name : Arrays.asList("libcuda.so." + StandIn.RELEASE, "libnvidia-ml.so.1")) {
      Files.copy(library, driver.folder.resolve(name), REPLACE_EXISTING);
    }
    return driver;
  }

  /** The emulated program gets the old libraries. QEMU itself must keep this machine's. */
  private static Command onOldGlibc(String cpu, StandIn driver) {
    Path root = fetched("glibc/" + cpu + "-conda-linux-gnu/sysroot");
    String search = "LD_LIBRARY_PATH=" + driver.folder + ":" + root.resolve("lib64");
    return Machine.host().command(Needs.program("qemu-" + cpu), "-L", root, "-E", search);
  }

  @ParameterizedTest
  @ValueSource(ints = {8, 17, 25})
  void runsOnJdk(int version) throws Exception {
    Outcome job = mainJob(pascal().command(java(version), "-Xcheck:jni"));
    assertThat(job.succeeded().out).isEqualTo(MainJob.ANSWERS);
    Outcome command =
        Machine.simulated("gpu 9.0").command(java(version), "-jar", Places.jar()).run();
    assertThat(command.succeeded().out).contains("9.0");
    assertThat(command.err).isEmpty();
  }

  @Test
  void deniedNativeAccessNamesTheFlagThatMendsIt() throws Exception {
    String flag = "--enable-native-access=ALL-UNNAMED";
    assertThat(mainJob(pascal().command(java(25), DENY)).succeeded().out)
        .contains("NATIVE_LIBRARY", "denies it native access", flag);
    assertThat(mainJob(pascal().command(java(25), DENY, flag)).succeeded().out)
        .isEqualTo(MainJob.ANSWERS);
  }

  @Test
  void onTheModulePathTheFlagNamesTheModule() throws Exception {
    List<Object> module = Arrays.asList(DENY, "-p", Places.jar(), "--add-modules=ai.gpufacts");
    String flag = "--enable-native-access=ai.gpufacts";
    assertThat(mainJob(pascal().command(java(25)).add(module)).succeeded().out).contains(flag);
    assertThat(mainJob(pascal().command(java(25), flag).add(module)).succeeded().out)
        .isEqualTo(MainJob.ANSWERS);
  }

  @Test
  void runsOnAnArmJvm() throws Exception {
    Path java = fetched("jdk-aarch64/usr/lib/jvm/default-java/bin/java");
    Path qemu = Needs.program("qemu-aarch64");
    Command arm = armPascal().machine().command(qemu, "-L", fetched("jdk-aarch64"), java);
    assertThat(mainJob(arm).succeeded().out).isEqualTo(MainJob.ANSWERS);
  }

  @Test
  void runsOnGlibc217() throws Exception {
    Command java = onOldGlibc("x86_64", new StandIn(MainJob.MACHINE)).add(java(8));
    assertThat(mainJob(java).succeeded().out).isEqualTo(MainJob.ANSWERS);
  }

  @Test
  void armBinaryRunsOnGlibc217() throws Exception {
    Command binary = onOldGlibc("aarch64", armPascal());
    binary.add(BinariesTest.built("aarch64", "gpufacts"), "devices", "--api=cuda");
    assertThat(binary.run().succeeded().out).contains("CUDA_ERROR_UNKNOWN");
  }

  @Test
  void thirtyTwoJvmsAtOnceShareATempFolderAndLeaveItEmpty() throws Exception {
    Path temp = Places.newFolder();
    Machine machine = pascal().jvmOption("-Djava.io.tmpdir=" + temp).jvmOption("-Xmx32m");
    for (Outcome outcome : Race.run(32, () -> mainJob(machine.java()))) {
      assertThat(outcome.succeeded().out).isEqualTo(MainJob.ANSWERS);
    }
    assertThat(temp).isEmptyDirectory();
  }
}
