package ai.gpufacts.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Measures this process's memory, threads and file descriptors, to catch leaks. */
public final class Footprint {
  /**
   * The growth that is allowed, for the JIT's sake. It amounts to 42 bytes a call over 100,000
   * calls, and 4 kB a call over 1,000.
   */
  private static final long SLACK_KILOBYTES = 4096;

  private final int threads = count("/proc/self/task");
  private final int descriptors = count("/proc/self/fd");
  private final long residentKilobytes = residentKilobytes();

  private Footprint() throws IOException {}

  public static long residentKilobytes() throws IOException {
    String line =
        Files.readAllLines(Paths.get("/proc/self/status")).stream()
            .filter(entry -> entry.startsWith("VmRSS:"))
            .findFirst()
            .orElseThrow(IllegalStateException::new);
    return Long.parseLong(line.replaceAll("\\D", ""));
  }

  /** Returns a line for each region of memory. The line of a loaded library ends with its path. */
  public static List<String> mappings() throws IOException {
    return Files.readAllLines(Paths.get("/proc/self/maps"));
  }

  /** Fixes the size of the Java heap, so that growth can only be native. */
  public static Machine steady(Machine machine) {
    // Left alone, the JVM also starts and ends compiler threads as their work comes and goes.
    return machine
        .jvmOption("-XX:-UseDynamicNumberOfCompilerThreads")
        .jvmOption("-XX:+IgnoreUnrecognizedVMOptions")
        .jvmOption("-Xms24m")
        .jvmOption("-Xmx24m")
        .jvmOption("-XX:+AlwaysPreTouch");
  }

  /** Warms up, makes the call {@code times} times, and fails if the process has grown. */
  public static void staysFlat(String what, int times, Runnable call) throws IOException {
    // The first use of Java's file classes opens a descriptor that stays.
    new Footprint();
    repeat(Math.min(times, 2000), call);
    Footprint before = new Footprint();
    repeat(times, call);
    Footprint after = new Footprint();
    System.out.println(times + " " + what + ": from " + before + " to " + after);
    assertThat(after.threads).as("threads").isLessThanOrEqualTo(before.threads);
    assertThat(after.descriptors).as("file descriptors").isLessThanOrEqualTo(before.descriptors);
    assertThat(after.residentKilobytes - before.residentKilobytes)
        .as("growth of resident memory, in kB")
        .isLessThan(SLACK_KILOBYTES);
  }

  private static void repeat(int times, Runnable call) {
    for (int done = 0; done < times; done++) {
      call.run();
    }
  }

  private static int count(String folder) {
    // The smallest of ten counts is taken, since the JVM's own threads open a file for a moment now
    // and then.
    int least = Integer.MAX_VALUE;
    for (int look = 0; look < 10; look++) {
      least = Math.min(least, new File(folder).list().length);
      LockSupport.parkNanos(5_000_000);
    }
    return least;
  }

  @Override
  public String toString() {
    return residentKilobytes + " kB, " + threads + " threads, " + descriptors + " descriptors";
  }
}
