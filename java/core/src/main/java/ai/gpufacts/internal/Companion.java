package ai.gpufacts.internal;

import ai.gpufacts.Diagnosis;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The interface that the main jar offers to its companions, the Spark jar and the testkit jar.
 *
 * <p>Those jars use nothing else in this package, and a Checkstyle rule holds them to that. Like
 * the rest of the package, this class is not for applications and can change in any release.
 */
public final class Companion {
  private Companion() {}

  /**
   * Tells every copy of gpufacts in this JVM which GPUs a scheduler has given out.
   *
   * @param taskGpus a class with a public constructor, whose instances return the CUDA ordinals of
   *     the task on the calling thread, or throw if that task has an address that fits no GPU
   * @param executorAddress the GPU for threads that run no task, or null if there is none
   * @param allAddressesFit false makes every question about the current device consult {@code
   *     taskGpus} first, even where the GPUs are alike and the answer would be a constant
   */
  public static void assignGpus(
      Class<? extends Supplier<int[]>> taskGpus, String executorAddress, boolean allAddressesFit) {
    System.setProperty(Assignment.TASK_GPUS, taskGpus.getName());
    if (executorAddress != null) {
      System.setProperty(Assignment.EXECUTOR_GPU, executorAddress);
    }
    if (!allAddressesFit) {
      System.setProperty(Assignment.CHECK_TASKS, "true");
      CudaNatives.keepCapability(0);
    }
  }

  /** Undoes {@link #assignGpus}. */
  public static void unassignGpus() {
    System.clearProperty(Assignment.CHECK_TASKS);
    System.clearProperty(Assignment.EXECUTOR_GPU);
    System.clearProperty(Assignment.TASK_GPUS);
  }

  /**
   * Returns the ordinal of the visible GPU that an ordinal, a UUID or a MIG id names, or throws
   * {@code CudaException}. The caller must already have seen the native library load.
   */
  public static int ordinalOf(String address) {
    Assignment.link();
    return Assignment.resolve(address);
  }

  /**
   * Finds the GPUs that a scheduler may offer.
   *
   * @param major with {@code minor}, the lowest capability to offer; 0.0 admits every GPU
   * @param healthy whether to leave out a card that fails the rules of health
   * @param warn takes a line for each card that is left out for its health
   * @param needed how many there must be
   * @param shortfall makes the exception from the number that was found and a diagnosis' text
   * @return their CUDA ordinals
   */
  public static List<Integer> discover(
      int major,
      int minor,
      boolean healthy,
      Consumer<String> warn,
      long needed,
      BiFunction<Integer, String, RuntimeException> shortfall) {
    try {
      NativeLibrary.link(DoctorNatives.class);
    } catch (NativeLibraryException e) {
      throw shortfall.apply(0, e.getMessage());
    }
    Fields found = new Fields(DoctorNatives.discover(major, minor, healthy, needed));
    Fields.listOf(found.nullable("warnings"), String.class::cast).forEach(warn);
    List<Integer> ordinals = found.integers("ordinals");
    if (found.nullable("shortfall") != null) {
      throw shortfall.apply(ordinals.size(), found.text("shortfall"));
    }
    return ordinals;
  }

  /**
   * Finds what an executor with these addresses has. It waits for CUDA until the usual deadline,
   * and only briefly for anything else. No failure is thrown: each is a finding.
   */
  public static Survey survey(String[] addresses) {
    try {
      NativeLibrary.link(DoctorNatives.class);
      return new Survey(new Fields(DoctorNatives.survey(addresses)));
    } catch (NativeLibraryException e) {
      return new Survey(e.getMessage(), addresses.length);
    }
  }

  /**
   * Reads anew what makes this executor's GPUs unfit. A survey must have found a GPU before.
   *
   * @return empty if NVML did not give the health of the cards
   */
  public static Optional<List<Fault>> faults(String[] addresses) {
    Object faults = new Fields(DoctorNatives.faults(addresses)).nullable("faults");
    return Optional.ofNullable(faults).map(list -> Fields.listOf(list, Fault::new));
  }

  /** A fault that makes a GPU unfit for work. */
  public static final class Fault {
    /** Names the GPU and the kind of fault, and stays the same while a count in the text grows. */
    public final String key;

    /** The finding's code, cause and remedy, on one line. */
    public final String text;

    private Fault(Object struct) {
      Fields fields = new Fields(struct);
      key = fields.integer("ordinal") + " " + fields.text("code");
      text = fields.text("text");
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

  /** What {@link #survey} found. */
  public static final class Survey {
    /** The CUDA ordinals of the executor's GPUs, in the order of its addresses. */
    public final List<Integer> ordinals;

    /** What each address stands for, in their order. */
    public final List<Meaning> addresses;

    /** Whether CUDA shows any GPU that answers, be it the executor's or not. */
    public final boolean cudaShowsGpus;

    /** What makes any of the executor's GPUs unfit for work. */
    public final List<Fault> faults;

    /** The machine as a saved report, or null if the native library did not load. */
    public final String report;

    /** What the executor's operator should know, such as each address that fits no GPU. */
    public final List<String> warnings;

    /** The parts of the machine that did not answer in time. A later survey may know of them. */
    public final List<String> overdue;

    public final Diagnosis diagnosis;

    private Survey(Fields fields) {
      ordinals = fields.integers("ordinals");
      warnings = Fields.listOf(fields.nullable("warnings"), String.class::cast);
      addresses = Fields.listOf(fields.nullable("addresses"), Meaning::read);
      faults = Fields.listOf(fields.nullable("faults"), Fault::new);
      cudaShowsGpus = fields.flag("cudaShowsGpus");
      report = fields.text("report");
      overdue = Fields.listOf(fields.nullable("overdue"), String.class::cast);
      try {
        // A public constructor would be one more promise to applications, which have no use for it.
        Constructor<Diagnosis> described = Diagnosis.class.getDeclaredConstructor(Object.class);
        described.setAccessible(true);
        diagnosis = described.newInstance(fields.nullable("diagnosis"));
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException("the native library's diagnosis cannot be read", e);
      }
    }

    private Survey(String loadFailure, int addressCount) {
      addresses = Collections.nCopies(addressCount, new Meaning(null, loadFailure));
      faults = Collections.emptyList();
      cudaShowsGpus = false;
      report = null;
      ordinals = Collections.emptyList();
      warnings = Collections.singletonList(loadFailure);
      overdue = Collections.emptyList();
      diagnosis = ai.gpufacts.Cuda.diagnose();
    }
  }

  /** Throws {@code CudaException} unless the file is a saved report that can be simulated. */
  public static void checkReport(String file) {
    try {
      NativeLibrary.link(Simulation.class);
    } catch (NativeLibraryException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
    Simulation.checkReport(file);
  }

  /**
   * Copies this platform's build of a library out of a jar, into a new folder that only this user
   * can enter. The caller removes that folder.
   *
   * @param owner a class from the jar that holds the library
   * @param library its name in Cargo, such as {@code gpufacts_standin}
   * @return the copy
   * @throws IOException with the cause and the remedy, if there is no such library or no folder
   */
  public static File unpackLibrary(Class<?> owner, String library) throws IOException {
    try {
      return BundledLibrary.unpack(owner, library);
    } catch (NativeLibraryException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  /** Deletes a folder and the files directly in it. */
  public static void removeFolder(File folder) {
    PrivateFolder.remove(folder);
  }
}
