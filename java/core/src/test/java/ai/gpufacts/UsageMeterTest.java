package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.RawCuda;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The meter against the stand-in driver. How samples are summed up has Rust tests. */
class UsageMeterTest {
  private static int samplers() {
    return NativeThreads.named("gpufacts-usage").size();
  }

  @Test
  void oneThreadServesTheOpenMetersAndMakesNoContext() throws Exception {
    Machine.simulated("gpu 9.0", "load 30", "process 4000001 2048", "gpu 9.0")
        .run(
            () -> {
              UsageMeter meter = UsageMeter.start();
              try (UsageMeter other = UsageMeter.start(Cuda.getDevices().subList(1, 2))) {
                Thread.sleep(700);
                assertThat(samplers()).isOne();
                assertThat(other.lap().gpus().get(0).powerThrottled().get()).isPositive();
              }
              Usage usage = meter.read();
              Usage.Gpu first = usage.gpus().get(0);
              assertThat(first.busyPercent()).hasValue(30);
              assertThat(first.peakMemoryBytes()).hasValue(2048L << 20);
              assertThat(first.energyJoules().getAsDouble())
                  .isCloseTo(0.0705 * usage.span().toMillis(), within(35.0));
              assertThat(first.powerThrottled()).contains(Duration.ZERO);
              assertThat(first.processes().get(0).pid()).isEqualTo(4000001);
              assertThat(usage.toString()).contains("30%", "whichever process did it");
              assertThat(RawCuda.hasPrimaryContext(0)).isFalse();

              meter.close();
              meter.close();
              assertThatThrownBy(meter::read).isInstanceOf(IllegalStateException.class);
              while (samplers() > 0) {
                Thread.sleep(10);
              }
            });
  }

  @Test
  void whatIsRefusedOrHungIsAbsentWithItsReason() throws Exception {
    JsonObject instance =
        Machine.simulated("gpu 9.0", "mig 1")
            .binary("usage", "--seconds=0.5", "--json")
            .exited(1)
            .objects("gpus")
            .get(0);
    assertThat(
            instance.get("busyPercent").isJsonNull() && instance.get("energyJoules").isJsonNull())
        .isTrue();
    assertThat(instance.get("absent").toString()).contains("MIG instance");
    assertThat(
            Machine.simulated("hang nvmlDeviceGetSamples", "gpu 9.0")
                .binary("usage", "--seconds=0.1")
                .exited(1)
                .out)
        .contains("unknown, since NVML did not answer")
        .doesNotContain("0%", " 0 J");
  }

  @Test
  void aroundAProgramItKeepsToStandardErrorAndPassesTheStatusOn() throws Exception {
    String script = "echo out; sleep 0.5; exit 7";
    Outcome measured =
        Machine.simulated("gpu 9.0", "load 100")
            .binary("usage", "--", "sh", "-c", script)
            .exited(7);
    assertThat(measured.out).isEqualTo("out\n");
    assertThat(measured.err).contains("100%", "#");
    assertThat(Machine.withoutDriver().jar("usage", "--", "sh", "-c", script).exited(7).err)
        .contains("No GPU is measured");
    Machine.withoutDriver().binary("usage").exited(1);
    Machine.simulated("gpu 9.0").binary("usage", "--", "no-such-program").exited(2);
  }

  @Test
  void holdersThatCannotBeSeenAreCounted() throws Exception {
    Machine machine = Machine.simulated("gpu 9.0", "figure held 9000", "process 4000001 1000");
    assertThat(machine.binary("devices", "--api=cuda").succeeded().out)
        .contains(
            "process 4000001 with 1000 MiB; processes that cannot be seen from here with 8000 MiB");
    machine.run(
        () -> {
          GpuProcesses holders = Cuda.getCurrentDevice().processes();
          assertThat(holders.get(0).isThisProcess()).isFalse();
          assertThat(holders.get(0).name()).isEmpty();
          assertThat(holders.unseenMemoryBytes()).hasValue(8000L << 20);
        });
  }

  private static JsonObject json(Map<String, Object> map) {
    return new GsonBuilder().serializeNulls().create().toJsonTree(map).getAsJsonObject();
  }

  @Test
  void theMapsHoldWhatTheJsonDoes() throws Exception {
    Machine machine = Machine.simulated("gpu 9.0", "figure events 36", "gpu 6.0");
    String status =
        machine
            .binary("devices", "--api=cuda", "--json")
            .objects("devices")
            .get(0)
            .get("status")
            .toString();
    machine.run(
        () -> {
          assertThat(json(CudaDevice.of(0).status().toMap()))
              .isEqualTo(JsonParser.parseString(status));
          Diagnosis diagnosis = Cuda.diagnose();
          JsonObject whole = JsonParser.parseString(diagnosis.toJson()).getAsJsonObject();
          assertThat(diagnosis.findings()).isNotEmpty();
          assertThat(whole.asMap()).containsAllEntriesOf(json(diagnosis.toMap()).asMap());
        });
  }
}
