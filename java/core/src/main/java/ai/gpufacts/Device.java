package ai.gpufacts;

import static ai.gpufacts.OptionalNumbers.asInt;
import static ai.gpufacts.OptionalNumbers.asLong;
import static ai.gpufacts.OptionalNumbers.number;

import ai.gpufacts.internal.Fields;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;

/**
 * One compute device of any vendor, as CUDA, OpenCL or Vulkan shows it. {@link Devices#list()}
 * returns these. Code that uses only CUDA will find {@link CudaDevice} simpler, since its facts are
 * never optional.
 *
 * <p>Each attribute has one name and one unit under every API. An attribute is empty if the API
 * cannot give it or the driver refuses to. Two values are equal if all their attributes are, apart
 * from the free memory. The serialised form is for sending between JVMs on one release of gpufacts,
 * not for storage.
 */
@SuppressWarnings("serial") // The list is serialisable, though List is not.
public final class Device implements Serializable {
  private static final long serialVersionUID = 1;

  /** The kind of hardware behind a device. */
  public enum Kind {
    /** A GPU, whether discrete, integrated or virtual. */
    GPU,
    /** The host's CPU, which a software driver such as PoCL or llvmpipe presents as a device. */
    SOFTWARE,
    /** Something else, such as an FPGA. */
    OTHER
  }

  private final ComputeApi api;
  private final int index;
  private final String name;
  private final Kind kind;
  private final String driverName;
  private final Long vendorId;
  private final String uuid;
  private final String pciAddress;
  private final String architecture;
  private final DeviceVersion computeVersion;
  private final String computeVersionText;
  private final DeviceVersion apiVersion;
  private final String apiVersionText;
  private final DeviceVersion driverVersion;
  private final String driverVersionText;
  private final Long totalMemoryBytes;
  private final Long freeMemoryBytes;
  private final Long globalCacheBytes;
  private final Long multiprocessorCount;
  private final Long maxClockKilohertz;
  private final Long warpSize;
  private final Long maxThreadsPerBlock;
  private final List<Long> maxBlockDimensions;
  private final Long maxSharedMemoryPerBlockBytes;
  private final Long maxRegistersPerBlock;
  private final Long imagePitchAlignmentPixels;

  Device(Fields fields) {
    api = Fields.constant(ComputeApi.class, fields.text("api"));
    index = fields.integer("index");
    name = fields.text("name");
    kind = Fields.constant(Kind.class, fields.text("kind"));
    driverName = (String) fields.nullable("driverName");
    vendorId = number(fields, "vendorId");
    uuid = (String) fields.nullable("uuid");
    pciAddress = (String) fields.nullable("pciAddress");
    architecture = (String) fields.nullable("architecture");
    computeVersion = DeviceVersion.fromNativeOrNull(fields.nullable("computeVersion"));
    computeVersionText = (String) fields.nullable("computeVersionText");
    apiVersion = DeviceVersion.fromNativeOrNull(fields.nullable("apiVersion"));
    apiVersionText = (String) fields.nullable("apiVersionText");
    driverVersion = DeviceVersion.fromNativeOrNull(fields.nullable("driverVersion"));
    driverVersionText = (String) fields.nullable("driverVersionText");
    totalMemoryBytes = number(fields, "totalMemoryBytes");
    freeMemoryBytes = number(fields, "freeMemoryBytes");
    globalCacheBytes = number(fields, "globalCacheBytes");
    multiprocessorCount = number(fields, "multiprocessorCount");
    maxClockKilohertz = number(fields, "maxClockKilohertz");
    warpSize = number(fields, "warpSize");
    maxThreadsPerBlock = number(fields, "maxThreadsPerBlock");
    maxBlockDimensions = numbers(fields.nullable("maxBlockDimensions"));
    maxSharedMemoryPerBlockBytes = number(fields, "maxSharedMemoryPerBlockBytes");
    maxRegistersPerBlock = number(fields, "maxRegistersPerBlock");
    imagePitchAlignmentPixels = number(fields, "imagePitchAlignmentPixels");
  }

  private static List<Long> numbers(Object sequence) {
    return sequence == null ? null : Fields.listOf(sequence, Long.class::cast);
  }

  /**
   * Returns the API that shows this device.
   *
   * @return the API
   */
  public ComputeApi api() {
    return api;
  }

  /**
   * Returns this device's number among the devices of its API. Another API may give the same card a
   * different number.
   *
   * @return the ordinal under CUDA; otherwise a count from 0 in the order that the API lists its
   *     devices, which under OpenCL runs on through all the platforms
   */
  public int index() {
    return index;
  }

