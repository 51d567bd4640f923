package ai.gpufacts.spark;

import ai.gpufacts.CudaDevice;
import ai.gpufacts.internal.Survey;
import ai.gpufacts.spark.internal.Addresses;
import ai.gpufacts.spark.internal.GpuJson;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Describes each task's GPUs in one of its local properties, for the Python module. Spark sends
 * those to a Python worker with every task, so a reused worker never keeps an earlier task's GPU.
 * The description comes from the executor's survey, so no task waits for the NVIDIA driver here.
 */
final class TaskProperty {
  static final TaskProperty FOR_CPU_WORK =
      new TaskProperty(
          Collections.emptyList(),
          Collections.emptyList(),
          Collections.emptyList(),
          GpuJson.gpus(new ArrayList<>()));

  private static final Logger LOG = LoggerFactory.getLogger(GpuFactsPlugin.class);

  private static final String KEY = "gpufacts.task";

  private static final AtomicBoolean IS_UNSUPPORTED = new AtomicBoolean();

  private final List<String> addresses;
  private final List<Survey.Meaning> meanings;
  private final Map<List<String>, String> byAddresses = new ConcurrentHashMap<>();

  private final Map<List<String>, List<CudaDevice>> gpusByAddresses = new ConcurrentHashMap<>();

  private TaskProperty(
      List<String> addresses,
      List<Survey.Meaning> meanings,
      List<CudaDevice> ofExecutor,
      String withoutAddresses) {
    gpusByAddresses.put(Collections.emptyList(), ofExecutor);
    this.addresses = addresses;
    this.meanings = meanings;
    byAddresses.put(Collections.emptyList(), withoutAddresses);
  }

  /** A task that has no address of its own gets its executor's GPUs, as {@code Cuda} does. */
  static TaskProperty of(String[] addresses, Survey survey, List<CudaDevice> gpus) {
    String ofExecutor =
        gpus.isEmpty()
            ? GpuJson.problem(
                "This executor has no usable GPU. "
                    + String.join(" ", survey.warnings)
                    + "\n"
                    + survey.diagnosis)
            : GpuJson.gpus(gpus);
    return new TaskProperty(Arrays.asList(addresses), survey.addresses, gpus, ofExecutor);
  }

  void giveToRunningTask() {
    if (IS_UNSUPPORTED.get()) {
      return;
    }
    TaskContext task = TaskContext.get();
    List<String> given = Arrays.asList(Addresses.in(task.resourcesJMap()));
    String json = byAddresses.computeIfAbsent(given, this::describe);
    try {
      // Spark has no public way to pass a value to a task's Python worker. Should this one go, the
      // module raises an error, and Java tasks are not affected.
      task.getLocalProperties().setProperty(KEY, json);
    } catch (LinkageError e) {
      if (!IS_UNSUPPORTED.getAndSet(true)) {
        LOG.warn("On this release of Spark, Python tasks cannot be told their GPUs", e);
      }
    }
  }

  /** Returns those of the task's GPUs that CUDA can use. */
  List<CudaDevice> gpusOf(TaskContext task) {
    return gpusByAddresses.computeIfAbsent(
        Arrays.asList(Addresses.in(task.resourcesJMap())), this::usable);
  }

  private List<CudaDevice> usable(List<String> given) {
    return meaningsOf(given)
        .filter(it -> it.ordinal != null)
        .map(it -> CudaDevice.of(it.ordinal))
        .collect(Collectors.toList());
  }

  private String describe(List<String> given) {
    return meaningsOf(given)
        .filter(it -> it.ordinal == null)
        .findFirst()
        .map(it -> GpuJson.problem(it.problem))
        .orElseGet(() -> GpuJson.gpus(usable(given)));
  }

  private Stream<Survey.Meaning> meaningsOf(List<String> given) {
    return given.stream().map(address -> meanings.get(addresses.indexOf(address)));
  }
}
