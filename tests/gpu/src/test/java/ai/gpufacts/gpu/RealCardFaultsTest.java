package ai.gpufacts.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.Cuda;
import ai.gpufacts.Diagnosis;
import ai.gpufacts.Finding;
import ai.gpufacts.support.Compilers;
import ai.gpufacts.support.Daemon;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.RawCuda;
import com.google.gson.JsonObject;
import com.sun.jna.ptr.LongByReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Breaks one thing at a time for one process, and holds the doctor to what a real launch does. The
 * faults are those of with_fault.c, and system calls have their numbers on x86-64. This needs root.
 */
class RealCardFaultsTest {
  private static final String SOURCES = "tests/gpu/src/test/cuda/";

  /** The programs lie here, so that a user without privileges can run them too. */
  private static Path programs;

  private static Path driverFolder;

  /** What a real program can run. */
  enum Runs {
    ALL,
    CUBINS,
    PTX,
    NOTHING
  }

  /** A need that is stated before all tests would skip them without its reason. */
  @BeforeEach
  void buildOnce() throws Exception {
    Needs.realGpu();
    if (programs != null) {
      return;
    }
    programs = Files.createTempDirectory("faults");
    programs.toFile().setExecutable(true, false);
    Files.copy(Compilers.program(SOURCES + "with_fault.c"), programs.resolve("with_fault"));
    String kernel = SOURCES + "first_kernel.cu";
    Files.copy(Compilers.program(kernel, "-arch=native"), programs.resolve("cubin"));
    Files.copy(
        Compilers.program(kernel, "-gencode=arch=compute_75,code=compute_75"),
        programs.resolve("ptx"));
    Files.copy(Places.built("gpufacts"), programs.resolve("gpufacts"));
    JsonObject doctor = Machine.realCard().binary("doctor", "--json").json();
    driverFolder = Paths.get(doctor.get("libcuda").getAsString()).getParent();
  }

  @AfterAll
  static void remove() throws Exception {
    if (programs != null) {
      Machine.host().command("rm", "-r", programs).run().succeeded();
    }
  }

  private static Outcome run(String faults, String program, String... arguments) throws Exception {
    String[] each = faults.replace("DRIVER", driverFolder.toString()).split(" ");
    // The driver's cache would let PTX run without a compiler.
    return Machine.realCard()
        .env("CUDA_CACHE_DISABLE", 1)
        .command(programs.resolve("with_fault"))
        .add(faults.isEmpty() ? Arrays.asList() : Arrays.asList(each))
        .add("--", programs.resolve(program))
        .add(Arrays.asList(arguments))
        .run();
  }

  private static Runs truth(String faults) throws Exception {
    Outcome cubin = run(faults, "cubin");
    Outcome ptx = run(faults, "ptx");
    assertThat(cubin.err).doesNotContain("with_fault:");
    System.out.printf("%s: a cubin gives %s and PTX %s%n", faults, cubin.out, ptx.out);
    if (cubin.status == 0) {
      return ptx.status == 0 ? Runs.ALL : Runs.CUBINS;
    }
    return ptx.status == 0 ? Runs.PTX : Runs.NOTHING;
  }

  private static List<JsonObject> alarms(Outcome doctor) {
    return doctor.objects("findings").stream()
        .filter(finding -> !finding.get("severity").getAsString().equals("info"))
        .collect(Collectors.toList());
  }

  private static void agreesWithALaunch(String faults, Runs runs, String code, String words)
      throws Exception {
    assertThat(truth(faults)).isEqualTo(runs);
    Outcome plain = run(faults, "gpufacts", "doctor", "--json");
    Outcome tried = run(faults, "gpufacts", "doctor", "--try", "--json");
    for (Outcome doctor : Arrays.asList(plain, tried)) {
      assertThat(alarms(doctor)).as(doctor.out).isNotEmpty();
      JsonObject cause = alarms(doctor).get(0);
      System.out.println("  " + cause.get("severity") + " " + cause.get("summary"));
      assertThat(cause.get("code").getAsString()).as(doctor.out).isEqualTo(code);
      assertThat(cause.get("summary").getAsString()).contains(words);
    }
    tried.exited(runs == Runs.NOTHING ? 1 : 0);
    boolean passed =
        tried.objects("trial").stream()
            .anyMatch(gpu -> gpu.get("passed").toString().equals("true"));
    assertThat(passed).as(tried.out).isEqualTo(runs == Runs.PTX);
  }

