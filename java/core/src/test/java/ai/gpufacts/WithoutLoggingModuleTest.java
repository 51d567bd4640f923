package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Outcome;
import org.junit.jupiter.api.Test;

/** A runtime that jlink made may lack the module java.logging. */
class WithoutLoggingModuleTest {
  private static void ask() {
    if (Cuda.isAvailable()) {
      System.out.print(Cuda.getComputeCapabilityMajor() + " " + Devices.list().all().size());
    }
  }

  private static Machine onJavaBaseAlone(Machine machine) {
    Needs.that(!System.getProperty("java.version").startsWith("1."), "a JVM with modules");
    return machine.jvmOption("--limit-modules=java.base");
  }

  @Test
  void questionsThatLogAreAnswered() throws Exception {
    Outcome jvm =
        onJavaBaseAlone(Loaders.without(Machine.simulated("gpu 6.1", "gpu 9.0")))
            .run(WithoutLoggingModuleTest::ask);
    assertThat(jvm.out).isEqualTo("9 2");
    assertThat(jvm.err).isEmpty();
  }

  @Test
  void aMistypedPathIsStillReported() throws Exception {
    Outcome jvm =
        onJavaBaseAlone(Machine.host())
            .jvmOption("-Dgpufacts.library=/no/such/library.so")
            .run(WithoutLoggingModuleTest::ask);
    assertThat(jvm.err).containsOnlyOnce("/no/such/library.so");
  }
}
