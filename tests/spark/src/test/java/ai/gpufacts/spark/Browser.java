package ai.gpufacts.spark;

import ai.gpufacts.demo.Http;
import ai.gpufacts.support.Command;
import ai.gpufacts.support.Daemon;
import ai.gpufacts.support.Needs;
import ai.gpufacts.support.Places;
import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;

/** Headless Chromium, driven over the WebDriver protocol. */
final class Browser implements Closeable {
  private static final String FLAGS =
      "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
          + " --disable-component-update --disable-sync --disable-dev-shm-usage --no-proxy-server"
          // Spark 4's pages scroll smoothly, and a click would miss a link that is still moving.
          + " --force-prefers-reduced-motion --window-size=1280,1000";

  private final Path downloads = Places.newFolder();
  private final Daemon driver;
  private final String session;

  Browser() throws IOException, InterruptedException {
    List<String> flags = new ArrayList<>(Arrays.asList(FLAGS.split(" ")));
    flags.add("--user-data-dir=" + Places.newFolder());
    if (System.getProperty("user.name").equals("root")) {
      // Chromium does not start as root with its sandbox on.
      flags.add("--no-sandbox");
    }
    JsonObject options =
        object(
            "binary", Needs.program("chromium").toString(),
            "args", flags,
            "prefs", object("download.default_directory", downloads.toString()));
    JsonObject wishes = object("alwaysMatch", object("goog:chromeOptions", options));
    driver = new Command(Needs.program("chromedriver"), "--port=0").startUntil("successfully");
    try {
      String sessions =
          "http://127.0.0.1:" + driver.await("successfully on port (\\d+)\\.") + "/session";
      JsonElement opened = post(sessions, object("capabilities", wishes));
      session = sessions + "/" + opened.getAsJsonObject().get("sessionId").getAsString();
    } catch (IOException | AssertionError e) {
      driver.close();
      throw e;
    }
  }

  Browser open(String address) throws IOException {
    post(session + "/url", object("url", address));
    return this;
  }

  /** Clicks the first link with this text. */
  Browser click(String link) throws IOException {
    post(element("link text", link) + "/click", object());
    return this;
  }

  /** Types into the tab's search field and submits it. */
  Browser find(String text) throws IOException, InterruptedException {
    post(element("css selector", "#gpus input") + "/value", object("text", text));
    post(element("css selector", "#gpus button") + "/click", object());
    // A click waits for the page that a link opens, but not always for a form's.
    while (!evaluate("document.readyState + location.search")
        .getAsString()
        .startsWith("complete?find")) {
      Thread.sleep(100);
    }
    return this;
  }

  /** Returns the text that a reader sees in each element that the selector matches. */
  List<String> texts(String selector) throws IOException {
    List<String> texts = new ArrayList<>();
    evaluate("Array.from(document.querySelectorAll(arguments[0]), it => it.innerText)", selector)
        .getAsJsonArray()
        .forEach(text -> texts.add(text.getAsString().trim()));
    return texts;
  }

  String text(String selector) throws IOException {
    return String.join("\n", texts(selector));
  }

  JsonElement evaluate(String expression, String... arguments) throws IOException {
    return post(
        session + "/execute/sync", object("script", "return " + expression, "args", arguments));
  }

  /** Waits for a download, and moves it out of the way of the next one of that name. */
  Path downloaded(String name) throws IOException, InterruptedException {
    Path file = downloads.resolve(name);
    for (int attempt = 0; attempt < 600 && file.toFile().length() == 0; attempt++) {
      Thread.sleep(100);
    }
    return Files.move(file, Places.newFolder().resolve(name));
  }

  void screenshot(Path file) throws IOException {
    String png = valueOf(Http.get(session + "/screenshot")).getAsString();
    Files.createDirectories(file.getParent());
    Files.write(file, Base64.getDecoder().decode(png));
  }

  @Override
  public void close() throws IOException {
    try {
      Http.send("DELETE", session, null);
    } finally {
      driver.close();
    }
  }

  private String element(String strategy, String value) throws IOException {
    JsonElement found = post(session + "/element", object("using", strategy, "value", value));
    return session
        + "/element/"
        + found.getAsJsonObject().asMap().values().iterator().next().getAsString();
  }

  private static JsonElement post(String address, JsonObject body) throws IOException {
    return valueOf(Http.send("POST", address, body.toString(), "Content-Type", "application/json"));
  }

  private static JsonElement valueOf(Http answer) {
    return JsonParser.parseString(answer.text()).getAsJsonObject().get("value");
  }

  private static JsonObject object(Object... keysAndValues) {
    JsonObject object = new JsonObject();
    for (int index = 0; index < keysAndValues.length; index += 2) {
      object.add((String) keysAndValues[index], new Gson().toJsonTree(keysAndValues[index + 1]));
    }
    return object;
  }
}
