package ai.gpufacts.spark;

import java.util.HashMap;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs why executors stop. Spark replaces each one, often on the same card, so every cause is
 * logged once for a host, and followed once by the way to end the cycle.
 */
final class Refusals {
  private static final Logger LOG = LoggerFactory.getLogger(GpuFactsPlugin.class);

  private static final int TIMES_BEFORE_ADVICE = 3;

  private final SparkConf conf;
  private final Map<String, Integer> timesByHostAndCause = new HashMap<>();
  private final Map<String, Integer> timesByHost = new HashMap<>();

  Refusals(SparkConf conf) {
    this.conf = conf;
  }

  void log(ExecutorFacts executor, Unfit unfit) {
    String host = Summary.oneLine(executor.host());
    // On Kubernetes a host is a pod, and each replacement has a new one.
    String place = master().startsWith("k8s") ? "Kubernetes" : host;
    if (timesByHostAndCause.merge(place + " " + unfit.cause, 1, Integer::sum) == 1) {
      LOG.error("Executor {} on {} stops. {}", executor.id(), host, unfit.getMessage());
    }
    if (timesByHost.merge(place, 1, Integer::sum) == TIMES_BEFORE_ADVICE) {
      LOG.error(
          "{} executors on {} have been refused, and Spark will start more there. {} {}",
          TIMES_BEFORE_ADVICE,
          place,
          Summary.oneLine(unfit.cause),
          remedy(host, executor.wasGivenGpus(), unfit.check));
    }
  }

  String remedy(String host, boolean wasGivenGpus, Unfit.Check check) {
    if (check == Unfit.Check.UNREADABLE_FILE) {
      return "Correct " + Settings.CHECK + ", or put that file on the host.";
    }
    if (check == Unfit.Check.LIBRARIES) {
      return "Install what is missing on the host, name its folder in "
          + Settings.LOAD_PATH
          + ", or correct "
          + Settings.LOAD
          + ".";
    }
    if (!wasGivenGpus) {
      // A container that asks for no GPU sees none on any host, so no host is to blame.
      return "Spark gave these executors no GPU. To have it place them on GPUs, set"
          + " spark.executor.resource.gpu.amount and spark.task.resource.gpu.amount. If they are"
          + " meant for CPU work, and the application adds a resource profile with GPUs later, set "
          + Settings.GPU_PROFILES
          + "=true.";
    }
    if (master().startsWith("yarn")) {
      return "To keep the host out, set spark.yarn.exclude.nodes=" + host + ".";
    }
    if (master().startsWith("k8s")) {
      return "To keep such nodes out, select the others by a label, with"
          + " spark.kubernetes.executor.node.selector.LABEL=VALUE.";
    }
    String ofFile = " If it has a spark.worker.resourcesFile, remove the card from that file too.";
    if (check == Unfit.Check.CAPABILITY) {
      return "To keep the card out, start that host's worker with GpuDiscoveryPlugin and "
          + Settings.DISCOVERY_MINIMUM
          + "="
          + conf.get(Settings.MINIMUM)
          + ", and lower its spark.worker.resource.gpu.amount to the cards that are left."
          + ofFile;
    }
    return "To keep the host out, start its worker without spark.worker.resource.gpu.amount."
        + ofFile;
  }

  private String master() {
    return conf.get("spark.master", "");
  }
}
