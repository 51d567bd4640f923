package ai.gpufacts.spark.internal.ui;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.spark.internal.record.EventWriter;
import ai.gpufacts.spark.internal.record.Recording;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ContentTest {
  private static final String HEALTHY = "The record holds no error";

  private final Recording recording = new Recording();

  private String page(String query) {
    Map<String, String> parameters = new HashMap<>();
    for (String pair : query.split("&amp;")) {
      parameters.put(pair.replaceFirst("=.*", ""), pair.replaceFirst(".*?=", ""));
    }
    return Content.of(recording.fleet, new Links("/base/gpus/"), parameters::get);
  }

  /** Returns the page behind the first link with this text. */
  private String follow(String page, String text) {
    Matcher link = Pattern.compile("href=\"/base/gpus/\\?([^\"]*)\">" + text + "<").matcher(page);
    assertThat(link.find()).as("a link %s in %s", text, page).isTrue();
    return page(link.group(1));
  }

  @Test
  void anEmptyFleetIsNotCalledHealthy() {
    recording.writer.started();
    assertThat(page("")).contains("No executor has reported its GPUs").doesNotContain(HEALTHY);
  }

  @Test
  void aFleetIsHealthyOnlyWhileItsRecordIsWhole() {
    recording.arrival(0, "H100").post();
    assertThat(page("")).contains(HEALTHY).doesNotContain("Problems and Differences");
    recording.writer.about("1", "arrived").post();
    assertThat(page("")).contains("could not be read").doesNotContain(HEALTHY);
  }

  @Test
  void oneReleaseWithTwoCudaVersionsIsADifference() {
    for (String version : new String[] {"12.2", "13.0"}) {
      EventWriter.Draft event = recording.arrival(version, "H100");
      event.body.put("driverCuda", version);
      event.post();
    }
    assertThat(page("")).contains("the drivers support are mixed").doesNotContain(HEALTHY);
  }

  @Test
  void anExecutorWithNoGpuIsAnErrorEvenWithoutAFinding() {
    recording.arrival(0, null).post();
    assertThat(page("")).contains("No GPU is usable on 1 executor").doesNotContain(HEALTHY);
  }

  @Test
  void textFromAnExecutorStaysTextInEveryView() {
    String text = "\"><i>&\u202e";
    EventWriter.Draft event = recording.arrival(text, text, text + "\n" + text);
    long number = event.share(text);
    event.body.put("driver", text).put("runtime", text).put("driverCuda", text);
    event
        .body
        .putArray("findings")
        .addObject()
        .put("code", text)
        .put("severity", text)
        .put("summary", number)
        .put("evidence", number)
        .put("remedy", number);
    event.addReport(text);
    event.post();
    event = recording.writer.about(text, "decided");
    event.body.put("workaround", text).put("applies", true);
    event.post();
    recording.writer.left(text, text);
    for (String query :
        new String[] {"", "executor=" + text, "find=" + text, "workaround=" + text}) {
      assertThat(page(query)).contains("&quot;&gt;&lt;i&gt;&amp; ").doesNotContain("<i>", "\u202e");
    }
  }

  @Test
  void aLargeFleetHasAShortPageThatLeadsToEveryExecutor() {
    for (int id = 0; id < 10_000; id++) {
      String[] warnings = id % 40 == 39 ? new String[] {"GPU-" + id + " is hot."} : new String[0];
      recording.arrival(id, id == 5000 ? "T4" : "H100", warnings).post();
    }
    String overview = page("");
    assertThat(overview.length()).isLessThan(10_000);
    assertThat(overview)
        .contains("mixed: T4 (compute capability 9.0) on ", ">1 executor<", ">9,999 executors<")
        .contains("GPU-39 is hot.", "The others differ in details");
    String hot = follow(overview, "250 executors");
    assertThat(hot)
        .contains("Executors (250)", "Page 1 of 3", "host-39<")
        .doesNotContain("host-9999<");
    assertThat(follow(follow(hot, "Last"), "9999")).contains("GPU-9999 is hot.");
    assertThat(follow(overview, "Show all 9,999 executors")).contains("Page 1 of 100");
    assertThat(page("find=500")).contains("host-500<", "host-1500<");
    assertThat(page("find=t4")).contains("Executors (1)", "host-5000<");
    assertThat(page("find=HOST-500")).contains("Executors (11)");
    assertThat(page("page=999999")).contains("Page 100 of 100");
  }

  @Test
  void aFleetInWhichNoTwoAreAlikeSaysWhatThePageLeavesOut() {
    for (int id = 0; id < 100; id++) {
      recording.arrival(id, "card " + id, "fault " + (char) ('\u4e00' + id)).post();
    }
    assertThat(page("")).contains("85 more problems", "75 more groups", "and 95 more");
  }
}
