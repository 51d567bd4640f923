package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Machine;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.Test;

/** A log handler may ask gpufacts, or wait for a thread that does. */
class LoggingTest {
  /**
   * The logger is kept in a field, because one that nobody holds is collected and loses its
   * handlers.
   */
  private static Logger logger;

  private static void atEachRecord(Runnable action) {
    logger = Logger.getLogger("ai.gpufacts");
    logger.setLevel(Level.FINE);
    logger.setUseParentHandlers(false);
    logger.addHandler(
        new StreamHandler() {
          @Override
          public void publish(LogRecord record) {
            action.run();
          }
        });
  }

  private static void handlerAndAnotherThreadBothAsk() throws Exception {
    List<Object> answers = new CopyOnWriteArrayList<>();
    CountDownLatch isFirst = new CountDownLatch(1);
    atEachRecord(
        () -> {
          answers.add(Cuda.findComputeCapability());
          if (isFirst.getCount() == 1) {
            isFirst.countDown();
            // The JDK's own handlers wait like this, for a thread that is formatting a parameter.
            FutureTask<Object> other = new FutureTask<>(Cuda::findComputeCapability);
            Thread thread = new Thread(other);
            thread.setDaemon(true);
            thread.start();
            try {
              answers.add(other.get(1, TimeUnit.MINUTES));
            } catch (Exception e) {
              answers.add(e);
            }
          }
        });
    Object answer = Cuda.findComputeCapability();
    assertThat(answers).hasSizeGreaterThanOrEqualTo(2).containsOnly(answer);
  }

  @Test
  void withUnlikeCards() throws Exception {
    Machine.simulated("gpu 6.1", "gpu 9.0").run(LoggingTest::handlerAndAnotherThreadBothAsk);
  }

  @Test
  void withADriverThatFails() throws Exception {
    Machine.simulated("fail cuInit 999", "fail nvmlInit_v2 999", "gpu 6.1", "gpu 9.0")
        .run(LoggingTest::handlerAndAnotherThreadBothAsk);
  }

  @Test
  void withASettingThatKeepsTheLibraryFromLoading() throws Exception {
    Machine.host()
        .jvmOption("-Dgpufacts.simulate=sm_90")
        .run(LoggingTest::handlerAndAnotherThreadBothAsk);
  }

  @Test
  void aMistypedPathDoesNotPassInSilenceForAMachineWithoutAGpu() throws Exception {
    Machine.host()
        .jvmOption("-Dgpufacts.library=/no/such/library.so")
        .run(LoggingTest::handlerAndAnotherThreadBothAsk);
  }
}
