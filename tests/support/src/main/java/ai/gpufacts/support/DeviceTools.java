package ai.gpufacts.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Compares the JSON of {@code gpufacts devices} with what clinfo and vulkaninfo print. */
public final class DeviceTools {
  private DeviceTools() {}

  /** Checks every OpenCL device of the machine, and returns their entries. */
  public static List<JsonObject> agreeWithClinfo(Machine machine)
      throws IOException, InterruptedException {
    String raw = machine.command(Needs.program("clinfo"), "--raw").run().succeeded().out;
    List<JsonObject> devices = listed(machine, "opencl");
    List<String> tags = Texts.firstGroups(raw, "(?m)^\\[(\\w+/\\d+)\\] +CL_DEVICE_NAME ");
    assertThat(devices).hasSameSizeAs(tags);
    for (int index = 0; index < tags.size(); index++) {
      String own =
          String.join("\n", Texts.firstGroups(raw, "(?m)^\\[" + tags.get(index) + "\\] +(.*)"));
      String name =
          first(raw, "\\[" + tags.get(index).split("/")[0] + "/\\*\\] +CL_PLATFORM_NAME +(.*)");
      String platform = raw.substring(raw.indexOf(name));
      assertThat(texts(devices.get(index))).containsAllEntriesOf(fromClinfo(own, name, platform));
    }
    return devices;
  }

  private static Map<String, String> fromClinfo(String own, String name, String platform) {
    Map<String, String> facts = new LinkedHashMap<>();
    String[][] verbatim = {
      {"name", "NAME"},
      {"computeVersionText", "VERSION"},
      {"totalMemoryBytes", "GLOBAL_MEM_SIZE"},
      {"globalCacheBytes", "GLOBAL_MEM_CACHE_SIZE"},
      {"multiprocessorCount", "MAX_COMPUTE_UNITS"},
      {"warpSize", "WARP_SIZE_NV"},
      {"maxThreadsPerBlock", "MAX_WORK_GROUP_SIZE"},
      {"maxBlockDimensions", "MAX_WORK_ITEM_SIZES"},
      {"maxSharedMemoryPerBlockBytes", "LOCAL_MEM_SIZE"},
      {"maxRegistersPerBlock", "REGISTERS_PER_BLOCK_NV"},
      {"uuid", "UUID_KHR"},
    };
    for (String[] pair : verbatim) {
      facts.put(pair[0], first(own, "CL_DEVICE_" + pair[1] + " +(.*\\S)"));
    }
    facts.put("kind", own.contains("CL_DEVICE_TYPE_CPU") ? "software" : "gpu");
    facts.put("vendorId", "" + Long.decode(first(own, "CL_DEVICE_VENDOR_ID +(.*)")));
    facts.put("driverName", name);
    facts.put("pciAddress", first(own, "CL_DEVICE_PCI_BUS_INFO_KHR +PCI-E, (.*)"));
    facts.put("computeVersion", first(own, "CL_DEVICE_VERSION +OpenCL (\\S+)"));
    facts.put("apiVersion", first(platform, "CL_PLATFORM_VERSION +OpenCL (\\S+)"));
    facts.put("apiVersionText", first(platform, "CL_PLATFORM_VERSION +(.*)"));
    facts.put("driverVersion", first(own, "CL_DRIVER_VERSION +([0-9.]+)"));
    facts.put("driverVersionText", first(own, "CL_DRIVER_VERSION +(.*)"));
    String megahertz = first(own, "CL_DEVICE_MAX_CLOCK_FREQUENCY +([1-9].*)");
    facts.put("maxClockKilohertz", megahertz == null ? null : megahertz + "000");
    facts.put("imagePitchAlignmentPixels", first(own, "IMAGE_PITCH_ALIGNMENT +([1-9].*)"));
    facts.put("freeMemoryBytes", null);
    return facts;
  }

