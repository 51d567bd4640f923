package ai.gpufacts.support;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A child process that runs until it is closed, such as a Spark worker. */
public final class Daemon implements AutoCloseable {
  private final Process process;
  private final Path log;

  private Daemon(Process process, Path log) {
    this.process = process;
    this.log = log;
  }

  static Daemon start(ProcessBuilder builder, String ready, int minutes)
      throws IOException, InterruptedException {
    Path log = Places.newFolder().resolve("log");
    Process process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    Daemon daemon = new Daemon(process, log);
    if (!daemon.prints(text -> text.contains(ready), minutes)) {
      daemon.close();
      throw new AssertionError(builder.command() + " did not get ready:\n" + daemon.log());
    }
    return daemon;
  }

  /** All that the process has printed so far. */
  public String log() throws IOException {
    return Texts.read(log);
  }

  /** Waits until the process prints a match of the pattern, and returns its first group. */
  public String await(String pattern) throws IOException, InterruptedException {
    Matcher match = Pattern.compile(pattern).matcher("");
    if (!prints(text -> match.reset(text).find(), 5)) {
      throw new AssertionError("the process did not print " + pattern + ", but:\n" + log());
    }
    return match.group(1);
  }

  /** Waits until the log passes the test. Returns false if the process or the time ends first. */
  private boolean prints(Predicate<String> test, int minutes)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    while (!test.test(log())) {
      if (process.waitFor(100, TimeUnit.MILLISECONDS)
          || System.nanoTime() - start > TimeUnit.MINUTES.toNanos(minutes)) {
        // The process may have printed during the wait.
        return test.test(log());
      }
    }
    return true;
  }

  /** Lets the process end its own children first, and kills it if that takes too long. */
  @Override
  public void close() {
    process.destroy();
    try {
      process.waitFor(30, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    process.destroyForcibly();
  }
}
