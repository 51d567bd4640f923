package ai.gpufacts.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.demo.LocalCluster;
import ai.gpufacts.demo.PascalJob;
import ai.gpufacts.support.RawCuda;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.StandIn;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Constructor;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.junit.jupiter.api.Test;

/**
 * Threads that run no task. On JDK 21, a virtual one that waits under a monitor holds its carrier.
 */
@ReleaseCheck
class OtherThreadsTest {
  /** Gives this JVM as much of Spark's environment as a workaround reads. */
  private static void poseAs(String executorId) throws Exception {
    Constructor<?> constructor = SparkEnv.class.getConstructors()[0];
    Object[] arguments = new Object[constructor.getParameterCount()];
    arguments[0] = executorId;
    SparkConf conf = new SparkConf(false);
    // Spark 4 defines its settings at the first read, and fails to if an environment exists by
    // then.
    conf.getOption("spark.app.name");
    arguments[arguments.length - 1] = conf;
    SparkEnv.set((SparkEnv) constructor.newInstance(arguments));
  }

  private static boolean holdsAMonitor(Thread thread) {
    long[] ids = {thread.getId()};
    return ManagementFactory.getThreadMXBean()
            .getThreadInfo(ids, true, false)[0]
            .getLockedMonitors()
            .length
        > 0;
  }

  @Test
  void withoutThePluginAWorkaroundDoesNotGuessAmongDifferentCards() throws Exception {
    new StandIn("gpu 9.0", "gpu 6.1")
        .machine()
        .run(
            () -> {
              poseAs(Roles.DRIVER_ID);
              assertThat(PascalJob.ROW_BY_ROW.applies()).isFalse();
              poseAs("1");
              assertThatThrownBy(PascalJob.ROW_BY_ROW::applies)
                  .isInstanceOf(IllegalStateException.class)
                  .hasMessageContaining("Ask on the task's own thread");
              RawCuda.setDevice(1);
              assertThat(PascalJob.ROW_BY_ROW.applies()).isTrue();
            });
  }

  @Test
  void amongLikeCardsAWorkaroundIsJudgedAndUnderNoMonitor() throws Exception {
    LocalCluster.machine("sm_61,sm_61")
        .run(
            () -> {
              poseAs("1");
              Workaround free =
                  Workaround.of(
                      "free", "a test", (gpu, driver) -> !holdsAMonitor(Thread.currentThread()));
              assertThat(free.applies()).isTrue();
            });
  }

  @Test
  void aWaitForTheFleetParksOutsideAnyMonitor() throws Exception {
    FleetRecord record = new FleetRecord(new SparkConf(false), new FleetObserver() {});
    FutureTask<Fleet> wait = new FutureTask<>(() -> record.await(1, Duration.ofMinutes(1)));
    Thread waiter = new Thread(wait);
    waiter.start();
    while (LockSupport.getBlocker(waiter) == null && !wait.isDone()) {
      Thread.sleep(10);
    }
    assertThat(wait.isDone()).as("the wait ended without parking").isFalse();
    record.close();
    assertThatThrownBy(wait::get).hasMessageContaining("when the context stopped");
  }
}
