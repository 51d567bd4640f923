package ai.gpufacts;

import ai.gpufacts.internal.DevicesNatives;
import ai.gpufacts.internal.Fields;
import ai.gpufacts.internal.NativeLibrary;
import ai.gpufacts.internal.NativeLibraryException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A listing of the compute devices of every vendor that CUDA, OpenCL and Vulkan show. Code that
 * uses only CUDA can ask {@link Cuda} instead.
 *
 * <pre>{@code
 * Devices devices = Devices.list();
 * for (Device device : devices) {
 *   System.out.println(device.name() + " " + device.driverVersion());
 * }
 * devices.unavailable().forEach(System.out::println);
 * }</pre>
 *
 * <p>If one API fails, the devices of the others are still listed, and {@link #unavailable} gives
 * the reason. Listing starts the APIs' drivers, which can take a second the first time, and creates
 * no context. OpenCL and Vulkan are read once in a process; CUDA is read at each call. The drivers
 * of OpenCL and Vulkan run in a child process, and are never loaded into this one.
 *
 * <p>A listing is immutable. The serialised form is for sending between JVMs on one release of
 * gpufacts, not for storage.
 */
@SuppressWarnings("serial") // The lists are serialisable, though List is not.
public final class Devices implements Iterable<Device>, Serializable {
  private static final long serialVersionUID = 1;

  private final List<Device> all;
  private final List<List<Device>> groups;
  private final List<UnavailableApi> unavailable;
  private final List<String> warnings;

  private Devices(Fields listing) {
    List<Device> devices = new ArrayList<>();
    List<List<Device>> members = new ArrayList<>();
    for (Object entry : (List<?>) listing.nullable("devices")) {
      Fields fields = new Fields(entry);
      Device device = new Device(fields);
      devices.add(device);
      int group = fields.integer("group");
      if (group == members.size()) {
        members.add(new ArrayList<>());
      }
      members.get(group).add(device);
    }
    for (int group = 0; group < members.size(); group++) {
      members.set(group, Collections.unmodifiableList(members.get(group)));
    }
    List<UnavailableApi> absent = new ArrayList<>();
    for (Object entry : (List<?>) listing.nullable("unavailable")) {
      absent.add(new UnavailableApi(new Fields(entry)));
    }
    all = Collections.unmodifiableList(devices);
    groups = Collections.unmodifiableList(members);
    unavailable = Collections.unmodifiableList(absent);
    warnings = listing.texts("warnings");
  }

  /** Makes the listing of a platform on which no API can be asked. */
  private Devices(Set<ComputeApi> apis, String reason) {
    List<UnavailableApi> absent = new ArrayList<>();
    for (ComputeApi api : apis) {
      absent.add(new UnavailableApi(api, reason));
    }
    all = Collections.emptyList();
    groups = Collections.emptyList();
    unavailable = Collections.unmodifiableList(absent);
    warnings = Collections.emptyList();
  }

  /**
   * Lists the devices of every API. A machine with no device gives an empty listing, and no
   * exception. So does a platform that gpufacts does not support, where each API is {@link
   * UnavailableApi.Cause#NOT_ASKED}.
   *
   * @return the devices, and the reason for each API that has none
   * @throws CudaException only if gpufacts' own native library fails to load on a platform that it
   *     supports
   */
  public static Devices list() {
    return list(ComputeApi.CUDA, ComputeApi.OPENCL, ComputeApi.VULKAN);
  }

  /**
   * Lists the devices of the given APIs, without loading any other API.
   *
   * @param api an API
   * @param others any further APIs; order and repeats do not matter
   * @return the devices, and the reason for each of these APIs that has none
   * @throws CudaException only if gpufacts' own native library fails to load on a platform that it
   *     supports
   */
  public static Devices list(ComputeApi api, ComputeApi... others) {
    Set<ComputeApi> apis = EnumSet.of(Objects.requireNonNull(api, "api"), others);
    try {
      NativeLibrary.link(DevicesNatives.class);
    } catch (NativeLibraryException e) {
      if (e.isUnsupportedPlatform()) {
        return new Devices(apis, e.getMessage());
      }
      throw new CudaException(e);
    }
    return new Devices(
        new Fields(SharedCall.ask(() -> DevicesNatives.list(bitsOf(apis)), "list", apis)));
  }

  private static int bitsOf(Set<ComputeApi> apis) {
    int bits = 0;
    for (ComputeApi api : apis) {
      bits |= 1 << api.ordinal();
    }
    return bits;
  }

  /**
   * Returns one entry for each device under each API, so a card can be here three times.
   *
   * @return an unmodifiable list: CUDA's devices, then OpenCL's, then Vulkan's
   */
  public List<Device> all() {
    return all;
  }

  /**
   * Returns the entries of {@link #all}, grouped by physical device. They are matched by PCI
   * address or UUID. A MIG instance counts as a device, and a software device always stands alone.
   *
   * @return unmodifiable lists, none of them empty, in the order of {@link #all}
   */
  public List<List<Device>> groups() {
    return groups;
  }

  /**
   * Returns the APIs that were asked and gave no device.
   *
   * @return an unmodifiable list, with at most one entry for each API
   */
  public List<UnavailableApi> unavailable() {
    return unavailable;
  }

  /**
   * Returns what failed under an API that still gave devices, as when one of two installed drivers
   * is broken. Some devices may then be missing.
   *
   * @return an unmodifiable list of texts for people, usually empty
   */
  public List<String> warnings() {
    return warnings;
  }

  /** Iterates over {@link #all}. */
  @Override
  public Iterator<Device> iterator() {
    return all.iterator();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Devices
        && all.equals(((Devices) other).all)
        && unavailable.equals(((Devices) other).unavailable)
        && warnings.equals(((Devices) other).warnings);
  }

  @Override
  public int hashCode() {
    return Objects.hash(all, unavailable, warnings);
  }

  /** Returns a line for each device, unavailable API and warning. */
  @Override
  public String toString() {
    return Stream.of(all, unavailable, warnings)
        .flatMap(List::stream)
        .map(line -> Text.printable(line.toString()))
        .collect(Collectors.joining("\n"));
  }
}
