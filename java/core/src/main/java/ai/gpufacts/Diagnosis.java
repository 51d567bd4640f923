package ai.gpufacts;

import ai.gpufacts.internal.DiagnosisReader;
import ai.gpufacts.internal.DoctorNatives;
import ai.gpufacts.internal.Fields;
import ai.gpufacts.internal.NativeLibrary;
import ai.gpufacts.internal.NativeLibraryException;
import java.io.Serializable;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The result of {@link Cuda#diagnose()}: whether CUDA is usable in this process, and if not, why.
 * {@link #toString} is the text for a bug report: it leads with the cause, and gives the source of
 * each version.
 *
 * <p>The serialised form is for sending between JVMs on one release of gpufacts, not for storage.
 */
@SuppressWarnings("serial") // The lists are serialisable, though List is not.
public final class Diagnosis implements Serializable {
  private static final long serialVersionUID = 1;

  /** The findings, with the worst first. */
  private final List<Finding> findings;

  /** The UUIDs of the GPUs that can be used. */
  private final List<String> usableGpus;

  /** The whole report. */
  private final String text;

  /** The whole report as JSON. */
  private final String json;

  /** The kernel module's release. This field and those below it are null if not known. */
  private final DriverRelease kernelModule;

  /** The release in libcuda's file name. */
  private final DriverRelease driverLibrary;

  /** The newest CUDA that the driver supports. */
  private final CudaVersion driverLevel;

  /** The version of libcudart. */
  private final CudaVersion runtime;

  /** The version of the chosen toolkit. */
  private final CudaVersion toolkit;

  /** The path of the loaded libcuda. */
  private final String libcuda;

  static {
    DiagnosisReader.install(Diagnosis::new);
  }

  /** Reads the native library's diagnosis. */
  private Diagnosis(Object described) {
    Fields forms = new Fields(described);
    text = forms.text("text");
    json = forms.text("json");
    Fields fields = forms.struct("fields");
    findings = fields.list("findings", Finding::of);
    usableGpus = fields.texts("usableGpus");
    kernelModule = fields.parsedOrNull("kernelModule", DriverRelease::parse);
    driverLibrary = fields.parsedOrNull("driverLibrary", DriverRelease::parse);
    driverLevel = fields.parsedOrNull("driverLevel", CudaVersion::fromNative);
    runtime = fields.parsedOrNull("runtime", CudaVersion::fromNative);
    toolkit = fields.parsedOrNull("toolkit", CudaVersion::fromNative);
    libcuda = (String) fields.nullable("libcuda");
  }

  /** Describes a fault of gpufacts itself, where the native library cannot write the report. */
  private Diagnosis(String code, String summary, Throwable fault, String remedy) {
    String seen = fault == null ? describeJvm() : fault.toString();
    List<String> evidence = Collections.singletonList(seen);
    Finding finding = new Finding(code, Finding.Severity.ERROR, summary, evidence, remedy, null);
    usableGpus = Collections.emptyList();
    findings = Collections.singletonList(finding);
    json = OwnFaultJson.of(finding);
    text =
        String.join(
            "\n",
            Text.printable(summary),
            "",
            "error " + code,
            "  - " + Text.printable(seen),
            "  Remedy: " + Text.printable(remedy));
    kernelModule = null;
    driverLibrary = null;
    driverLevel = null;
    runtime = null;
    toolkit = null;
    libcuda = null;
  }

  private static String describeJvm() {
    return String.format(
        "Java %s on %s, %s",
        System.getProperty("java.version"),
        System.getProperty("os.name"),
        System.getProperty("os.arch"));
  }

  static Diagnosis within(long deadlineNanos) {
    return askedAs(() -> DoctorNatives.diagnose(deadlineNanos), "diagnose", deadlineNanos);
  }

  static Diagnosis withTrial(long deadlineNanos) {
    return askedAs(() -> DoctorNatives.tryKernel(deadlineNanos), "tryKernel", deadlineNanos);
  }

  private static Diagnosis askedAs(Supplier<Object> call, Object... question) {
    try {
      NativeLibrary.link(DoctorNatives.class);
      return new Diagnosis(SharedCall.ask(call, question));
    } catch (NativeLibraryException e) {
      return new Diagnosis(Finding.NATIVE_LIBRARY, e.summary() + ".", e.getCause(), e.remedy());
    } catch (RuntimeException e) {
      return new Diagnosis(
          Finding.INTERNAL_ERROR,
          "The diagnosis could not be finished.",
          e,
          "Report this text to the gpufacts project.");
    }
  }

  /**
   * Tells whether no finding is an error. This is stricter than {@link Cuda#isAvailable()}: the
   * driver may start, and yet the installed runtime may not suit it, or its only GPU may be faulty.
   *
   * @return true if the driver starts, shows a GPU that can be used, and suits the runtime and
   *     toolkit, if any
   */
  public boolean isUsable() {
    return findings.stream().noneMatch(finding -> finding.severity() == Finding.Severity.ERROR);
  }

  /**
   * Tells whether one GPU can be used. One good card keeps the machine usable, so where there are
   * several, {@link #isUsable()} does not answer for each.
   *
   * @param device one of {@link Cuda#getDevices()}
   * @return false if a finding is an error, if the GPU has a fault that would be an error were it
   *     the only one, or if this diagnosis did not see it
   */
  public boolean isUsable(CudaDevice device) {
    return usableGpus.contains(device.uuid());
  }

  /**
   * Returns what is wrong.
   *
   * @return an unmodifiable list, the worst first; where CUDA is not usable, the first is the cause
   */
  public List<Finding> findings() {
    return findings;
  }

  /**
   * Tells whether there is a finding of this kind.
   *
   * @param code one of the constants of {@link Finding}, such as {@link Finding#NO_DRIVER}
   * @return true if any finding has that code
   */
  public boolean has(String code) {
    return findings.stream().anyMatch(finding -> finding.code().equals(code));
  }

  /**
   * Returns this diagnosis as JSON, for a log or a health endpoint.
   *
   * @return the document that {@code gpufacts doctor --json} prints
   */
  public String toJson() {
    return json;
  }

  /**
   * Returns the diagnosis as plain values, for a health check or a library such as Jackson.
   *
   * @return a new map with the keys {@code usable}, {@code findings} and {@code usableGpus}, and
   *     those of the versions, as {@link #toJson} has them
   */
  public Map<String, Object> toMap() {
    Map<String, Object> map = new LinkedHashMap<>();
    map.put("usable", isUsable());
    map.put("findings", Fields.listOf(findings, finding -> ((Finding) finding).toMap()));
    map.put("usableGpus", usableGpus);
    map.put("kernelModule", Objects.toString(kernelModule, null));
    map.put("driverLibrary", Objects.toString(driverLibrary, null));
    map.put("driverLevel", Objects.toString(driverLevel, null));
    map.put("runtime", Objects.toString(runtime, null));
    map.put("toolkit", Objects.toString(toolkit, null));
    map.put("libcuda", libcuda);
    return map;
  }

  /**
   * Returns the release of the running kernel module.
   *
   * @return empty if none is loaded
   */
  public Optional<DriverRelease> kernelModule() {
    return Optional.ofNullable(kernelModule);
  }

  /**
   * Returns the release of the driver's library, libcuda, that this process loaded.
   *
   * @return empty if there is none, or its file name holds no release, as on WSL and Jetson
   */
  public Optional<DriverRelease> driverLibrary() {
    return Optional.ofNullable(driverLibrary);
  }

  /**
   * Returns the newest CUDA version that the driver supports.
   *
   * @return empty if no driver answered
   * @see <a href="package-summary.html#versions">Which version is which</a>
   */
  public Optional<CudaVersion> driverLevel() {
    return Optional.ofNullable(driverLevel);
  }

  /**
   * Returns the version that {@link Cuda#getRuntimeVersion} gives.
   *
   * @return empty where that method throws
   */
  public Optional<CudaVersion> runtime() {
    return Optional.ofNullable(runtime);
  }

  /**
   * Returns the version of the toolkit that comes first in {@link Cuda#getToolkits}.
   *
   * @return empty if there is none, or its version is unknown
   */
  public Optional<CudaVersion> toolkit() {
    return Optional.ofNullable(toolkit);
  }

  /**
   * Returns the libcuda file that this process loaded.
   *
   * @return the path with links resolved; empty if none was loaded
   */
  public Optional<Path> libcuda() {
    return Optional.ofNullable(libcuda).map(Paths::get);
  }

  @Override
  public boolean equals(Object other) {
    // The text holds every version and path, so those fields need no comparison of their own.
    return other instanceof Diagnosis
        && text.equals(((Diagnosis) other).text)
        && findings.equals(((Diagnosis) other).findings)
        && usableGpus.equals(((Diagnosis) other).usableGpus);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }
}
