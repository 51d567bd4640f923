package ai.gpufacts.spark;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import ai.gpufacts.ComputeCapability;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;

/** The {@code spark.gpufacts} keys. A bad value throws {@code IllegalArgumentException}. */
final class Settings {
  static final String MINIMUM = "spark.gpufacts.minComputeCapability";
  static final String DISCOVERY_MINIMUM = "spark.gpufacts.discovery.minComputeCapability";
  static final String DISCOVERY_HEALTHY = "spark.gpufacts.discovery.healthy";
  static final String HEALTH_SECONDS = "spark.gpufacts.healthCheckSeconds";
  static final String GPU_PROFILES = "spark.gpufacts.gpuProfiles";
  static final String CHECK = "spark.gpufacts.check";
  static final String LOAD = "spark.gpufacts.load";
  static final String LOAD_PATH = "spark.gpufacts.load.path";
  static final String USAGE = "spark.gpufacts.usage";
  static final String WORKAROUND = "spark.gpufacts.workaround.";

  /** The settings whose values are paths and names. */
  static final List<String> FREE_TEXTS = Arrays.asList(CHECK, LOAD, LOAD_PATH);

  private Settings() {}

  static Optional<ComputeCapability> capability(SparkConf conf, String key) {
    try {
      return Optional.ofNullable(conf.get(key, null)).map(ComputeCapability::parse);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(key + ": " + e.getMessage(), e);
    }
  }

  static boolean isOn(SparkConf conf, String key) {
    // Spark's own exception names the key and the value.
    return conf.getBoolean(key, false);
  }

  /** Returns the pause between an executor's checks of its cards' health, or 0 for no checks. */
  static long healthSeconds(SparkConf conf) {
    String value = conf.get(HEALTH_SECONDS, "60").trim();
    if (!value.matches("[0-9]{1,9}")) {
      throw new IllegalArgumentException(
          HEALTH_SECONDS
              + " must be a whole number of seconds, or 0 for no checks, not \""
              + value
              + "\"");
    }
    return Long.parseLong(value);
  }

  /** Whether the settings show that the application asks Spark for GPUs, in any profile. */
  static boolean asksForGpus(SparkConf conf) {
    return conf.getInt("spark.executor.resource.gpu.amount", 0) > 0 || isOn(conf, GPU_PROFILES);
  }

  static boolean measuresUsage(SparkConf conf) {
    return conf.getBoolean(USAGE, true);
  }

  /**
   * Whether our own discovery gave out the addresses, as far as the application's settings show.
   */
  static boolean usesOwnDiscovery(SparkConf conf) {
    return list(conf, "spark.resources.discoveryPlugin")
            .contains(GpuDiscoveryPlugin.class.getName())
        && !conf.contains("spark.worker.resourcesFile");
  }

  /** Returns the items of a setting that commas separate. */
  static List<String> list(SparkConf conf, String key) {
    Stream<String> names = Arrays.stream(conf.get(key, "").split(","));
    return names.map(String::trim).filter(name -> !name.isEmpty()).collect(toList());
  }

  /** What an override forces; empty for {@code auto}. */
  static Optional<Boolean> forced(String key, String value) {
    switch (value.trim().toLowerCase(Locale.ROOT)) {
      case "auto":
        return Optional.empty();
      case "on":
        return Optional.of(true);
      case "off":
        return Optional.of(false);
      default:
        throw new IllegalArgumentException(key + " must be auto, on or off, not \"" + value + "\"");
    }
  }

  /** Refuses every bad value now, and returns the keys that mean nothing to this release. */
  static List<String> check(SparkConf conf) {
    List<String> unknown = new ArrayList<>();
    for (String key : keys(conf)) {
      if (key.equals(MINIMUM) || key.equals(DISCOVERY_MINIMUM)) {
        capability(conf, key);
      } else if (key.equals(DISCOVERY_HEALTHY) || key.equals(GPU_PROFILES) || key.equals(USAGE)) {
        isOn(conf, key);
      } else if (key.equals(HEALTH_SECONDS)) {
        healthSeconds(conf);
      } else if (key.startsWith(WORKAROUND)) {
        forced(key, conf.get(key));
      } else if (key.startsWith("spark.gpufacts.") && !FREE_TEXTS.contains(key)) {
        unknown.add(key);
      }
    }
    return unknown;
  }

  /** The names of the workarounds that have an override. */
  static Set<String> overridden(SparkConf conf) {
    Stream<String> keys = keys(conf).stream().filter(key -> key.startsWith(WORKAROUND));
    return keys.map(key -> key.substring(WORKAROUND.length())).collect(toSet());
  }

  /**
   * Returns the key of every setting. {@code getAll} gives an array of Scala's {@code Tuple2},
   * which is the same class in Scala 2.12 and 2.13, so one jar can call it under both.
   */
  private static List<String> keys(SparkConf conf) {
    return Arrays.stream(conf.getAll()).map(pair -> pair._1()).collect(toList());
  }
}
