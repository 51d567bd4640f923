package ai.gpufacts.internal;

import ai.gpufacts.Cuda;
import ai.gpufacts.Diagnosis;
import java.util.Collections;
import java.util.List;

/** What the Spark jar learns of an executor: its GPUs, their faults and a diagnosis. */
public final class Survey {
  /** The CUDA ordinals of the executor's GPUs, in the order of its addresses. */
  public final List<Integer> ordinals;

  /** What each address stands for, in their order. */
  public final List<Meaning> addresses;

  /** Whether CUDA shows any GPU that answers, be it the executor's or not. */
  public final boolean cudaShowsGpus;

  /** What makes any of the executor's GPUs unfit for work. */
  public final List<GpuFault> faults;

  /** The machine as a saved report, or null if the native library did not load. */
  public final SurveyReport report;

  /** What the executor's operator should know, such as each address that fits no GPU. */
  public final List<String> warnings;

  /** What did not answer in time, such as NVML. A later survey may get its answer. */
  public final List<String> overdue;

  public final Diagnosis diagnosis;

  /** A warning that matters only if nvidia-smi's numbers were given out as addresses, or null. */
  public final String unlikeOrder;

  private Survey(Fields fields) {
    ordinals = fields.integers("ordinals");
    warnings = fields.texts("warnings");
    addresses = fields.list("addresses", Meaning::read);
    faults = fields.list("faults", GpuFault::new);
    cudaShowsGpus = fields.flag("cudaShowsGpus");
    report = new SurveyReport(fields);
    unlikeOrder = (String) fields.nullable("unlikeOrder");
    overdue = fields.texts("overdue");
    diagnosis = DiagnosisReader.read(fields.nullable("diagnosis"));
  }

  private Survey(String loadFailure, int addressCount) {
    addresses = Collections.nCopies(addressCount, new Meaning(null, loadFailure));
    faults = Collections.emptyList();
    cudaShowsGpus = false;
    report = null;
    ordinals = Collections.emptyList();
    warnings = Collections.singletonList(loadFailure);
    unlikeOrder = null;
    overdue = Collections.emptyList();
    diagnosis = Cuda.diagnose();
  }

  /**
   * Finds what an executor with these addresses has. It waits for CUDA until the usual deadline,
   * and only briefly for anything else. No failure is thrown: each is a finding.
   */
  public static Survey of(String[] addresses) {
    try {
      NativeLibrary.link(DoctorNatives.class);
      return new Survey(new Fields(HandOff.call(() -> DoctorNatives.survey(addresses))));
    } catch (NativeLibraryException e) {
      return new Survey(e.getMessage(), addresses.length);
    }
  }

  /** What one of an executor's addresses stands for. Exactly one of the fields is null. */
  public static final class Meaning {
    /** The CUDA ordinal of its GPU. */
    public final Integer ordinal;

    /** Why it names no usable GPU. */
    public final String problem;

    private Meaning(Integer ordinal, String problem) {
      this.ordinal = ordinal;
      this.problem = problem;
    }

    private static Meaning read(Object struct) {
      Fields fields = new Fields(struct);
      String problem = (String) fields.nullable("problem");
      return new Meaning(problem == null ? fields.integer("ordinal") : null, problem);
    }
  }
}
