package ai.gpufacts;

import ai.gpufacts.internal.CudaNatives;
import ai.gpufacts.internal.Fields;
import java.io.Serializable;
import java.util.List;
import java.util.OptionalInt;

/**
 * One NVIDIA GPU as CUDA shows it, from {@link Cuda#getCurrentDevice} or {@link Cuda#getDevices}.
 * On a card that is partitioned with MIG (Multi-Instance GPU), it describes one instance. For
 * devices of any vendor, see {@link Device}.
 *
 * <p>The GPU's identity and limits are read once, when this value is made. {@link #attribute(int)},
 * {@link #computeMode} and {@link #memory} ask the driver at each call. They find the GPU by its
 * UUID, so on another machine they throw, and never answer for a different card.
 *
 * <p>Two values are equal if they have the same UUID and ordinal. The serialised form is for
 * sending between JVMs on one release of gpufacts, not for storage.
 */
@SuppressWarnings("serial") // The lists are serialisable, though List is not.
public final class CudaDevice implements Serializable {
  private static final long serialVersionUID = 1;

  private final int ordinal;
  private final String name;
  private final String uuid;
  private final String pciAddress;
  private final ComputeCapability computeCapability;
  private final long totalMemoryBytes;
  private final int multiprocessorCount;
  private final boolean integrated;
  private final boolean hasTensorCores;
  private final int warpSize;
  private final int maxThreadsPerBlock;
  private final List<Integer> maxBlockDimensions;
  private final List<Integer> maxGridDimensions;
  private final int maxSharedMemoryPerBlockBytes;
  private final int maxRegistersPerBlock;

  private CudaDevice(Fields identity) {
    ordinal = identity.integer("ordinal");
    name = identity.text("name");
    uuid = identity.text("uuid");
    pciAddress = identity.text("pciAddress");
    computeCapability = ComputeCapability.fromNative(identity.text("computeCapability"));
    totalMemoryBytes = identity.number("totalMemoryBytes");
    multiprocessorCount = identity.integer("multiprocessorCount");
    integrated = identity.flag("integrated");
    hasTensorCores = identity.flag("hasTensorCores");
    warpSize = identity.integer("warpSize");
    maxThreadsPerBlock = identity.integer("maxThreadsPerBlock");
    maxBlockDimensions = identity.integers("maxBlockDimensions");
    maxGridDimensions = identity.integers("maxGridDimensions");
    maxSharedMemoryPerBlockBytes = identity.integer("maxSharedMemoryPerBlockBytes");
    maxRegistersPerBlock = identity.integer("maxRegistersPerBlock");
  }

  /**
   * Describes a visible GPU.
   *
   * @param ordinal its CUDA ordinal
   * @return the device
   * @throws CudaException if CUDA is not available, or if there is no such ordinal
   */
  public static CudaDevice of(int ordinal) {
    Cuda.link();
    Object identity =
        SharedCall.ask(() -> CudaNatives.getIdentity(ordinal), "getIdentity", ordinal);
    return new CudaDevice(new Fields(identity));
  }

  /**
   * Returns CUDA's number for this GPU.
   *
   * @return the ordinal in the process that made this value
   */
  public int ordinal() {
    return ordinal;
  }

  /**
   * Returns the product name.
   *
   * @return a name such as {@code NVIDIA H100 80GB HBM3}
   */
  public String name() {
    return name;
  }

  /**
   * Returns the UUID, which names the GPU in every process and API.
   *
   * @return text as {@code nvidia-smi -L} prints it: {@code GPU-...}, or {@code MIG-...} for an
   *     instance
   */
  public String uuid() {
    return uuid;
  }

  /**
   * Returns the PCI address. A MIG instance has the address of its card.
   *
   * @return an address in lower case, such as {@code 0000:3b:00.0}
   */
  public String pciAddress() {
    return pciAddress;
  }

  /**
   * Returns the compute capability.
   *
   * @return the capability
   */
  public ComputeCapability computeCapability() {
    return computeCapability;
  }

  /**
   * Tells whether this GPU has the hardware for a feature.
   *
   * <p>The answer follows from the compute capability, except for the tensor cores of capability
   * 7.5: a T4 has them, and a GTX 1650 or a T1000 does not. The driver does not tell, so there the
   * answer is true only for a product that gpufacts knows to have them.
   *
   * @param feature the feature
   * @return true if the GPU is known to have it
   */
  public boolean supports(Feature feature) {
    boolean needsTensorCores =
        feature == Feature.TENSOR_CORES || feature == Feature.INT8_TENSOR_CORES;
    return computeCapability.supports(feature) && (hasTensorCores || !needsTensorCores);
  }

