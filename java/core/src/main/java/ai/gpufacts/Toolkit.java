package ai.gpufacts;

import ai.gpufacts.internal.Fields;
import java.io.Serializable;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * One installation of the CUDA toolkit, or of some of its components. Paths have their links
 * resolved.
 *
 * <p>The serialised form is for sending between JVMs on one release of gpufacts, not for storage.
 *
 * @see Cuda#getToolkits
 */
public final class Toolkit implements Serializable {
  private static final long serialVersionUID = 1;

  /** The toolkit's folder. Paths are kept as text, since {@code Path} is not serialisable. */
  private final String root;

  /** The toolkit's version, or null if it is not known. */
  private final CudaVersion version;

  /** The path of the file that gave the version, or null. */
  private final String versionSource;

  /** The step of the search that found the toolkit. */
  private final String foundBy;

  /** The path of the compiler, or null. */
  private final String nvcc;

  /** The path of the shared runtime library, or null. */
  private final String cudart;

  /** The path of the shared library that compiles at run time, or null. */
  private final String nvrtc;

  /** The path of the shared profiling library, or null. */
  private final String cupti;

  /** The path of the bitcode library of device functions, or null. */
  private final String libdevice;

  /**
   * The libdevice file for each architecture. CUDA 9 and later have one file, and leave this empty.
   */
  private final TreeMap<ComputeCapability, String> libdeviceByCapability;

  /** The name that nvcc takes for each capability. */
  private final TreeMap<ComputeCapability, String> targets;

  Toolkit(Object struct) {
    Fields fields = new Fields(struct);
    root = fields.text("root");
    version = fields.parsedOrNull("version", CudaVersion::fromNative);
    versionSource = (String) fields.nullable("versionSource");
    foundBy = fields.text("foundBy");
    nvcc = (String) fields.nullable("nvcc");
    cudart = (String) fields.nullable("cudart");
    nvrtc = (String) fields.nullable("nvrtc");
    cupti = (String) fields.nullable("cupti");
    libdevice = (String) fields.nullable("libdevice");
    libdeviceByCapability = byCapability(fields.structs("libdeviceByCapability"), "path");
    targets = byCapability(fields.structs("targets"), "name");
  }

  private static TreeMap<ComputeCapability, String> byCapability(List<Fields> items, String key) {
    TreeMap<ComputeCapability, String> map = new TreeMap<>();
    for (Fields item : items) {
      map.putIfAbsent(ComputeCapability.fromNative(item.text("capability")), item.text(key));
    }
    return map;
  }

  private static Optional<Path> path(String text) {
    return Optional.ofNullable(text).map(Paths::get);
  }

  /**
   * Returns the toolkit's folder.
   *
   * @return a folder such as {@code /usr/local/cuda-12.4}; {@code /usr} for Debian's own packages
   */
  public Path root() {
    return Paths.get(root);
  }

  /**
   * Returns the toolkit's version. It has a patch number only if it came from a version file.
   *
   * @return empty if no file in the toolkit gives a version
   */
  public Optional<CudaVersion> version() {
    return Optional.ofNullable(version);
  }

  /**
   * Returns the file that gave the version.
   *
   * @return a version file, a header, a package record, libcudart or nvcc; empty if the version is
   *     not known
   */
  public Optional<Path> versionSource() {
    return path(versionSource);
  }

  /**
   * Returns how the search found the toolkit.
   *
   * @return the name of a step of the search, such as {@code CUDA_HOME} or {@code default}
   */
  public String foundBy() {
    return foundBy;
  }

  /**
   * Returns the compiler.
   *
   * @return empty if it is not installed, as with the wheels for CUDA 11 and 12
   */
  public Optional<Path> nvcc() {
    return path(nvcc);
  }

  /**
   * Returns the shared runtime library.
   *
   * @return empty if it is not installed
   */
  public Optional<Path> cudart() {
    return path(cudart);
  }

  /**
   * Returns the shared library that compiles at run time.
   *
   * @return empty if it is not installed
   */
  public Optional<Path> nvrtc() {
    return path(nvrtc);
  }

  /**
   * Returns the shared profiling library.
   *
   * @return empty if it is not installed
   */
  public Optional<Path> cupti() {
    return path(cupti);
  }

  /**
   * Returns the bitcode library of device functions.
   *
   * @return the one file of CUDA 9 and later, else that of the newest architecture; empty if none
   */
  public Optional<Path> libdevice() {
    return path(libdevice);
  }

  /**
   * Returns the libdevice for a GPU. CUDA 8 and earlier have one for each architecture.
   *
   * @param capability the GPU's compute capability
   * @return the only file of CUDA 9 and later, or else the file for the newest architecture that is
   *     not newer than the GPU; empty if there is none
   */
  public Optional<Path> libdeviceFor(ComputeCapability capability) {
    if (!libdeviceByCapability.containsValue(libdevice)) {
      return libdevice();
    }
    return Optional.ofNullable(libdeviceByCapability.floorEntry(capability))
        .map(Map.Entry::getValue)
        .map(Paths::get);
  }

  /**
   * Returns the hardware that this version of CUDA compiles for.
   *
   * @return an unmodifiable list in rising order; empty if the version is unknown, or its major is
   *     newer than gpufacts' tables
   */
  public List<ComputeCapability> targets() {
    return Collections.unmodifiableList(new ArrayList<>(targets.keySet()));
  }

  /**
   * Returns the name by which this toolkit's nvcc knows a GPU.
   *
   * @param capability the GPU's compute capability
   * @return a name such as {@code sm_90}: Thor is {@code sm_101} to CUDA 12 and {@code sm_110} to
   *     CUDA 13. Empty if the GPU is not among the {@link #targets}
   */
  public Optional<String> targetName(ComputeCapability capability) {
    return Optional.ofNullable(targets.get(capability));
  }

  private List<Object> identity() {
    return Arrays.asList(root, version, foundBy, nvcc, cudart, nvrtc, cupti, libdevice);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Toolkit && identity().equals(((Toolkit) other).identity());
  }

  @Override
  public int hashCode() {
    return identity().hashCode();
  }

  @Override
  public String toString() {
    return Text.printable(
        "CUDA " + (version == null ? "of unknown version" : version) + " in " + root);
  }
}
