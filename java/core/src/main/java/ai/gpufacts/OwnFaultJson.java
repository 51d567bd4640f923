package ai.gpufacts;

import java.util.Locale;
import java.util.stream.Collectors;

/**
 * Writes the JSON of a diagnosis whose finding is a fault in gpufacts itself. The native library
 * writes all other JSON, but in this case it may not have loaded.
 */
final class OwnFaultJson {
  private static final String DOCUMENT =
      "{\"schema\": 1, \"simulated\": false, \"usable\": false, \"findings\": [{\"code\": %s,"
          + " \"severity\": \"error\", \"summary\": %s, \"evidence\": [%s], \"remedy\": %s,"
          + " \"gpuUuid\": null}], \"usableGpus\": [], \"trial\": null,"
          + " \"kernelModule\": null, \"driverLibrary\": null, \"driverLevel\": null,"
          + " \"runtime\": null, \"toolkit\": null, \"sources\": {\"kernelModule\": %5$s,"
          + " \"driverLibrary\": %5$s, \"driverLevel\": %5$s, \"runtime\": %5$s,"
          + " \"toolkit\": %5$s}, \"libcuda\": null, \"cards\": []}";

  private OwnFaultJson() {}

  static String of(Finding fault) {
    String evidence =
        fault.evidence().stream().map(OwnFaultJson::quoted).collect(Collectors.joining(", "));
    return String.format(
        Locale.ROOT,
        DOCUMENT,
        quoted(fault.code()),
        quoted(fault.summary()),
        evidence,
        quoted(fault.remedy()),
        quoted("not asked"));
  }

  private static String quoted(String text) {
    StringBuilder json = new StringBuilder("\"");
    for (char c : text.toCharArray()) {
      boolean isSpecial = c < ' ' || c == '"' || c == '\\';
      json.append(isSpecial ? String.format(Locale.ROOT, "\\u%04x", (int) c) : c);
    }
    return json.append('"').toString();
  }
}
