package ai.gpufacts.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A child process, run to its end under a deadline. */
public final class Command {
  private final ProcessBuilder builder = new ProcessBuilder(new ArrayList<String>());
  private byte[] input = {};
  private int deadlineMinutes = 10;

  public Command(Object... words) {
    add(words);
  }

  public Command add(Object... words) {
    return add(Arrays.asList(words));
  }

  public Command add(List<?> words) {
    words.forEach(word -> builder.command().add(word.toString()));
    return this;
  }

  /** Sets variables. A null value removes one. */
  public Command env(Map<String, String> variables) {
    variables.forEach((name, value) -> builder.environment().compute(name, (key, old) -> value));
    return this;
  }

  public Command in(Path folder) {
    builder.directory(folder.toFile());
    return this;
  }

  public Command withinMinutes(int minutes) {
    deadlineMinutes = minutes;
    return this;
  }

  Command input(byte[] bytes) {
    input = bytes.clone();
    return this;
  }

  public Outcome run() throws IOException, InterruptedException {
    Path streams = Places.newFolder();
    Path out = streams.resolve("out");
    Path err = streams.resolve("err");
    builder.redirectInput(Files.write(streams.resolve("in"), input).toFile());
    long start = System.nanoTime();
    Process process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    if (!process.waitFor(deadlineMinutes, TimeUnit.MINUTES)) {
      process.destroyForcibly().waitFor();
      throw new AssertionError(
          builder.command() + " did not end:\n" + Texts.read(out) + Texts.read(err));
    }
    double millis = (System.nanoTime() - start) / 1e6;
    return new Outcome(process.exitValue(), Texts.read(out), Texts.read(err), millis);
  }

  /** Starts a server, and returns once it has printed {@code ready}. */
  public Daemon startUntil(String ready) throws IOException, InterruptedException {
    return Daemon.start(builder, ready, deadlineMinutes);
  }
}
