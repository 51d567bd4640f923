package ai.gpufacts.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import ai.gpufacts.support.Places;
import ai.gpufacts.support.Texts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;

/** Fills a History Server's folder with the checked-in log, and with what can become of one. */
final class StoredLogs {
  private static final String EVENT = "internal.record.FleetEvent\",";

  private final Path folder;
  private final String log = Texts.read(Places.checkout("tests/event-logs/v1.jsonl"));

  StoredLogs(Path folder) throws IOException {
    this.folder = folder;
    add("v1", "", text -> text);
    add("newer", "", text -> text.replace(EVENT + "\"version\":1", EVENT + "\"version\":2"));
    add(
        "extended",
        "",
        text ->
            text.replace(EVENT, EVENT + "\"later\":{\"a\":[1.5,null]},\"none\":null,")
                .replace("\"capability\":", "\"later\":[],\"capability\":")
                .replace("\"kind\":\"started\"", "\"kind\":\"later\""));
    add("cut", ".inprogress", text -> text.substring(0, text.indexOf("\"kind\":\"refused\"")));
    add("unrecorded", "", text -> text.replaceAll("(?m)^.*FleetEvent.*\n", ""));
    addRolling("compacted");
    Files.write(
        folder.resolve("h200"),
        named(Texts.read(Places.checkout("tests/event-logs/v1-h200-usage.jsonl")), "h200")
            .getBytes(UTF_8));
  }

  private void add(String id, String suffix, UnaryOperator<String> change) throws IOException {
    Files.write(folder.resolve(id + suffix), change.apply(named(log, id)).getBytes(UTF_8));
  }

  /** The first of its two files has all but the last event, and the server will compact it. */
  private void addRolling(String id) throws IOException {
    Path files = Files.createDirectory(folder.resolve("eventlog_v2_" + id));
    List<String> lines = Arrays.asList(named(log, id).split("\n"));
    int last = lines.size() - 1;
    Files.write(files.resolve("events_1_" + id), lines.subList(0, last));
    Files.write(files.resolve("events_2_" + id), lines.subList(last, lines.size()));
    Files.createFile(files.resolve("appstatus_" + id));
  }

  /** Waits for the server to compact that log, and returns what it has made of the first file. */
  String compacted() throws IOException, InterruptedException {
    Path first = folder.resolve("eventlog_v2_compacted/events_1_compacted");
    for (int attempt = 0; attempt < 600 && Files.exists(first); attempt++) {
      Thread.sleep(100);
    }
    return Texts.read(first.resolveSibling(first.getFileName() + ".compact"));
  }

  private static String named(String log, String id) {
    return log.replaceFirst("\"App ID\":\"[^\"]*\"", "\"App ID\":\"" + id + "\"");
  }
}
