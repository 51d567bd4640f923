package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.StandIn;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RequirementTest {
  private static final Path H100 = Places.checkout("tests/reports/v1-h100.json");

  @Test
  void theCapabilityAndTheDriverAreJudgedWithoutStartingCuda() throws Exception {
    StandIn driver = new StandIn("level 12020", "gpu 7.5");
    driver
        .machine()
        .run(
            () -> {
              Map<String, Requirement> builds = new LinkedHashMap<>();
              builds.put("cu130", Requirement.parse("cuda=13.0, sm_75"));
              builds.put("cu118", Requirement.parse("cuda=11.8, sm_70"));
              builds.put("cu128", Requirement.parse("CUDA = 12.8, SM_75, capability >= 7"));
              assertThat(Requirement.best(builds)).contains("cu128");
              assertThat(builds.get("cu130").unmet())
                  .singleElement()
                  .asString()
                  .contains("Install driver 580");
              assertThat(Requirement.parse("driver>=535").isMet()).isTrue();
            });
    assertThat(driver.calls()).doesNotContain("cuInit");
  }

  @Test
  void noDriverIsAdvisedForACardThatTheBuildsCudaHasDropped() throws Exception {
    assertThat(Machine.simulated("level 11040", "gpu 6.0").binary("require", "cuda=13.5").out)
        .contains("capability 6.0 is 12.9. Use a build for CUDA 11.")
        .doesNotContain("Install");
  }

  @Test
  void everyVisibleCardMustDo() throws Exception {
    Machine machine =
        Machine.simulated(
            "gpu 7.5", "name Tesla T4", "gpu 7.5", "name GeForce GTX 1650", "memory 4294967296");
    assertThat(machine.binary("require", "gpus>=2, memory>=4GB, fp16").succeeded().out)
        .contains("is met");
    assertThat(
            machine
                .binary("require", "gpus>=3, memory>=8GiB, tensor_cores, driver>=600")
                .exited(1)
                .out)
        .contains("gpus>=3: ", "4.00 GiB of the GeForce", "GTX 1650 is not known", "release 580")
        .doesNotContain("T4");
  }

  @Test
  void aMachineWithoutAGpuOrWithoutOurLibraryMeetsNothingAndThrowsNothing() throws Exception {
    for (Machine machine :
        new Machine[] {Machine.withoutDriver(), Machine.host().jvmOption("-Dos.name=Mac OS X")}) {
      machine.run(
          () -> {
            Requirement any = Requirement.parse("gpus>=1");
            assertThat(any.unmet()).hasSize(1);
            assertThat(Requirement.best(Collections.singletonMap("gpu", any))).isEmpty();
          });
    }
  }

  @Test
  void aBadTextThatCouldNotBeCheckedAtFirstIsRefusedLater() throws Exception {
    Machine.simulated("gpu 9.0")
        .jvmOption("-Dgpufacts.tmpdir=/no/such")
        .run(
            () -> {
              Requirement bad = Requirement.parse("vram>=1GiB");
              System.clearProperty("gpufacts.tmpdir");
              assertThatIllegalArgumentException()
                  .isThrownBy(bad::isMet)
                  .withMessageContaining("vram>=1GiB");
            });
  }

  @Test
  void aMissingReportIsNoSuchFile() throws Exception {
    Path gone = Places.newFolder().resolve("gone.json");
    assertThatThrownBy(() -> Requirement.parse("fp8").unmet(gone))
        .isInstanceOf(NoSuchFileException.class);
  }

  @Test
  void savedMachinesAreJudgedEachByName() throws Exception {
    Path a10 = Places.checkout("tests/reports/v1-modelled-healthy.json");
    assertThat(
            Machine.host()
                .binary("require", "fp8", "--from", H100, "--from", a10, "--json")
                .exited(1)
                .json()
                .getAsJsonArray("unmet")
                .toString())
        .contains("v1-modelled-healthy.json", "8.9 or higher")
        .doesNotContain("h100");
    assertThat(Machine.host().binary("require", "fp9").exited(2).err).contains("\"fp9\"");
    assertThatThrownBy(() -> Requirement.parse("sm_80, vram>=1GiB"))
        .hasMessageContaining("vram>=1GiB");
  }

  @Test
  void javaAndTheNativeLibraryKnowTheSameFeatures() throws Exception {
    Machine.simulated("gpu 5.0")
        .run(
            () -> {
              for (Feature feature : Feature.values()) {
                assertThat(Requirement.parse(feature.name()).unmet().toString())
                    .contains("of " + feature.minimum() + " or higher");
              }
            });
    assertThat(Requirement.parse("fp8, memory>=79GiB").unmet(H100)).isEmpty();
  }
}
