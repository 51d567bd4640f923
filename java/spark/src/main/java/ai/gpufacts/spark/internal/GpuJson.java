package ai.gpufacts.spark.internal;

import ai.gpufacts.CudaDevice;
import ai.gpufacts.Feature;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Arrays;
import java.util.List;

/**
 * Describes GPUs in the JSON that this jar's Python module reads. Both come from one jar, so the
 * form is private to a release.
 */
public final class GpuJson {
  private GpuJson() {}

  public static String gpus(List<CudaDevice> gpus) {
    ObjectNode task = JsonNodeFactory.instance.objectNode();
    add(gpus, task.putArray("gpus"));
    return task.toString();
  }

  public static String problem(String text) {
    return JsonNodeFactory.instance.objectNode().put("problem", text).toString();
  }

  public static void add(List<CudaDevice> gpus, ArrayNode list) {
    for (CudaDevice gpu : gpus) {
      ArrayNode features =
          list.addObject()
              .put("ordinal", gpu.ordinal())
              .put("name", gpu.name())
              .put("uuid", gpu.uuid())
              .put("capability", gpu.computeCapability().toString())
              .put("architecture", gpu.computeCapability().architecture().name())
              .put("memory", gpu.totalMemoryBytes())
              .putArray("features");
      Arrays.stream(Feature.values())
          .filter(gpu::supports)
          .forEach(feature -> features.add(feature.name()));
    }
  }
}
