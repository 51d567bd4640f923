package ai.gpufacts.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.demo.HistoryServer;
import ai.gpufacts.demo.Http;
import ai.gpufacts.demo.LocalCluster;
import ai.gpufacts.support.Daemon;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.apache.spark.package$;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * The tab in a real browser, on a live application and then in a History Server. The tests share
 * those processes, and leave screenshots in this project's build/screenshots.
 */
@ReleaseCheck
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class GpuTabTest {
  private static final int WHILE_LIVE = 1;

  private final Deque<AutoCloseable> running = new ArrayDeque<>();
  private Browser browser;
  private Daemon application;
  private String id;
  private String live;
  private Path logs;
  private StoredLogs stored;
  private HistoryServer history;

  private <T extends AutoCloseable> T started(T process) {
    running.push(process);
    return process;
  }

  @BeforeAll
  void startApplicationAndBrowser() throws Exception {
    logs = Places.newFolder();
    StandIn cards =
        new StandIn(
            "gpu 9.0",
            "name <script>",
            "figure rows-failed 1",
            "load 80",
            "process 1 100",
            "gpu 6.0",
            "gpu 5.0",
            "name <b>old");
    application =
        started(
            LocalCluster.machine("")
                .searchFirst(cards.folder)
                .withoutKernelFiles()
                .java(
                    "-XX:TieredStopAtLevel=1",
                    "-cp",
                    Places.classPath(),
                    TabApplication.class.getName(),
                    logs.toUri())
                .startUntil(""));
    browser = started(new Browser());
    live = application.await("(?m)^id .*, at (\\S+)\\.$");
    id = application.await("(?m)^id (.*),");
    application.await("(stops)\\. This executor is unfit");
  }

  @AfterAll
  void stopAll() throws Exception {
    while (!running.isEmpty()) {
      running.pop().close();
    }
  }

  /** Ends the application and starts the History Server, unless that has been done. */
  private String history(String application) throws Exception {
    if (history == null) {
      this.application.close();
      stored = new StoredLogs(logs);
      history =
          started(
              new HistoryServer(
                  logs,
                  true,
                  "spark.history.ui.acls.enable=true",
                  "spark.history.retainedApplications=1",
                  "spark.history.store.path=" + Places.newFolder(),
                  "spark.history.store.hybridStore.diskBackend=LEVELDB",
                  // Spark 4 would compress the compacted file, and name it as if it were plain.
                  "spark.eventLog.compress=false",
                  "spark.history.fs.eventLog.rolling.maxFilesToRetain=1",
                  "spark.history.fs.eventLog.rolling.compaction.score.threshold=0"));
    }
    return history.application(application);
  }

  private void screenshot(String name) throws IOException {
    String file = name + "-" + package$.MODULE$.SPARK_VERSION() + ".png";
    browser.screenshot(Places.checkout("tests/spark/build/screenshots").resolve(file));
  }

  private void assertShowsTheApplication(String pages, String screenshot) throws Exception {
    assertShowsUsage(pages);
    browser.open(pages + "/environment/").click("GPUs");
    screenshot(screenshot);
    assertThat(browser.texts(".nav-item.active")).containsExactly("GPUs");
    assertThat(
            browser
                .evaluate("getComputedStyle(document.querySelector('#gpus td')).borderLeftStyle")
                .getAsString())
        .as("the border that Spark's style sheet gives a cell")
        .isEqualTo("solid");
    assertThat(browser.texts("#gpus h4").get(0)).isEqualTo("Problems and Differences");
    assertThat(browser.text(".gpus-concerns"))
        .contains(
            "The cards are mixed: <script> (compute capability 9.0) on 1 executor",
            "minComputeCapability is 6.0");
    assertThat(browser.texts(".gpus-group h5"))
        .containsExactly(
            "1 x <script> (compute capability 9.0), 16.0 GiB, driver " + StandIn.RELEASE,
            "1 x Simulated GPU sm_60 (compute capability 6.0), 16.0 GiB, driver "
                + StandIn.RELEASE);
    assertThat(browser.text(".gpus-findings"))
        .contains("MIXED_GPUS", "Take the card out of service");
    assertThat(browser.texts(".gpus-concerns tr"))
        .as("the sick card is an error only for the executor that holds it")
        .filteredOn(row -> row.startsWith("Error"))
        .singleElement()
        .asString()
        .contains("GPU_MEMORY_FAULT", "Executor ");
    assertThat(browser.text(".gpus-refused"))
        .contains("is unfit", "1 x <b>old (compute capability 5.0)", "127.0.0.1", "below");
    assertThat(browser.text(".gpus-workarounds"))
        .contains("row-by-row", "sm_60")
        .doesNotContain("<script>");
    assertThat(browser.texts("#gpus script, #gpus b")).isEmpty();

    String executor = browser.texts(".gpus-executors td").get(0);
    Path report = browser.click("Download").downloaded("executor-" + executor + ".json");
    assertThat(Machine.host().binary("doctor", "--from", report).out)
        .contains("<script>", "MIXED_GPUS", "GPU_MEMORY_FAULT");

    String uuid = browser.texts(".gpus-executors td").get(4);
    assertThat(browser.find(uuid).texts(".gpus-executors td:first-child"))
        .containsExactly(executor);
    assertThat(browser.click(executor).text("#gpus"))
        .contains(
            "1 x <script> (compute capability 9.0)",
            uuid,
            "Workarounds that stayed off: row-by-row");
    assertThat(browser.texts("#gpus script, #gpus b")).isEmpty();

    String typed = "<a & \"b\">";
    browser.open(pages + "/gpus/").find(typed);
    assertThat(
            browser
                .evaluate("document.querySelector('#gpus input[name=find]').value")
                .getAsString())
        .isEqualTo(typed);
    assertThat(browser.open(pages + "/gpus/").find("127").texts(".gpus-executors td:first-child"))
        .contains(executor);
  }

  private void assertShowsUsage(String pages) throws Exception {
    for (int attempt = 0;
        attempt < 120
            && browser.open(pages + "/gpus/").texts(".gpus-stages, .gpus-chart").size() < 2;
        attempt++) {
      Thread.sleep(500);
    }
    assertThat(browser.text(".gpus-use")).contains("They were busy for");
    assertThat(browser.text(".gpus-stages")).contains("Tasks failed.");
    assertThat(browser.text(".gpus-failures")).contains("out of memory", "<script>");
    assertThat(Http.get(pages + "/gpus/usage/").text())
        .contains("\"busyPercent\"", "out of memory");
  }

  /** With {@code doAs}, Spark judges a request as that user's. */
  private static void assertOnlyAViewerIsLetIn(String pages) throws IOException {
    for (String page : Arrays.asList("/gpus/?", "/gpus/usage/?", "/gpus/report/?executor=0&")) {
      assertThat(Http.get(pages + page + "doAs=viewer").status).isEqualTo(200);
      assertThat(Http.get(pages + page + "doAs=stranger").status).isEqualTo(403);
    }
  }

  @Test
  @Order(WHILE_LIVE)
  void theLiveTabShowsTheFleetBehindAProxysBasePath() throws Exception {
    try (BasePathProxy proxy = new BasePathProxy(live)) {
      assertShowsTheApplication(proxy.address(), "live");
    }
  }

  @Test
  @Order(WHILE_LIVE)
  void theLiveTabObeysSparksAccessControl() throws Exception {
    assertOnlyAViewerIsLetIn(live);
  }

  @Test
  @Order(WHILE_LIVE)
  void badRequestsAreAnsweredWithTheirCause() throws Exception {
    Http absent = Http.get(live + "/gpus/report/?executor=99");
    assertThat(absent.status).isEqualTo(404);
    assertThat(new String(absent.body, UTF_8)).contains("no such executor");
    assertThat(Http.get(live + "/gpus/report/").status).isEqualTo(404);
    assertThat(Http.send("TRACE", live + "/gpus/report/", null).status).isEqualTo(405);
    assertThat(Http.get(live + "/gpus/?page=last").status).isEqualTo(400);
  }

  @Test
  void theHistoryServerShowsTheSameAndObeysTheApplicationsAccessControl() throws Exception {
    assertShowsTheApplication(history(id), "history");
    assertOnlyAViewerIsLetIn(history(id));
  }

  private String tabOf(String application) throws Exception {
    return browser.open(history(application) + "/gpus/").text("#gpus");
  }

  @Test
  void theCheckedInLogOfVersion1OpensWhole() throws Exception {
    String tab = tabOf("v1");
    screenshot("v1");
    assertThat(browser.texts("#gpus .alert")).isEmpty();
    assertThat(tab)
        .contains(
            "Executors by Card and Driver (12)",
            "The drivers are mixed",
            "GPU_MEMORY_FAULT",
            "both hold",
            "The record holds no usage",
            "Spark has removed 1 of these executors",
            "Refused Executors (2)",
            "rows-on-cpu");
    byte[] report = Http.get(history("v1") + "/gpus/report/?executor=1").body;
    Path file = Files.write(Places.newFolder().resolve("report.json"), report);
    assertThat(Machine.host().binary("doctor", "--from", file).succeeded().out).contains("H100");
  }

  @Test
  void laterKeysCompactionAndTheDiskStoreChangeNothing() throws Exception {
    String whole = tabOf("v1");
    assertThat(tabOf("extended")).isEqualTo(whole);
    assertThat(stored.compacted()).doesNotContain("SparkListenerExecutorRemoved");
    assertThat(tabOf("compacted")).isEqualTo(whole);

    // The server keeps one application in memory, so it now opens the first from its disk store.
    assertThat(tabOf("v1")).isEqualTo(whole);
    assertThat(history.log()).containsOnlyOnce("/v1 to re-build UI");
  }

  @Test
  void theLogOfARealCardShowsAnIdleStageABusyOneAndOneThatRanOutOfMemory() throws Exception {
    tabOf("h200");
    screenshot("h200");
    List<String> stages = browser.texts(".gpus-stages tbody tr");
    assertThat(stages.get(0)).contains("idle", "The GPUs were held and idle.");
    assertThat(stages.get(1))
        .contains("busy")
        .containsPattern("(9\\d|100)%")
        .doesNotContain("idle");
    assertThat(stages.get(2)).contains("Tasks failed.");
    assertThat(browser.text(".gpus-failures")).contains("out of memory");
  }

  @Test
  void aCutOffLogShowsWhatItHas() throws Exception {
    assertThat(tabOf("cut")).contains("H100").doesNotContain("Refused");
  }

  @Test
  void aNewerVersionIsRefusedByName() throws Exception {
    assertThat(tabOf("newer")).contains("has version 2", "up to version 1").doesNotContain("H100");
  }

  @Test
  void anApplicationThatRanWithoutThePluginHasNoTab() throws Exception {
    assertThat(Http.get(history("unrecorded") + "/jobs/").text()).doesNotContain("/gpus/");
  }

  @Test
  void aHistoryServerWithoutTheJarStillOpensTheApplication() throws Exception {
    history(id);
    try (HistoryServer plain = new HistoryServer(logs, false)) {
      // The job's end is later in the log than most of the plugin's events.
      assertThat(Http.get(plain.application(id) + "/jobs/").text())
          .contains("Completed Jobs")
          .doesNotContain("/gpus/");
      assertThat(plain.log()).doesNotContain(" ERROR ");
    }
  }
}