  /** Checks every Vulkan device of the machine, and returns their entries. */
  public static List<JsonObject> agreeWithVulkaninfo(Machine machine)
      throws IOException, InterruptedException {
    String raw = machine.command(Needs.program("vulkaninfo")).run().succeeded().out;
    List<JsonObject> devices = listed(machine, "vulkan");
    String[] sections = raw.split("(?m)^GPU\\d+:$");
    assertThat(devices).hasSize(sections.length - 1);
    for (int index = 0; index < devices.size(); index++) {
      assertThat(texts(devices.get(index)))
          .containsAllEntriesOf(fromVulkaninfo(sections[index + 1]))
          .containsEntry("apiVersion", first(raw, "Vulkan Instance Version: (.*)"));
    }
    return devices;
  }

  private static Map<String, String> fromVulkaninfo(String own) {
    Map<String, String> facts = new LinkedHashMap<>();
    String[][] verbatim = {
      {"name", "deviceName"},
      {"driverName", "driverName"},
      {"driverVersionText", "driverInfo"},
      {"uuid", "deviceUUID"},
      {"warpSize", "subgroupSize"},
      {"maxThreadsPerBlock", "maxComputeWorkGroupInvocations"},
      {"maxSharedMemoryPerBlockBytes", "maxComputeSharedMemorySize"},
    };
    for (String[] pair : verbatim) {
      facts.put(pair[0], first(own, "\\s" + pair[1] + " += (.*)"));
    }
    facts.put("kind", own.contains("PHYSICAL_DEVICE_TYPE_CPU") ? "software" : "gpu");
    facts.put("vendorId", "" + Long.decode(first(own, "vendorID += (.*)")));
    facts.put("computeVersion", first(own, "apiVersion += .*?(\\d+\\.\\d+\\.\\d+)"));
    facts.put("computeVersionText", first(own, "apiVersion += .*?(\\d{7})"));
    facts.put("driverVersion", first(own, "driverInfo += (?:Mesa )?([0-9.]+)"));
    String sizes = first(own, "maxComputeWorkGroupSize: count = 3\\s+(\\d+\\s+\\d+\\s+\\d+)");
    facts.put("maxBlockDimensions", sizes.replaceAll("\\s+", " "));
    String heap =
        "size += (\\d+).*\\n(?:.*(?:budget|usage).*\\n)*.*flags.*\\s+MEMORY_HEAP_DEVICE_LOCAL";
    facts.put("totalMemoryBytes", first(own, heap));
    Object[] place =
        Texts.firstGroups(own, "pci(?:Domain|Bus|Device|Function) += (\\d+)").stream()
            .map(Long::valueOf)
            .toArray();
    facts.put("pciAddress", place.length == 0 ? null : String.format("%04x:%02x:%02x.%x", place));
    for (String absent :
        Arrays.asList(
            "freeMemoryBytes",
            "globalCacheBytes",
            "maxClockKilohertz",
            "maxRegistersPerBlock",
            "imagePitchAlignmentPixels")) {
      facts.put(absent, null);
    }
    return facts;
  }

  private static List<JsonObject> listed(Machine machine, String api)
      throws IOException, InterruptedException {
    Outcome report = machine.binary("devices", "--json", "--api", api).succeeded();
    List<JsonObject> devices = report.objects("devices");
    assertThat(devices).as("the devices of %s", report.out).isNotEmpty();
    return devices;
  }

  /** The values as the tools print them. */
  private static Map<String, String> texts(JsonObject device) {
    Map<String, String> texts = new LinkedHashMap<>();
    device.asMap().forEach((key, value) -> texts.put(key, text(value)));
    return texts;
  }

  private static String text(JsonElement value) {
    if (value.isJsonArray()) {
      return value.getAsJsonArray().asList().stream()
          .map(JsonElement::getAsString)
          .collect(Collectors.joining(" "));
    }
    return value.isJsonPrimitive() ? value.getAsString().replaceFirst("^GPU-", "") : null;
  }

  private static String first(String text, String pattern) {
    return Texts.firstGroups(text, pattern).stream().findFirst().orElse(null);
  }
}
