package ai.gpufacts.spark;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import ai.gpufacts.CudaDevice;
import ai.gpufacts.Diagnosis;
import ai.gpufacts.internal.Survey;
import ai.gpufacts.support.Values;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.SplittableRandom;
import java.util.UUID;

/** This process's simulated machine, of which a fleet is made by giving each copy its own names. */
final class SimulatedHost implements Serializable {
  private static final long serialVersionUID = 1;

  private final ArrayList<CudaDevice> gpus = new ArrayList<>();
  private final Diagnosis diagnosis;
  private final String report;

  SimulatedHost() {
    Survey survey = Survey.of(new String[0]);
    survey.ordinals.forEach(ordinal -> gpus.add(CudaDevice.of(ordinal)));
    diagnosis = survey.diagnosis;
    report = survey.report.json;
  }

  /** Returns the first message of an executor that has one GPU of a host like this one. */
  Message arrival(int executor) throws IOException, ClassNotFoundException {
    // A UUID keeps its length, so it can be replaced throughout the serialised form.
    String bytes = new String(Values.serialise(this), ISO_8859_1);
    SplittableRandom random = new SplittableRandom(executor);
    for (CudaDevice gpu : gpus) {
      bytes = bytes.replace(gpu.uuid(), "GPU-" + new UUID(random.nextLong(), random.nextLong()));
    }
    SimulatedHost copy = (SimulatedHost) Values.deserialise(bytes.getBytes(ISO_8859_1));
    String host = hostOf(executor);
    ExecutorFacts facts =
        new ExecutorFacts(
            Integer.toString(executor),
            host,
            true,
            Collections.singletonList(copy.gpus.get(executor % gpus.size())),
            copy.diagnosis,
            true);
    String named = copy.report.replaceFirst("\"hostName\": .*,", "\"hostName\": \"" + host + "\",");
    return new Message.Arrived(
        facts, Collections.emptyList(), new RedactedReport(named, Collections.emptyList()));
  }

  static String hostOf(int executor) {
    return "worker-" + executor + ".cluster.example";
  }
}
