package ai.gpufacts.spark;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.demo.LocalCluster;
import ai.gpufacts.spark.internal.record.FleetEvent;
import ai.gpufacts.spark.internal.record.RecordedExecutor;
import ai.gpufacts.spark.internal.record.RecordedFleet;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.StandIn;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedactionTest {
  /** The plugin, with a copy kept of each message that reaches the driver. */
  public static final class Tapped implements SparkPlugin, DriverPlugin {
    static final List<String> MESSAGES = new CopyOnWriteArrayList<>();

    private final DriverPlugin driver = new GpuFactsPlugin().driverPlugin();

    @Override
    public DriverPlugin driverPlugin() {
      return this;
    }

    @Override
    public ExecutorPlugin executorPlugin() {
      return new GpuFactsPlugin().executorPlugin();
    }

    @Override
    public Map<String, String> init(SparkContext spark, PluginContext context) {
      return driver.init(spark, context);
    }

    @Override
    public Object receive(Object message) throws Exception {
      MESSAGES.add(new String((byte[]) message, ISO_8859_1));
      return driver.receive(message);
    }

    @Override
    public void shutdown() {
      driver.shutdown();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "LIBRARY, /a/b/lib/:/c, in /a/b/lib/libcuda.so and /c, in #libcuda.so and #",
    "LIBRARY, /a/b/lib, a toolkit in /a/b, a toolkit in #",
    "executorEnv, /c, '\"/c\"', '\"#\"'",
    "LIBRARY, 0, LD_LIBRARY_PATH=0. CUDA 13.0 on sm_90, LD_LIBRARY_PATH=#. CUDA 13.0 on sm_90",
    "moon, /moon base:/c, /moon base/x and /c, #/x and #",
    "moon, /c, the moon in /opt/moon/x and /c, the moon in # and /c"
  })
  void aHiddenValueIsHiddenWhereverItShows(String regex, String value, String text, String shown) {
    Redaction redaction = Redaction.of(new SparkConf(false).set(Redaction.OF_VALUES, regex));
    Map<String, String> variables = Collections.singletonMap("LD_LIBRARY_PATH", value);
    assertThat(
            redaction.hiding(redaction.valuesToHide(variables, Arrays.asList("/a/b"))).apply(text))
        .isEqualTo(shown.replace("#", Redaction.HIDDEN));
  }

  @Test
  void theFilesToCheckAreHiddenAsSparkHidesTheSetting() {
    SparkConf conf = new SparkConf(false).set(Settings.CHECK, "plain.jar, tokenizer.jar");
    assertThat(Redaction.of(conf).apply("plain.jar fails")).isEqualTo(Redaction.HIDDEN + " fails");
  }

  @Test
  void aBadPatternIsRefusedByName() {
    assertThatThrownBy(() -> Redaction.of(new SparkConf(false).set(Redaction.OF_PARTS, "(")))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageStartingWith(Redaction.OF_PARTS);
  }

  @Test
  @ReleaseCheck
  void theRecordObeysSparksSettingsAndNoReportIsSentWithoutOne() throws Exception {
    StandIn driver = new StandIn("gpu 9.0");
    LocalCluster.machine("")
        .searchFirst(driver.folder)
        .env("NOT_IN_A_REPORT", driver.folder)
        .withoutKernelFiles()
        .env("CUDA_HOME", "/absent/secret-plan")
        .env("CUDA_PATH", "/absent/moonshot")
        .env("CUDA_DEVICE_ORDER", "PCI_BUS_ID")
        .run(
            () -> {
              SparkConf unseen =
                  LocalCluster.localMode().set("spark.plugins", Tapped.class.getName());
              new JavaSparkContext(unseen).close();
              assertThat(Tapped.MESSAGES)
                  .singleElement()
                  .asString()
                  .doesNotContain("gpufacts-machine");

              for (String shown : recordedUnder(LocalCluster.localMode())) {
                assertThat(shown)
                    .contains(Redaction.HIDDEN, "moonshot", "GPU-51a7")
                    .doesNotContain("secret-plan");
              }
              SparkConf chosen =
                  LocalCluster.localMode()
                      .set(Redaction.OF_VALUES, "CUDA_PATH|DEVICE_ORDER|NOT_IN_A")
                      .set(Redaction.OF_PARTS, "GPU-51a7\\S+|plan");
              for (String shown : recordedUnder(chosen)) {
                assertThat(shown)
                    .contains("/absent/secret-" + Redaction.HIDDEN)
                    .doesNotContain("moonshot", "GPU-51a7", "PCI_BUS_ID", "a driver/");
              }
              for (String shown :
                  recordedUnder(LocalCluster.localMode().set(Redaction.OF_VALUES, "."))) {
                assertThat(shown).doesNotContain("/absent", "a driver/", "GPU-51a7");
              }
            });
  }

  /** Returns the plugin's lines of the event log, and the report that is packed in them. */
  private static List<String> recordedUnder(SparkConf conf) throws Exception {
    Path logs = Places.newFolder();
    conf.set("spark.eventLog.enabled", "true").set("spark.eventLog.dir", logs.toUri().toString());
    conf.set("spark.eventLog.compress", "false").set("spark.eventLog.rolling.enabled", "false");
    Path log;
    try (JavaSparkContext spark = new JavaSparkContext(conf)) {
      log = logs.resolve(spark.sc().applicationId());
    }
    RecordedFleet fleet = new RecordedFleet();
    StringBuilder lines = new StringBuilder();
    for (String line : Files.readAllLines(log)) {
      if (line.contains(FleetEvent.class.getName())) {
        fleet.read(new ObjectMapper().readTree(line));
        lines.append(line);
      }
    }
    RecordedExecutor executor = fleet.executors().get(0);
    Path report = Files.write(logs.resolve("report.json"), executor.report().getBytes(UTF_8));
    assertThat(
            Machine.host()
                .binary("doctor", "--json", "--from", report)
                .succeeded()
                .objects("findings"))
        .as("the findings of the report that opened")
        .extracting(finding -> finding.get("code").getAsString())
        .containsExactly(executor.notes().stream().map(note -> note.code).toArray(String[]::new));
    return Arrays.asList(lines.toString(), executor.report());
  }
}
