package ai.gpufacts;

import ai.gpufacts.internal.Assignment;
import ai.gpufacts.internal.CudaNatives;
import ai.gpufacts.internal.DoctorNatives;
import ai.gpufacts.internal.Fields;
import ai.gpufacts.internal.NativeLibrary;
import ai.gpufacts.internal.NativeLibraryException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Facts about the NVIDIA GPUs that this process sees.
 *
 * <pre>{@code
 * if (Cuda.getComputeCapability().architecture() == Architecture.PASCAL) {
 *   useWorkaround();
 * }
 * }</pre>
 *
 * <p>No method gives this process a CUDA context or GPU memory, or changes the thread's device. A
 * method that has the name of one in {@code ai.rapids.cudf.Cuda}, from NVIDIA's cuDF library, has
 * the same signature and encodes its result in the same way.
 *
 * <p><b>Deadlines.</b> A question that the driver has not answered after 60 seconds throws a {@link
 * CudaException} named {@code TIMED_OUT}. The system property {@code gpufacts.timeoutSeconds} sets
 * another deadline. The exception is a thread that has a CUDA context: only it can ask which device
 * that is on and how much memory is free, so it waits for as long as the driver takes.
 *
 * <p><b>The current device</b> is the GPU that most methods answer for. On a machine with one GPU
 * it is that GPU, and otherwise it is the first of the following that exists. (cuDF switches a new
 * thread to the device of its memory manager, RMM. This class never switches a thread's device.)
 *
 * <ol>
 *   <li>With the Spark plugin, the GPU of this thread's task. If the task has several, it is the
 *       one that holds the thread's CUDA context, or else the task's first.
 *   <li>The device of the thread's CUDA context, whichever library made it.
 *   <li>With the Spark plugin, the executor's GPU.
 *   <li>The only GPU on which this process has an active primary context, which is the context that
 *       the CUDA runtime creates.
 *   <li>The GPU with ordinal 0. An ordinal is CUDA's number for a visible GPU.
 * </ol>
 *
 * <p>If Spark gives a task a GPU address that matches no visible GPU, every method that asks about
 * the current device throws {@code IllegalStateException}, {@link #findComputeCapability} included.
 * The four methods that give the compute capability also throw it on a thread that has neither a
 * task nor a CUDA context, if the executor's GPUs differ in capability. Ask on the task's thread,
 * and pass the answer to the threads that work for it.
 */
public final class Cuda {
  private Cuda() {}

  /**
   * Returns the major number of the current device's compute capability.
   *
   * <p>If all the visible GPUs have the same capability, the first call usually leaves CUDA
   * uninitialised, and later calls read a constant. A capability is a fact about hardware, so this
   * method can answer even on a machine where CUDA would fail to start. {@link #isAvailable()}
   * tells whether CUDA works.
   *
   * @return 9 for an H100
   * @throws CudaException if there is no usable driver or no visible GPU
   */
  public static int getComputeCapabilityMajor() {
    return CurrentCapability.packed() >>> 16;
  }

  /**
   * Returns the minor number of the current device's compute capability.
   *
   * @return 6 for an A10, whose capability is 8.6
   * @throws CudaException if there is no usable driver or no visible GPU
   * @see #getComputeCapabilityMajor
   */
  public static int getComputeCapabilityMinor() {
    return CurrentCapability.packed() & 0xffff;
  }

  /**
   * Returns the current device's compute capability.
   *
   * @return the capability, which also gives the architecture and its features
   * @throws CudaException if there is no usable driver or no visible GPU
   * @see #getComputeCapabilityMajor
   */
  public static ComputeCapability getComputeCapability() {
    return CurrentCapability.get();
  }

  /**
   * Returns the current device's compute capability, if there is one. This is the quick guard for
   * code that also runs without a GPU: unlike {@link #isAvailable()}, it need not initialise CUDA.
   *
   * <p>After the driver has refused to start, the result stays empty for up to a second.
   *
   * @return the capability; empty if {@link #getComputeCapability} would throw {@link
   *     CudaException}
   */
  public static Optional<ComputeCapability> findComputeCapability() {
    return CurrentCapability.find();
  }

  /**
   * Tells whether CUDA works, by initialising the driver. That takes 100 to 200 ms the first time
   * and fixes which GPUs the process sees, but creates no context. This method never throws.
   *
   * @return true if the driver starts within the default deadline of 60 seconds, and shows at least
   *     one GPU
   */
  public static boolean isAvailable() {
    return isAvailable(Deadlines.USUAL);
  }

  /**
   * Tells whether CUDA works, and waits no longer than the deadline for the driver. If the driver
   * starts after the deadline, later calls use it. Asking again while the driver hangs starts no
   * new thread.
   *
   * @param deadline how long to wait; with zero, the result tells whether CUDA has already started
   * @return true if the driver starts in time, and shows at least one GPU
   * @see #isAvailable()
   */
  public static boolean isAvailable(Duration deadline) {
    return isAvailable(Deadlines.nanos(deadline));
  }

  private static boolean isAvailable(long deadlineNanos) {
    try {
      link();
      return CudaNatives.mustHandOff()
          ? SharedCall.isAvailable(deadlineNanos)
          : CudaNatives.isAvailable(deadlineNanos);
    } catch (CudaException e) {
      return false;
    }
  }

  /**
   * Throws an exception that explains the cause, unless CUDA is {@linkplain #isAvailable()
   * available}.
   *
   * @throws CudaException with the driver's error code, and with the whole text of a {@link
   *     Diagnosis} as its message
   */
  public static void ensureAvailable() {
    link(DoctorNatives.class);
    SharedCall.ensureAvailable();
  }

  /**
   * Returns the newest CUDA version that the driver supports. As in cuDF, this needs no visible
   * GPU.
   *
   * @return {@code 1000 * major + 10 * minor}, such as 13000; 0 if there is no driver
   * @throws CudaException if the loaded libcuda gives no version, as happens with the stub that the
   *     toolkit ships for linking
   * @see CudaVersion#fromEncoded
   * @see <a href="package-summary.html#versions">Which version is which</a>
   */
  public static int getDriverVersion() {
    link();
    return CudaNatives.mustHandOff()
        ? SharedCall.ask(CudaNatives::getDriverVersion, "getDriverVersion")
        : CudaNatives.getDriverVersion();
  }

  /**
   * Returns the version of the CUDA runtime library, libcudart. The answer is for the copy that
   * this process has loaded, or else the copy that the system's loader would pick, or else the copy
   * in the first of {@link #getToolkits}. A copy that is not loaded yet is asked in a child
   * process. This method needs no driver.
   *
   * <p>cuDF reports the runtime that is linked into its own jar. This class cannot see a runtime
   * that is linked into another library in that way.
   *
   * @return {@code 1000 * major + 10 * minor}, such as 12040
   * @throws CudaException if there is no libcudart, in which case the message lists the places
   *     searched, or if neither the library nor the files beside it give a version
   * @see CudaVersion#fromEncoded
   * @see <a href="package-summary.html#versions">Which version is which</a>
   */
  public static int getRuntimeVersion() {
    link();
    return SharedCall.ask(CudaNatives::getRuntimeVersion, "getRuntimeVersion");
  }

  /**
   * Returns the release of the running driver, as {@code nvidia-smi} shows it.
   *
   * @return a release such as 580.178.04
   * @throws CudaException if there is no usable driver or no visible GPU
   * @see <a href="package-summary.html#versions">Which version is which</a>
   */
  public static DriverRelease getDriverRelease() {
    link();
    return DriverRelease.parse(SharedCall.ask(CudaNatives::getDriverRelease, "getDriverRelease"));
  }

  /**
   * Returns the number of visible GPUs.
   *
   * @return at least 1
   * @throws CudaException if CUDA is not {@linkplain #isAvailable() available}
   */
  public static int getDeviceCount() {
    link();
    return CudaNatives.mustHandOff()
        ? SharedCall.ask(CudaNatives::getDeviceCount, "getDeviceCount")
        : CudaNatives.getDeviceCount();
  }

  /**
   * Returns the current device's CUDA ordinal.
   *
   * @return the ordinal, which need not be the index that {@code nvidia-smi} shows
   * @throws CudaException if CUDA is not {@linkplain #isAvailable() available}
   */
  public static int getDevice() {
    link();
    if (CudaNatives.mustHandOff()) {
      // Only the wait for the driver can be handed off, since the answer depends on the thread.
      getDeviceCount();
    }
    String executorGpu = System.getProperty(Assignment.EXECUTOR_GPU);
    return executorGpu == null ? CudaNatives.getDevice() : Assignment.device(executorGpu);
  }

  /**
   * Describes the current device.
   *
   * <p>On Spark, ask on the task's own thread. A thread that has neither a task nor a CUDA context
   * gets the executor's first GPU, even where {@link #getComputeCapability} would throw.
   *
   * @return the device
   * @throws CudaException if CUDA is not {@linkplain #isAvailable() available}
   */
  public static CudaDevice getCurrentDevice() {
    return CudaDevice.of(getDevice());
  }

  /**
   * Describes every visible GPU.
   *
   * @return an unmodifiable list in the order of the ordinals, never empty
   * @throws CudaException if CUDA is not {@linkplain #isAvailable() available}
   */
  public static List<CudaDevice> getDevices() {
    List<CudaDevice> devices = new ArrayList<>();
    for (int ordinal = 0, count = getDeviceCount(); ordinal < count; ordinal++) {
      devices.add(CudaDevice.of(ordinal));
    }
    return Collections.unmodifiableList(devices);
  }

  /**
   * Returns the current device's compute mode.
   *
   * @return the mode now in force
   * @throws CudaException if CUDA is not {@linkplain #isAvailable() available}
   */
  public static CudaComputeMode getComputeMode() {
    return CudaComputeMode.ofDevice(getDevice());
  }

  /**
   * Returns the current device's UUID. If the device is a MIG instance, which is one slice of a
   * partitioned GPU, the UUID is the instance's and not the card's.
   *
   * @return 16 bytes, in a new array
   * @throws CudaException if CUDA is not {@linkplain #isAvailable() available}
   */
  public static byte[] getGpuUuid() {
    int ordinal = getDevice();
    return SharedCall.ask(() -> CudaNatives.getUuid(ordinal), "getUuid", ordinal).clone();
  }

  /**
   * Returns the current device's free and total memory. If the thread has a CUDA context, the
   * figures come from that. Otherwise they come from NVML, the driver's monitoring library, because
   * this method never creates a context as cuDF's does.
   *
   * @return the figures at this moment
   * @throws CudaException if CUDA is not {@linkplain #isAvailable() available}, or if the thread
   *     has no context and NVML is absent or refuses, as it does on some integrated GPUs
   */
  public static CudaMemInfo memGetInfo() {
    return CudaMemInfo.ofDevice(getDevice());
  }

  /**
   * Searches for CUDA toolkits, anew at each call. This needs no driver, and loads no library.
   *
   * @return an unmodifiable list of every installation, in the order of the search, so the first is
   *     the one that gpufacts uses; empty if there is none
   * @throws CudaException if gpufacts' own library cannot be loaded, or if a file system keeps the
   *     search from ending by the deadline
   */
  public static List<Toolkit> getToolkits() {
    link(DoctorNatives.class);
    return Fields.listOf(SharedCall.ask(DoctorNatives::getToolkits, "getToolkits"), Toolkit::new);
  }

  /**
   * Finds out whether CUDA is usable, and if not, why. It waits for 10 seconds at most, unless
   * {@code gpufacts.timeoutSeconds} is set. This method never throws.
   *
   * @return the diagnosis
   * @see #diagnose(Duration)
   */
  public static Diagnosis diagnose() {
    return Diagnosis.within(Deadlines.USUAL);
  }

  /**
   * Finds out whether CUDA is usable, and if not, why. Like {@link #isAvailable()}, it initialises
   * the driver. It reports each failure as a {@link Finding}, and throws none.
   *
   * @param deadline how long to wait. If the driver hangs, the diagnosis has the finding {@link
   *     Finding#TIMED_OUT}; if anything else hangs, it has the warning {@link
   *     Finding#PART_TIMED_OUT}. Either way the rest of the diagnosis is complete, and the JVM can
   *     still exit
   * @return the diagnosis
   */
  public static Diagnosis diagnose(Duration deadline) {
    return Diagnosis.within(Deadlines.nanos(deadline));
  }

  /**
   * Diagnoses as {@link #diagnose()} does, and then proves the answer by running a small kernel on
   * each visible GPU. Each GPU gets 30 seconds, unless {@code gpufacts.timeoutSeconds} is set.
   *
   * <p>The kernel runs in a child process, on one GPU at a time, so this process gets no context.
   * The child takes about half a gigabyte of the GPU's memory for a moment, which can make another
   * program's allocation fail. A GPU that this process's own context blocks is not tried, and the
   * text says so. This method never throws.
   *
   * @return the diagnosis that {@code gpufacts doctor --try} gives
   */
  public static Diagnosis tryKernel() {
    return Diagnosis.withTrial(Deadlines.USUAL);
  }

  /**
   * Runs a small kernel on each visible GPU, as {@link #tryKernel()} does.
   *
   * @param deadline how long to wait for the diagnosis, and again for each GPU's kernel
   * @return the diagnosis
   */
  public static Diagnosis tryKernel(Duration deadline) {
    return Diagnosis.withTrial(Deadlines.nanos(deadline));
  }

  /**
   * Describes this machine in the form that {@code gpufacts report} saves. From that text, {@code
   * gpufacts doctor --from FILE} gives the same findings on any other machine, and the testkit can
   * simulate the GPUs. This initialises the driver, and works however broken CUDA is.
   *
   * @return JSON, which holds the host's name, paths and the GPUs' UUIDs
   * @throws CudaException if gpufacts' own library cannot be loaded
   */
  public static String report() {
    link(DoctorNatives.class);
    return SharedCall.ask(() -> DoctorNatives.report(false), "report", false);
  }

  /**
   * Describes this machine as {@link #report} does, in a form that can be published. The host's
   * name is left out. The GPUs' UUIDs are replaced, and so is each name in a path that is not known
   * to be the system's or NVIDIA's. The report still gives the same findings.
   *
   * @return the JSON that {@code gpufacts report --redact} prints
   * @throws CudaException if gpufacts' own library cannot be loaded
   */
  public static String redactedReport() {
    link(DoctorNatives.class);
    return SharedCall.ask(() -> DoctorNatives.report(true), "report", true);
  }

  static void link() {
    link(CudaNatives.class);
  }

  /** Makes a class's native methods callable, and reports a failed load as a CudaException. */
  static void link(Class<?> natives) {
    try {
      NativeLibrary.link(natives);
    } catch (NativeLibraryException e) {
      throw new CudaException(e);
    }
  }
}
