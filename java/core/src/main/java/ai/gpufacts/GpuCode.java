package ai.gpufacts;

import ai.gpufacts.internal.Fields;
import ai.gpufacts.internal.GpuCodeNatives;
import ai.gpufacts.internal.HandOff;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;

/**
 * The GPU code in a library, a jar or a folder, and whether a GPU can run it.
 *
 * <pre>{@code
 * Verdict verdict = GpuCode.scan(jar).verdictFor(ComputeCapability.parse("9.0"), driverCuda);
 * if (!verdict.passes()) {
 *   throw new IllegalStateException(verdict.toString());
 * }
 * }</pre>
 *
 * <p>A scan needs no GPU, driver or toolkit, and loads and unpacks nothing. The result does not
 * refer back to the files, so one JVM can scan them and send the result to others, which judge it
 * for their own GPUs. The serialised form is for sending between JVMs on one release of gpufacts,
 * not for storage.
 *
 * <p>A scan takes every library as it comes. To judge an application, which has builds for several
 * platforms and must also load, use {@link Gate}.
 */
public final class GpuCode implements Serializable {
  private static final long serialVersionUID = 1;

  private final Library[] libraries;

  private GpuCode(List<Library> libraries) {
    this.libraries = libraries.toArray(new Library[0]);
  }

  /**
   * Reads the GPU code in a file, or in every file of a folder, jar or Python wheel. It reads
   * shared and static libraries, programs, object files, and nvcc's own fatbin, cubin and PTX
   * files. Inside a folder or an archive, files of other kinds are skipped.
   *
   * @param path a file or folder of the default file system
   * @return what was found, which may be nothing
   * @throws IOException if a file is missing, unreadable, cut off or corrupt, if {@code path} is of
   *     another kind, if folders nest more than 100 deep, or if an archive inflates to over 32 GiB,
   *     has an entry of over 8 GiB, or nests more than 4 deep; the message names the file and the
   *     fault
   * @throws CudaException if gpufacts' own native library cannot be loaded
   */
  public static GpuCode scan(Path path) throws IOException {
    String name = FileReading.name(path);
    Cuda.link(GpuCodeNatives.class);
    Object reading = HandOff.call(() -> GpuCodeNatives.scan(name));
    return new GpuCode(Fields.listOf(FileReading.answer(reading), Library::new));
  }

  /**
   * Returns the files in which there is GPU code.
   *
   * @return an unmodifiable list, empty if there is none
   */
  public List<Library> libraries() {
    return Collections.unmodifiableList(Arrays.asList(libraries));
  }

  /**
   * Judges the code for the current device, this machine's driver and the environment variables
   * that steer the driver's compiler, such as {@code CUDA_FORCE_PTX_JIT}.
   *
   * @return the verdict of the worst library
   * @throws CudaException if there is no usable driver or no visible GPU
   */
  public Verdict verdict() {
    return judgeHere(Cuda.getComputeCapability());
  }

  /**
   * Judges the code as {@link #verdict()} does, for one of this machine's devices.
   *
   * @param device a device of this process
   * @return the verdict of the worst library
   * @throws CudaException if there is no usable driver, or this process does not see the GPU
   */
  public Verdict verdictOn(CudaDevice device) {
    // A device that came from another machine must not be judged under this one's driver.
    device.ordinalHere();
    return judgeHere(device.computeCapability());
  }

  private Verdict judgeHere(ComputeCapability capability) {
    return judge(capability, Cuda.getDriverVersion(), true, libraries);
  }

  /**
   * Judges the code for any GPU and driver.
   *
   * @param capability the GPU's compute capability
   * @param driverCuda the newest CUDA version that the driver supports
   * @return the verdict of the worst library; if there are several libraries, the reason names it
   * @throws CudaException if gpufacts' own native library cannot be loaded
   */
  public Verdict verdictFor(ComputeCapability capability, CudaVersion driverCuda) {
    return judge(capability, driverCuda.encoded(), false, libraries);
  }

  /**
   * Judges the code for any GPU, assuming a driver that is new enough.
   *
   * @param capability the GPU's compute capability
   * @return the verdict of the worst library, whose reason says which driver it assumes
   * @throws CudaException if gpufacts' own native library cannot be loaded
   */
  public Verdict verdictFor(ComputeCapability capability) {
    return judge(capability, 0, false, libraries);
  }

  private static Verdict judge(
      ComputeCapability capability, int driverCuda, boolean isHere, Library... libraries) {
    String[] paths = Arrays.stream(libraries).map(Library::path).toArray(String[]::new);
    String[] modules = Arrays.stream(libraries).map(each -> each.modules).toArray(String[]::new);
    Cuda.link(GpuCodeNatives.class);
    return new Verdict(
        new Fields(
            GpuCodeNatives.judge(
                paths, modules, capability.major(), capability.minor(), driverCuda, isHere)));
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof GpuCode && Arrays.equals(libraries, ((GpuCode) other).libraries);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(libraries);
  }

  /** Returns each library with its targets. */
  @Override
  public String toString() {
    return Arrays.toString(libraries);
  }

  /** One file with GPU code. A static library counts as one file, however many members it has. */
  public static final class Library implements Serializable {
    private static final long serialVersionUID = 1;

    private final String path;
    private final CompileTarget[] targets;

    /** The native library's own summary of the code, which Java hands back to get a verdict. */
    private final String modules;

    private Library(Object struct) {
      Fields fields = new Fields(struct);
      path = fields.text("path");
      targets = fields.list("targets", CompileTarget::new).toArray(new CompileTarget[0]);
      modules = fields.text("modules");
    }

    /**
     * Returns where the library is.
     *
     * @return a path such as {@code app.jar!/amd64/Linux/libcudf.so}
     */
    public String path() {
      return path;
    }

    /**
     * Returns what any of the library's code was compiled for.
     *
     * @return an unmodifiable list: cubins, then PTX, each from the lowest capability
     */
    public List<CompileTarget> targets() {
      return Collections.unmodifiableList(Arrays.asList(targets));
    }

    /**
     * Judges this library alone.
     *
     * @param capability the GPU's compute capability
     * @param driverCuda the newest CUDA version that the driver supports
     * @return the verdict
     * @throws CudaException if gpufacts' own native library cannot be loaded
     */
    public Verdict verdictFor(ComputeCapability capability, CudaVersion driverCuda) {
      return judge(capability, driverCuda.encoded(), false, this);
    }

    /**
     * Judges this library alone, assuming a driver that is new enough.
     *
     * @param capability the GPU's compute capability
     * @return the verdict
     * @throws CudaException if gpufacts' own native library cannot be loaded
     */
    public Verdict verdictFor(ComputeCapability capability) {
      return judge(capability, 0, false, this);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Library
          && path.equals(((Library) other).path)
          && Arrays.equals(targets, ((Library) other).targets)
          && modules.equals(((Library) other).modules);
    }

    @Override
    public int hashCode() {
      return Objects.hash(path, modules);
    }

    /** Returns the path and the targets. */
    @Override
    public String toString() {
      return Text.printable(path + " " + Arrays.toString(targets));
    }
  }
}
