package ai.gpufacts.spark;

import ai.gpufacts.ComputeCapability;
import ai.gpufacts.CudaDevice;
import ai.gpufacts.Diagnosis;
import ai.gpufacts.GpuCode;
import ai.gpufacts.LibraryNeeds;
import ai.gpufacts.Verdict;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkFiles;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stops an executor at its start if its GPUs cannot do what the application needs. */
final class Fitness {
  private static final Logger LOG = LoggerFactory.getLogger(GpuFactsPlugin.class);

  private Fitness() {}

  /** Returns warnings, or throws {@link Unfit} with the reason. */
  static List<String> require(SparkConf conf, List<CudaDevice> gpus, Diagnosis diagnosis) {
    Settings.capability(conf, Settings.MINIMUM)
        .ifPresent(minimum -> requireCapability(minimum, gpus, diagnosis));
    List<String> warnings = new ArrayList<>();
    for (String file : Settings.filesToCheck(conf)) {
      check(file, gpus, diagnosis, warnings);
    }
    return warnings;
  }

  private static void requireCapability(
      ComputeCapability minimum, List<CudaDevice> gpus, Diagnosis diagnosis) {
    String setting = Settings.MINIMUM + " is " + minimum;
    if (gpus.isEmpty()) {
      throw new Unfit(
          Unfit.Check.NO_GPU, setting + ", and this executor has no usable GPU.", diagnosis);
    }
    for (CudaDevice gpu : gpus) {
      if (gpu.computeCapability().compareTo(minimum) < 0) {
        throw new Unfit(
            Unfit.Check.CAPABILITY, setting + ", and this executor has " + gpu + ".", diagnosis);
      }
    }
  }

  private static void check(
      String file, List<CudaDevice> gpus, Diagnosis diagnosis, List<String> warnings) {
    String subject = Settings.CHECK + ": " + file;
    if (gpus.isEmpty()) {
      warnings.add(subject + " is not checked, since the executor has no usable GPU.");
      return;
    }
    Path path = SentFiles.locate(file, Paths.get(SparkFiles.getRootDirectory()), Paths.get(""));
    GpuCode code = scan(path, subject);
    for (CudaDevice gpu : gpus) {
      Verdict verdict = code.verdictOn(gpu);
      String line = Summary.oneLine(subject + " on " + gpu.name() + ": " + verdict);
      if (verdict.kind() == Verdict.Kind.FAILS) {
        throw new Unfit(Unfit.Check.GPU_CODE, line, diagnosis);
      } else if (verdict.kind() == Verdict.Kind.JIT
          || verdict.kind() == Verdict.Kind.UNKNOWN
          || verdict.hasHole()) {
        warnings.add(line);
      }
    }
    warnUnlessItLoads(path, subject, warnings);
  }

  /** This stops nothing, since an application may load its libraries in its own way. */
  private static void warnUnlessItLoads(Path path, String subject, List<String> warnings) {
    try {
      LibraryNeeds.of(path)
          .obstacle()
          .ifPresent(
              why -> warnings.add(subject + ": " + why + " `gpufacts needs` says what to do."));
    } catch (IOException e) {
      // The scan has just read the file. So either it is GPU code alone, such as a fatbin, or
      // gpufacts cannot judge this system's loader.
      LOG.debug("It is not known whether {} loads", path, e);
    }
  }

  private static GpuCode scan(Path path, String subject) {
    try {
      return GpuCode.scan(path);
    } catch (IOException e) {
      throw new Unfit(
          Unfit.Check.UNREADABLE_FILE,
          subject + " cannot be read: " + e.getMessage(),
          "Send the file with --files or --jars, or give its path on the executors.");
    }
  }
}
