package ai.gpufacts.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Runs one job on many threads at the same moment. */
public final class Race {
  private Race() {}

  /** Returns each thread's result once the threads have finished, or throws if a job threw. */
  public static <T> List<T> run(int threads, Callable<T> job)
      throws InterruptedException, ExecutionException {
    CyclicBarrier start = new CyclicBarrier(threads);
    Callable<T> fromTheStart =
        () -> {
          start.await();
          return job.call();
        };
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    List<Future<T>> futures = pool.invokeAll(Collections.nCopies(threads, fromTheStart));
    pool.shutdown();
    assertThat(pool.awaitTermination(1, TimeUnit.MINUTES)).as("the threads have ended").isTrue();
    List<T> results = new ArrayList<>();
    for (Future<T> future : futures) {
      results.add(future.get());
    }
    return results;
  }
}