  /**
   * Returns the product name.
   *
   * @return the name exactly as the driver gives it
   */
  public String name() {
    return name;
  }

  /**
   * Tells a GPU from a software device.
   *
   * @return always {@code GPU} under CUDA
   */
  public Kind kind() {
    return kind;
  }

  /**
   * Returns the driver's name: {@code NVIDIA} under CUDA, the platform's name under OpenCL, and
   * {@code driverName} under Vulkan.
   *
   * @return empty if the driver gives none, which is usual before Vulkan 1.2
   */
  public Optional<String> driverName() {
    return Optional.ofNullable(driverName);
  }

  /**
   * Returns the PCI or Khronos id of the vendor, as the driver gives it.
   *
   * @return 0x10de for NVIDIA; empty if an OpenCL driver refuses
   */
  public OptionalInt vendorId() {
    return asInt(vendorId);
  }

  /**
   * Returns the UUID. For NVIDIA's GPUs it has the form of {@code nvidia-smi -L} under every API.
   *
   * @return empty under OpenCL without {@code cl_khr_device_uuid}, and under Vulkan 1.0
   */
  public Optional<String> uuid() {
    return Optional.ofNullable(uuid);
  }

  /**
   * Returns the PCI address, such as {@code 0000:3b:00.0}. AMD's OpenCL gives it without the
   * domain.
   *
   * @return empty for a device that is not on the PCI bus, and where an OpenCL or Vulkan driver has
   *     no extension for it
   */
  public Optional<String> pciAddress() {
    return Optional.ofNullable(pciAddress);
  }

  /**
   * Returns the name of NVIDIA's architecture, such as {@code Hopper}, under CUDA and OpenCL.
   *
   * @return empty under Vulkan, for other vendors, and for a GPU newer than this library
   */
  public Optional<String> architecture() {
    return Optional.ofNullable(architecture);
  }

  /**
   * Returns what the device can run: CUDA's compute capability, the device's OpenCL {@code
   * major.minor}, or the device's Vulkan {@code major.minor.patch}.
   *
   * @return empty if an OpenCL driver's text is not in the specified form
   */
  public Optional<DeviceVersion> computeVersion() {
    return Optional.ofNullable(computeVersion);
  }

  /**
   * Returns the driver's raw value behind {@link #computeVersion}: {@code CL_DEVICE_VERSION} under
   * OpenCL, and the packed number under Vulkan.
   *
   * @return empty if the driver gives none
   */
  public Optional<String> computeVersionText() {
    return Optional.ofNullable(computeVersionText);
  }

  /**
   * Returns the version of the API that this machine offers: the newest CUDA that the driver
   * supports, the OpenCL platform's version, or the Vulkan loader's. The device's own {@link
   * #computeVersion} can differ from it.
   *
   * @return empty if an OpenCL driver's text is not in the specified form
   * @see <a href="package-summary.html#versions">Which version is which</a>
   */
  public Optional<DeviceVersion> apiVersion() {
    return Optional.ofNullable(apiVersion);
  }

  /**
   * Returns the driver's raw value behind {@link #apiVersion}: {@code CL_PLATFORM_VERSION} under
   * OpenCL, and the packed number under CUDA and Vulkan.
   *
   * @return empty if the driver gives none
   */
  public Optional<String> apiVersionText() {
    return Optional.ofNullable(apiVersionText);
  }

  /**
   * Returns the driver's version: NVIDIA's release under CUDA, and the numbers that start {@code
   * CL_DRIVER_VERSION} under OpenCL. Under Vulkan it is from {@code driverInfo}, or else {@code
   * driverVersion} decoded in the way that the vendor packs it.
   *
   * @return empty if NVIDIA's release cannot be found, if the driver's text holds no version, or if
   *     gpufacts does not know how the vendor packs it
   * @see <a href="package-summary.html#versions">Which version is which</a>
   */
  public Optional<DeviceVersion> driverVersion() {
    return Optional.ofNullable(driverVersion);
  }

  /**
   * Returns the driver's own words for {@link #driverVersion}. Under Vulkan without {@code
   * driverInfo}, it is the packed number, unsigned.
   *
   * @return empty if the driver gives none
   */
  public Optional<String> driverVersionText() {
    return Optional.ofNullable(driverVersionText);
  }

  /**
   * Returns the size of the device's memory: what CUDA can use, OpenCL's global memory, or Vulkan's
   * largest device-local heap. The figures for one card differ, because the APIs treat the memory
   * that the driver reserves differently.
   *
   * @return empty if the driver refuses
   */
  public OptionalLong totalMemoryBytes() {
    return asLong(totalMemoryBytes);
  }

