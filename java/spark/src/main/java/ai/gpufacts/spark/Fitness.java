package ai.gpufacts.spark;

import ai.gpufacts.ComputeCapability;
import ai.gpufacts.CudaDevice;
import ai.gpufacts.Diagnosis;
import ai.gpufacts.Gate;
import ai.gpufacts.GateResult;
import ai.gpufacts.Verdict;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.SparkConf;

/** Stops an executor at its start if its GPUs cannot do what the application needs. */
final class Fitness {
  private Fitness() {}

  /** Returns warnings, or throws {@link Unfit} with the reason. */
  static List<String> require(SparkConf conf, List<CudaDevice> gpus, Diagnosis diagnosis) {
    Settings.capability(conf, Settings.MINIMUM)
        .ifPresent(minimum -> requireCapability(minimum, gpus, diagnosis));
    List<String> files = Settings.list(conf, Settings.CHECK);
    return files.isEmpty() ? new ArrayList<>() : check(files, gpus);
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
            Unfit.Check.CAPABILITY,
            setting
                + ", and this executor has "
                + gpu
                + ", whose "
                + gpu.computeCapability()
                + " is below "
                + minimum
                + ".",
            "Run the application on newer cards, or lower that setting.");
      }
    }
  }

  /** Judges the files as one application, and returns the warnings. */
  private static List<String> check(List<String> files, List<CudaDevice> gpus) {
    String subject = Settings.CHECK + ": " + String.join(", ", files);
    List<String> warnings = new ArrayList<>();
    if (gpus.isEmpty()) {
      warnings.add(subject + " is not checked, since the executor has no usable GPU.");
      return warnings;
    }
    String names = gpus.stream().map(CudaDevice::name).distinct().collect(Collectors.joining(", "));
    for (GateResult.Problem problem : judge(files, gpus, subject).problems()) {
      String line = Summary.oneLine(subject + " on " + names + ": " + problem);
      switch (problem.kind()) {
        case CODE:
        case RUNTIME:
          throw new Unfit(
              Unfit.Check.GPU_CODE,
              line,
              "Use a build that suits this card and driver. `gpufacts check` has the details.");
        case LOADING:
          // This stops nothing, since an application may load its libraries in its own way.
          warnings.add(line + " `gpufacts needs` says what to do.");
          break;
        default:
          warnings.add(line);
      }
    }
    return warnings;
  }

  private static GateResult judge(List<String> files, List<CudaDevice> gpus, String subject) {
    List<Path> paths = new ArrayList<>();
    for (String file : files) {
      paths.add(SentFiles.locate(file));
    }
    // Code that must be compiled first then comes back as a problem, to be warned of.
    Gate gate = Gate.of(paths).failOn(Verdict.Kind.JIT);
    for (CudaDevice gpu : gpus) {
      gate = gate.on(gpu);
    }
    try {
      return gate.check();
    } catch (IOException e) {
      throw new Unfit(
          Unfit.Check.UNREADABLE_FILE,
          subject + " cannot be read: " + e.getMessage(),
          "Send the file with --files or --jars, or give its path on the executors.");
    }
  }
}
