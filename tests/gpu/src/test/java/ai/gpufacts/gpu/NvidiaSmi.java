package ai.gpufacts.gpu;

import ai.gpufacts.support.Command;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** NVIDIA's own tool, as the oracle. */
final class NvidiaSmi {
  private NvidiaSmi() {}

  static String run(Object... arguments) throws IOException, InterruptedException {
    return new Command("nvidia-smi").add(arguments).run().succeeded().out.trim();
  }

  static String query(String uuid, String field) throws IOException, InterruptedException {
    return run("--id=" + uuid, "--query-gpu=" + field, "--format=csv,noheader,nounits");
  }

  /** Reads several fields in one run, and so at one moment. */
  static Map<String, String> queryAll(String uuid, String... fields)
      throws IOException, InterruptedException {
    String[] values = query(uuid, String.join(",", fields)).split(", ");
    Map<String, String> answers = new HashMap<>();
    for (int index = 0; index < fields.length; index++) {
      answers.put(fields[index], values[index]);
    }
    return answers;
  }
}
