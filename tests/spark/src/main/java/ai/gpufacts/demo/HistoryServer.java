package ai.gpufacts.demo;

import ai.gpufacts.support.Command;
import ai.gpufacts.support.Daemon;
import ai.gpufacts.support.Places;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Spark's own History Server, in a process of its own on the loopback address. */
public final class HistoryServer implements Closeable {
  private final Daemon process;

  /**
   * Starts a server.
   *
   * @param hasPlugin whether it has the Spark jar of gpufacts. It never has the main jar.
   * @param settings Spark's, each as {@code key=value}
   */
  public HistoryServer(Path logs, boolean hasPlugin, String... settings)
      throws IOException, InterruptedException {
    List<String> classPath = new ArrayList<>();
    for (String entry : Places.classPath().split(File.pathSeparator)) {
      boolean isSparks = entry.endsWith(".jar") && !entry.contains("/build/libs/");
      if (isSparks || hasPlugin && entry.matches(".*/gpufacts-spark-[^/]*\\.jar")) {
        classPath.add(entry);
      }
    }
    Command server =
        LocalCluster.machine("")
            .java((Object[]) LocalCluster.QUICK_JVM.split(" "))
            .add("-Dspark.history.ui.port=0")
            .add("-Dspark.history.fs.logDirectory=" + logs.toUri())
            .add("-cp", String.join(File.pathSeparator, classPath));
    Arrays.stream(settings).forEach(setting -> server.add("-D" + setting));
    process =
        server
            .add("org.apache.spark.deploy.history.HistoryServer")
            .startUntil("Bound HistoryServer");
  }

  /** Waits until the server lists an application, and returns the address of its pages. */
  public String application(String id) throws IOException, InterruptedException {
    String root = "http://127.0.0.1:" + process.await("Bound HistoryServer .*http://\\S+:(\\d+)");
    for (int attempt = 0; Http.get(root + "/api/v1/applications/" + id).status != 200; attempt++) {
      if (attempt == 1000) {
        throw new AssertionError("the server does not list " + id + ":\n" + log());
      }
      Thread.sleep(200);
    }
    return root + "/history/" + id;
  }

  public String log() throws IOException {
    return process.log();
  }

  @Override
  public void close() {
    process.close();
  }
}