  /**
   * Returns the memory that CUDA can use.
   *
   * @return a number of bytes, which leaves out the memory that the driver reserves for itself
   */
  public long totalMemoryBytes() {
    return totalMemoryBytes;
  }

  /**
   * Returns the number of streaming multiprocessors.
   *
   * @return 132 for an H100 SXM
   */
  public int multiprocessorCount() {
    return multiprocessorCount;
  }

  /**
   * Tells whether the GPU shares the host's memory, as Jetson's does.
   *
   * @return false for a card with memory of its own
   */
  public boolean isIntegrated() {
    return integrated;
  }

  /**
   * Returns the size of a warp, which is a group of threads that run in step.
   *
   * @return a number of threads
   */
  public int warpSize() {
    return warpSize;
  }

  /**
   * Returns the limit on the size of a block.
   *
   * @return a number of threads
   */
  public int maxThreadsPerBlock() {
    return maxThreadsPerBlock;
  }

  /**
   * Returns the limits on the dimensions of a block.
   *
   * @return x, y and z, in threads
   */
  public List<Integer> maxBlockDimensions() {
    return maxBlockDimensions;
  }

  /**
   * Returns the limits on the dimensions of a grid.
   *
   * @return x, y and z, in blocks
   */
  public List<Integer> maxGridDimensions() {
    return maxGridDimensions;
  }

  /**
   * Returns the shared memory that a block can use unless its kernel asks for the higher, optional
   * limit.
   *
   * @return bytes
   */
  public int maxSharedMemoryPerBlockBytes() {
    return maxSharedMemoryPerBlockBytes;
  }

  /**
   * Returns the limit on the registers of a block.
   *
   * @return a number of 32-bit registers
   */
  public int maxRegistersPerBlock() {
    return maxRegistersPerBlock;
  }

  /**
   * Reads the compute mode, which an administrator can change at any time.
   *
   * @return the mode now in force
   * @throws CudaException if this process does not see the GPU
   */
  public CudaComputeMode computeMode() {
    return CudaComputeMode.ofDevice(ordinalHere());
  }

  /**
   * Reads this GPU's free and total memory, as {@link Cuda#memGetInfo} does for the current one.
   *
   * @return the figures at this moment
   * @throws CudaException if this process does not see the GPU, or if the thread has no context on
   *     it and NVML gives no answer
   */
  public CudaMemInfo memory() {
    return CudaMemInfo.ofDevice(ordinalHere());
  }

  /**
   * Reads this GPU's live figures, such as its load and temperature, from the driver's monitoring
   * library NVML.
   *
   * @return the figures at this moment; a figure that cannot be read is empty, and {@link
   *     DeviceStatus#absent} says why
   * @throws CudaException if gpufacts' own native library cannot be loaded
   */
  public DeviceStatus status() {
    return DeviceStatus.read(uuid);
  }

  /**
   * Reads which processes hold this GPU's memory.
   *
   * @return the holders at this moment
   * @throws CudaException if gpufacts' own native library cannot be loaded
   */
  public GpuProcesses processes() {
    return GpuProcesses.read(uuid);
  }

  /**
   * Reads one of the driver's attributes. The two clock rates take about a millisecond each.
   *
   * @param attribute the attribute
   * @return its value; empty if the driver is too old to know it
   * @throws CudaException if this process does not see the GPU
   */
  public OptionalInt attribute(CudaAttribute attribute) {
    return attribute(attribute.id());
  }

  /**
   * Reads an attribute by its number. Use this for an attribute that is too new for {@link
   * CudaAttribute}.
   *
   * @param id a {@code CUdevice_attribute}
   * @return its value; empty if the driver does not know the id
   * @throws CudaException if this process does not see the GPU
   */
  public OptionalInt attribute(int id) {
    return OptionalNumbers.asInt(readAttribute(ordinalHere(), id));
  }

  /** Returns null if the driver does not know the id. */
  static Long readAttribute(int ordinal, int id) {
    return (Long)
        SharedCall.ask(() -> CudaNatives.getAttribute(ordinal, id), "getAttribute", ordinal, id);
  }

  /** Throws {@link CudaException} if this process does not see the GPU. */
  int ordinalHere() {
    Cuda.link();
    return SharedCall.ask(() -> CudaNatives.getOrdinal(uuid), "getOrdinal", uuid);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof CudaDevice
        && ordinal == ((CudaDevice) other).ordinal
        && uuid.equals(((CudaDevice) other).uuid);
  }

  @Override
  public int hashCode() {
    return 31 * uuid.hashCode() + ordinal;
  }

  @Override
  public String toString() {
    return Text.printable(
        "GPU " + ordinal + ": " + name + " (" + computeCapability + ", " + uuid + ")");
  }
}