  @ParameterizedTest
  @CsvSource({
    "cover=DRIVER/libnvidia-ptxjitcompiler.so.1, CUBINS, NO_PTX_COMPILER, ptxjitcompiler",
    "files=24, NOTHING, PROCESS_LIMIT, open files is 24",
    "refuse=41, NOTHING, SANDBOX_REFUSAL, 'Unix socket, and a seccomp filter'",
    "cover=/proc, NOTHING, SANDBOX_REFUSAL, /proc is not mounted",
    "files=12, NOTHING, PROCESS_LIMIT, open files is 12",
    "read-only=/proc, NOTHING, SANDBOX_REFUSAL, /proc is mounted read-only",
    "no-devices=/dev, NOTHING, SANDBOX_REFUSAL, nodev",
    "addresses=8589934592, NOTHING, PROCESS_LIMIT, address space is 8192 MiB",
    "data=33554432, NOTHING, PROCESS_LIMIT, data segment is 32 MiB",
    "user=4321 threads=1, NOTHING, PROCESS_LIMIT, threads is 1",
    "refuse=49, NOTHING, SANDBOX_REFUSAL, 'bind, and a seccomp filter'",
    "refuse=290, NOTHING, SANDBOX_REFUSAL, 'eventfd2, and a seccomp filter'",
    "refuse=16, NOTHING, SANDBOX_REFUSAL, 'ioctl, and a seccomp filter'",
    "refuse=32, NOTHING, SANDBOX_REFUSAL, 'dup, and a seccomp filter'",
    "cover=/dev/nvidia-uvm, NOTHING, DEVICE_NODES, /dev/nvidia-uvm",
    "set=CUDA_DISABLE_JIT=1, CUBINS, JIT_VARIABLES, CUDA_DISABLE_JIT",
    "set=CUDA_FORCE_JIT=1, PTX, JIT_VARIABLES, CUDA_FORCE_JIT",
    "set=CUDA_FORCE_JIT=1 set=CUDA_DISABLE_JIT=1, NOTHING, JIT_VARIABLES, CUDA_FORCE_JIT"
  })
  void faultIsNamed(String faults, Runs runs, String code, String words) throws Exception {
    agreesWithALaunch(faults, runs, code, words);
  }

  @ParameterizedTest
  @CsvSource({"20", "300"})
  void processThatHoldsTheMemoryIsNamed(String freeMebibytes) throws Exception {
    try (Daemon holder =
        Machine.realCard()
            .command(programs.resolve("cubin"), freeMebibytes)
            .startUntil("holding")) {
      String words = "process " + holder.await("process (\\d+)") + " (\"cubin\")";
      agreesWithALaunch("", Runs.NOTHING, "GPU_MEMORY_FULL", words);
      Machine.realCard().run(Cuda::ensureAvailable);
      Machine.realCard().binary("discover", "--healthy").succeeded();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "''",
    "user=4321",
    "no-network",
    "cover=/sys",
    "proc=subset=pid",
    "cover=DRIVER/libnvidia-ml.so.1",
    "cover=DRIVER/libnvidia-gpucomp.so",
    "locked=0",
    "addresses=14336000000",
    "refuse=239",
    "set=CUDA_MPS_PIPE_DIRECTORY=/tmp",
    "set=CUDA_INJECTION64_PATH=/nothing.so",
    "files=48",
    "read-only=/dev/shm",
    "set=CUDA_FORCE_JIT=1 set=CUDA_FORCE_PTX_JIT=0",
    "set=CUDA_DISABLE_JIT=1 set=CUDA_DISABLE_PTX_JIT=0"
  })
  void harmlessConditionRaisesNoAlarm(String faults) throws Exception {
    assertThat(truth(faults)).isEqualTo(Runs.ALL);
    assertThat(alarms(run(faults, "gpufacts", "doctor", "--json").succeeded())).isEmpty();
    Outcome tried = run(faults, "gpufacts", "doctor", "--try", "--json").succeeded();
    assertThat(alarms(tried)).isEmpty();
    assertThat(tried.objects("trial").get(0).get("passed").getAsBoolean()).isTrue();
  }

  @Test
  void trialLeavesNoContextAndSparesACardThatTheCallerHasFilled() throws Exception {
    Machine.realCard()
        .run(
            () -> {
              assertThat(Cuda.tryKernel().toString()).contains("A kernel ran on GPU 0");
              assertThat(RawCuda.hasPrimaryContext(0)).isFalse();

              RawCuda.setDevice(0);
              long pool = Cuda.memGetInfo().free - (20 << 20);
              RawCuda.require("cuMemAlloc_v2", new LongByReference(), pool);
              assertThat(Cuda.diagnose().has(Finding.GPU_MEMORY_FULL)).isFalse();
              Diagnosis tried = Cuda.tryKernel();
              assertThat(tried.toString()).contains("GPU 0 was not tried");
              assertThat(tried.isUsable()).isTrue();
            });
  }
}
