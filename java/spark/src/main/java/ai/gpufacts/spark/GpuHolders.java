package ai.gpufacts.spark;

import ai.gpufacts.CudaDevice;
import java.util.HashMap;
import java.util.Map;

/**
 * Notices when Spark has given one GPU to two executors, as it does where nothing isolates them.
 */
final class GpuHolders {
  private final Map<String, String> executorByUuid = new HashMap<>();

  /**
   * Returns a warning for each other executor that holds one of this executor's GPUs, by its id.
   */
  Map<String, String> add(ExecutorFacts executor) {
    Map<String, String> warnings = new HashMap<>();
    // An executor without addresses only sees its host's GPUs, and so does every other one there.
    if (executor.wasGivenGpus()) {
      for (CudaDevice gpu : executor.gpus()) {
        String other = executorByUuid.put(gpu.uuid(), executor.id());
        if (other != null && !other.equals(executor.id())) {
          warnings.put(
              other,
              "Executors "
                  + other
                  + " and "
                  + executor.id()
                  + " both hold "
                  + gpu.uuid()
                  + ", so their tasks compete for its memory. Unless the GPU is shared on"
                  + " purpose, turn on the cluster manager's GPU isolation, or run one executor"
                  + " on each host.");
        }
      }
    }
    return warnings;
  }

  void remove(ExecutorFacts executor) {
    executor.gpus().forEach(gpu -> executorByUuid.remove(gpu.uuid(), executor.id()));
  }
}