  /**
   * Returns this device's free memory when it was listed. {@link #status} reads it anew.
   *
   * @return empty under OpenCL and Vulkan, and under CUDA where {@link CudaDevice#memory} would
   *     throw
   */
  public OptionalLong freeMemoryBytes() {
    return asLong(freeMemoryBytes);
  }

  /**
   * Returns the size of the cache in front of global memory: L2 under CUDA, and under OpenCL
   * whichever level the vendor reports. NVIDIA's OpenCL does not report L2.
   *
   * @return empty under Vulkan
   */
  public OptionalLong globalCacheBytes() {
    return asLong(globalCacheBytes);
  }

  /**
   * Returns the number of CUDA's multiprocessors or OpenCL's compute units. Vulkan gives the same
   * through extensions of NVIDIA and AMD.
   *
   * @return empty under Vulkan if the driver has neither extension
   */
  public OptionalInt multiprocessorCount() {
    return asInt(multiprocessorCount);
  }

  /**
   * Returns the highest clock rate, under CUDA and OpenCL.
   *
   * @return empty under Vulkan, and where the driver does not know it
   */
  public OptionalLong maxClockKilohertz() {
    return asLong(maxClockKilohertz);
  }

  /**
   * Returns the number of threads that run in step: CUDA's warp, Vulkan's default subgroup, or
   * under OpenCL NVIDIA's warp, AMD's wavefront or the largest subgroup of an Intel GPU.
   *
   * @return empty under other OpenCL drivers, and under Vulkan 1.0
   */
  public OptionalInt warpSize() {
    return asInt(warpSize);
  }

  /**
   * Returns the limit on the size of a CUDA block, or of an OpenCL or Vulkan work group.
   *
   * @return empty if an OpenCL driver refuses
   */
  public OptionalLong maxThreadsPerBlock() {
    return asLong(maxThreadsPerBlock);
  }

  /**
   * Returns the limits on each dimension of a block or work group, in threads.
   *
   * @return x, y and z, though OpenCL allows other lengths; empty if an OpenCL driver refuses
   */
  public Optional<List<Long>> maxBlockDimensions() {
    return Optional.ofNullable(maxBlockDimensions);
  }

  /**
   * Returns the most memory that the threads of a block can share: CUDA's default limit on shared
   * memory, OpenCL's local memory, or Vulkan's compute shared memory.
   *
   * @return empty if an OpenCL driver refuses
   */
  public OptionalLong maxSharedMemoryPerBlockBytes() {
    return asLong(maxSharedMemoryPerBlockBytes);
  }

  /**
   * Returns the limit on a block's 32-bit registers, under CUDA and NVIDIA's OpenCL.
   *
   * @return empty under other drivers
   */
  public OptionalInt maxRegistersPerBlock() {
    return asInt(maxRegistersPerBlock);
  }

  /**
   * Returns the row alignment of an OpenCL image that is made from a buffer.
   *
   * @return empty under CUDA and Vulkan, and for a device that makes no such images
   */
  public OptionalInt imagePitchAlignmentPixels() {
    return asInt(imagePitchAlignmentPixels);
  }

  /**
   * Reads the live figures of an NVIDIA GPU, under whichever API it was listed.
   *
   * @return the figures at this moment; for a device that is not NVIDIA's, every figure is empty
   * @throws CudaException if gpufacts' own native library cannot be loaded
   */
  public DeviceStatus status() {
    return DeviceStatus.read(uuid == null ? "" : uuid);
  }

  /**
   * Reads which processes hold this GPU's memory.
   *
   * @return the holders at this moment
   * @throws CudaException if gpufacts' own native library cannot be loaded
   */
  public GpuProcesses processes() {
    return GpuProcesses.read(uuid == null ? "" : uuid);
  }

  private List<Object> facts() {
    return Arrays.asList(
        api.name(),
        index,
        name,
        kind.name(),
        driverName,
        vendorId,
        uuid,
        pciAddress,
        architecture,
        computeVersion,
        computeVersionText,
        apiVersion,
        apiVersionText,
        driverVersion,
        driverVersionText,
        totalMemoryBytes,
        globalCacheBytes,
        multiprocessorCount,
        maxClockKilohertz,
        warpSize,
        maxThreadsPerBlock,
        maxBlockDimensions,
        maxSharedMemoryPerBlockBytes,
        maxRegistersPerBlock,
        imagePitchAlignmentPixels);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Device && facts().equals(((Device) other).facts());
  }

  @Override
  public int hashCode() {
    return facts().hashCode();
  }

  @Override
  public String toString() {
    return Text.printable(
        api + " " + index + ": " + name + (kind == Kind.SOFTWARE ? " [software]" : ""));
  }
}
