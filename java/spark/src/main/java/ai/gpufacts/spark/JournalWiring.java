package ai.gpufacts.spark;

import ai.gpufacts.spark.internal.Addresses;
import ai.gpufacts.spark.internal.record.FleetEvent;
import ai.gpufacts.spark.internal.record.RecordedFleet;
import ai.gpufacts.spark.internal.ui.GpuTab;
import ai.gpufacts.spark.internal.ui.Guard;
import com.codahale.metrics.MetricRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.LiveListenerBus;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerExecutorAdded;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;

/**
 * Connects a {@link Journal} to Spark. It passes Spark's news of executors to the journal, and the
 * journal's events to the GPUs tab and the event log. The live tab gets the events directly,
 * because Spark's listener bus drops events when it is busy.
 */
final class JournalWiring {
  /** Spark's count of the events that found the event log's queue full. */
  static final String DROPPED_EVENTS = "queue.eventLog.numDroppedEvents";

  private final List<Consumer<FleetEvent>> readers = new ArrayList<>();

  /** The metrics of the listener bus, or null if there is no event log. */
  private MetricRegistry busMetrics;

  private JournalWiring() {}

  /** Attaches the tab and starts the record, each if the application has a place for it. */
  static FleetObserver open(SparkContext spark) {
    JournalWiring wiring = new JournalWiring();
    Guard.attempt(Guard.TAB, () -> wiring.attachTab(spark));
    Guard.attempt("The GPU record in the event log", () -> wiring.attachLog(spark));
    if (wiring.readers.isEmpty()) {
      return new FleetObserver() {};
    }
    Journal journal = new Journal(wiring::send, wiring::droppedEvents, Redaction.of(spark.conf()));
    spark.addSparkListener(listenerFor(journal));
    if (Settings.measuresUsage(spark.conf())) {
      spark.addSparkListener(listenerFor(journal.keepUsage(System::currentTimeMillis)));
    }
    return journal;
  }

  private static SparkListener listenerFor(Journal journal) {
    return new SparkListener() {
      @Override
      public void onExecutorRemoved(SparkListenerExecutorRemoved event) {
        journal.left(event.executorId(), event.reason());
      }

      @Override
      public void onExecutorAdded(SparkListenerExecutorAdded event) {
        if (event.executorInfo().resourcesInfo().contains(Addresses.RESOURCE)) {
          journal.expect(event.executorId());
        }
      }

      @Override
      public void onStageCompleted(SparkListenerStageCompleted event) {
        journal.markIfDropped();
      }
    };
  }

  private static SparkListener listenerFor(UsageLedger usage) {
    return new SparkListener() {
      @Override
      public void onStageSubmitted(SparkListenerStageSubmitted event) {
        usage.stageSubmitted(event.stageInfo().stageId(), event.stageInfo().name());
      }

      @Override
      public void onStageCompleted(SparkListenerStageCompleted event) {
        usage.stageCompleted(event.stageInfo().stageId());
      }
    };
  }

  private void attachTab(SparkContext spark) throws ReflectiveOperationException {
    if (spark.ui().isDefined()) {
      RecordedFleet fleet = new RecordedFleet();
      GpuTab.attach(spark.ui().get(), fleet);
      readers.add(event -> fleet.read(event.body()));
    }
  }

  private void attachLog(SparkContext spark) {
    if (spark.isEventLogEnabled()) {
      LiveListenerBus bus = spark.listenerBus();
      busMetrics = bus.metrics().metricRegistry();
      readers.add(event -> log(spark, event));
    }
  }

  /** Spark stops its bus before its plugins, and closes the log after them. */
  private static void log(SparkContext spark, FleetEvent event) {
    if (spark.isStopped()) {
      Guard.attempt("The end of the GPU record in the event log", () -> logLate(spark, event));
    } else {
      spark.listenerBus().post(event);
    }
  }

  private static void logLate(SparkContext spark, FleetEvent event) {
    if (!spark.listenerBus().activeQueues().isEmpty()) {
      spark.listenerBus().post(event);
    } else if (spark.eventLogger().isDefined()) {
      spark.eventLogger().get().onOtherEvent(event);
    }
  }

  private void send(FleetEvent event) {
    readers.forEach(reader -> reader.accept(event));
  }

  private long droppedEvents() {
    return busMetrics == null ? 0 : busMetrics.counter(DROPPED_EVENTS).getCount();
  }
}
