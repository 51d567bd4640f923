package ai.gpufacts.bench;

import ai.gpufacts.support.Command;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;

/** Times the things that a benchmark compares, and takes medians. */
public final class Timing {
  private Timing() {}

  /** One of the things that a benchmark compares. */
  public interface Contender {
    /** Runs once, and returns the milliseconds that count. */
    double millis() throws Exception;
  }

  /** Times a command that must succeed, from the start of its process to its end. */
  static Contender ofCommand(Command command) {
    return () -> command.run().succeeded().millis;
  }

  /** Times a call in this JVM. */
  public static Contender ofCall(Callable<?> call) {
    return () -> {
      long start = System.nanoTime();
      call.call();
      return (System.nanoTime() - start) / 1e6;
    };
  }

  /** Returns the median milliseconds of each, taken in turns so that drift affects all alike. */
  public static double[] inTurns(int rounds, Contender... contenders) throws Exception {
    List<List<Double>> samples = new ArrayList<>();
    for (int index = 0; index < contenders.length; index++) {
      samples.add(new ArrayList<>());
    }
    for (int round = 0; round < rounds; round++) {
      for (int index = 0; index < contenders.length; index++) {
        samples.get(index).add(contenders[index].millis());
      }
    }
    return samples.stream().mapToDouble(Timing::median).toArray();
  }

  static double median(Collection<Double> samples) {
    double[] sorted = samples.stream().mapToDouble(Double::doubleValue).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
