package ai.gpufacts.spark;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/**
 * What an executor tells the driver. It travels as bytes, since Spark would read an object with a
 * class loader that may lack the application's jars.
 */
abstract class Message implements Serializable {
  private static final long serialVersionUID = 1;

  /** Enters the message in the driver's record, and returns the driver's answer. */
  abstract boolean enterIn(FleetRecord record);

  byte[] toBytes() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(this);
    }
    return bytes.toByteArray();
  }

  static Message from(byte[] bytes) throws IOException, ClassNotFoundException {
    return (Message) new ObjectInputStream(new ByteArrayInputStream(bytes)).readObject();
  }

  /** Asks whether any resource profile has GPUs. Only an executor that was given none sends it. */
  static final class AsksForGpus extends Message {
    private static final long serialVersionUID = 1;

    @Override
    boolean enterIn(FleetRecord record) {
      return record.asksForGpus();
    }
  }

  /** Describes an executor at its start, and again if an answer comes late or a card turns bad. */
  static final class Arrived extends Message {
    private static final long serialVersionUID = 1;

    private final ExecutorFacts facts;
    private final Warning[] warnings;
    private final RedactedReport report;

    Arrived(ExecutorFacts facts, List<Warning> warnings, RedactedReport report) {
      this.facts = facts;
      this.warnings = warnings.toArray(new Warning[0]);
      this.report = report;
    }

    @Override
    boolean enterIn(FleetRecord record) {
      record.add(facts, Arrays.asList(warnings), report);
      return true;
    }
  }

  /** Describes an executor that has failed a check and is about to stop. */
  static final class Refused extends Message {
    private static final long serialVersionUID = 1;

    private final ExecutorFacts facts;
    private final Unfit unfit;
    private final RedactedReport report;

    Refused(ExecutorFacts facts, Unfit unfit, RedactedReport report) {
      this.facts = facts;
      this.unfit = unfit;
      this.report = report;
    }

    @Override
    boolean enterIn(FleetRecord record) {
      record.refuse(facts, unfit, report);
      return true;
    }
  }

  /** Carries a few seconds of an executor's usage, and the tasks that have failed in them. */
  static final class Used extends Message {
    private static final long serialVersionUID = 1;

    private final String executor;
    private final long sent;
    private final Bucket[] buckets;
    private final TaskFailure[] failures;
    private final boolean isLast;

    Used(
        String executor,
        long sent,
        List<Bucket> buckets,
        List<TaskFailure> failures,
        boolean isLast) {
      this.executor = executor;
      this.sent = sent;
      this.buckets = buckets.toArray(new Bucket[0]);
      this.failures = failures.toArray(new TaskFailure[0]);
      this.isLast = isLast;
    }

    @Override
    boolean enterIn(FleetRecord record) {
      record.usageOf(executor).ifPresent(this::enterIn);
      return true;
    }

    void enterIn(UsageLedger ledger) {
      Arrays.stream(buckets).forEach(bucket -> ledger.add(executor, sent, bucket));
      Arrays.stream(failures).forEach(failure -> ledger.add(executor, failure));
      if (isLast) {
        ledger.expectNoMore(executor);
      }
    }
  }

  /** Says that an executor has first asked a workaround, or that the workaround first applied. */
  static final class Decided extends Message {
    private static final long serialVersionUID = 1;

    private final String executor;
    private final String workaround;
    private final boolean applies;

    Decided(String executor, String workaround, boolean applies) {
      this.applies = applies;
      this.executor = executor;
      this.workaround = workaround;
    }

    @Override
    boolean enterIn(FleetRecord record) {
      record.decided(workaround, executor, applies);
      return true;
    }
  }
}
