package ai.gpufacts;

import static ai.gpufacts.OptionalNumbers.asInt;
import static ai.gpufacts.OptionalNumbers.asLong;
import static ai.gpufacts.OptionalNumbers.number;

import ai.gpufacts.internal.DevicesNatives;
import ai.gpufacts.internal.Fields;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;

/**
 * An NVIDIA GPU's live figures at one moment, from the driver's monitoring library NVML. Reading
 * them creates no CUDA context.
 *
 * <p>Five figures are slow to read, so they may be up to a minute old. They are {@link #migEnabled}
 * and four that describe the card's health: {@link #needsReset}, {@link #remappedRows}, {@link
 * #rowRemappingFailed} and {@link #retiredPages}. Those four are read again as soon as there is a
 * new memory error that error correction (ECC) could not repair.
 *
 * <p>If the driver refuses one figure, only that figure is empty, and {@link #absent} says why. If
 * NVML is missing or does not know the GPU, all the figures are empty. For an instance of a card
 * that is partitioned with MIG, the memory figures are the instance's and the others are the whole
 * card's. The serialised form is for sending between JVMs on one release of gpufacts, not for
 * storage.
 *
 * @see CudaDevice#status
 * @see Device#status
 */
@SuppressWarnings("serial") // The collections are serialisable, though their interfaces are not.
public final class DeviceStatus implements Serializable {
  private static final long serialVersionUID = 1;

  /** A reason why the GPU's clocks run below their maximum. Later releases may add more. */
  public enum Throttle {
    /** Nothing is running. */
    IDLE,
    /** An administrator set the application clocks. */
    APPLICATION_CLOCKS,
    /** The driver keeps the card within its power limit. */
    POWER_CAP,
    /** The hardware cut the clocks by half or more, for heat or power. */
    HARDWARE_SLOWDOWN,
    /** Another GPU of a sync-boost group is slower. */
    SYNC_BOOST,
    /** The driver keeps the GPU or its memory within the operating temperature. */
    SOFTWARE_THERMAL,
    /** The hardware cut the clocks because the card is too hot. */
    HARDWARE_THERMAL,
    /** The power supply signalled the card to cut its clocks. */
    POWER_BRAKE,
    /** The display's clock setting is the limit. */
    DISPLAY_CLOCKS,
    /** The board's limit policy applies. */
    BOARD_LIMIT,
    /** The reliability policy applies. */
    RELIABILITY,
    /** A reason that is newer than this library. */
    OTHER
  }

  private final Long usedMemoryBytes;
  private final Long freeMemoryBytes;
  private final Long gpuUtilizationPercent;
  private final Long memoryUtilizationPercent;
  private final Long temperatureCelsius;
  private final Long powerMilliwatts;
  private final Long powerLimitMilliwatts;
  private final Long smClockMegahertz;
  private final Long memoryClockMegahertz;
  private final Set<Throttle> throttleReasons;
  private final Long correctedEccErrors;
  private final Long uncorrectedEccErrors;
  private final Boolean migEnabled;
  private final Boolean needsReset;
  private final Long remappedRows;
  private final Boolean rowRemappingFailed;
  private final Long retiredPages;
  private final Map<String, String> absent;

  private DeviceStatus(Fields fields) {
    usedMemoryBytes = number(fields, "usedMemoryBytes");
    freeMemoryBytes = number(fields, "freeMemoryBytes");
    gpuUtilizationPercent = number(fields, "gpuUtilizationPercent");
    memoryUtilizationPercent = number(fields, "memoryUtilizationPercent");
    temperatureCelsius = number(fields, "temperatureCelsius");
    powerMilliwatts = number(fields, "powerMilliwatts");
    powerLimitMilliwatts = number(fields, "powerLimitMilliwatts");
    smClockMegahertz = number(fields, "smClockMegahertz");
    memoryClockMegahertz = number(fields, "memoryClockMegahertz");
    throttleReasons = throttles(fields.nullable("throttleReasons"));
    correctedEccErrors = number(fields, "correctedEccErrors");
    uncorrectedEccErrors = number(fields, "uncorrectedEccErrors");
    migEnabled = (Boolean) fields.nullable("migEnabled");
    needsReset = (Boolean) fields.nullable("needsReset");
    remappedRows = number(fields, "remappedRows");
    rowRemappingFailed = (Boolean) fields.nullable("rowRemappingFailed");
    retiredPages = number(fields, "retiredPages");
    absent = fields.textsByName("absent");
  }

  static DeviceStatus read(String uuid) {
    Cuda.link(DevicesNatives.class);
    Object status = SharedCall.ask(() -> DevicesNatives.getStatus(uuid), "getStatus", uuid);
    return new DeviceStatus(new Fields(status));
  }

  private static Set<Throttle> throttles(Object names) {
    if (names == null) {
      return null;
    }
    Set<Throttle> reasons = EnumSet.noneOf(Throttle.class);
    reasons.addAll(Fields.listOf(names, name -> Fields.constant(Throttle.class, name)));
    return Collections.unmodifiableSet(reasons);
  }

  /**
   * Returns the memory that all processes have allocated.
   *
   * @return a number of bytes. It includes the memory that the driver reserves for itself only with
   *     drivers before 510
   */
  public OptionalLong usedMemoryBytes() {
    return asLong(usedMemoryBytes);
  }

  /**
   * Returns the memory that no process has allocated.
   *
   * @return bytes
   */
  public OptionalLong freeMemoryBytes() {
    return asLong(freeMemoryBytes);
  }

  /**
   * Returns the share of the last sample period, of up to a second, in which a kernel ran.
   *
   * @return 0 to 100; empty under MIG
   */
  public OptionalInt gpuUtilizationPercent() {
    return asInt(gpuUtilizationPercent);
  }

  /**
   * Returns the share of the last sample period in which memory was read or written.
   *
   * @return 0 to 100; empty under MIG
   */
  public OptionalInt memoryUtilizationPercent() {
    return asInt(memoryUtilizationPercent);
  }

  /**
   * Returns the temperature of the GPU's die.
   *
   * @return degrees Celsius
   */
  public OptionalInt temperatureCelsius() {
    return asInt(temperatureCelsius);
  }

  /**
   * Returns the power that the card draws. Newer GPUs average it over a second.
   *
   * @return milliwatts
   */
  public OptionalInt powerMilliwatts() {
    return asInt(powerMilliwatts);
  }

  /**
   * Returns the limit on power that the driver enforces.
   *
   * @return milliwatts
   */
  public OptionalInt powerLimitMilliwatts() {
    return asInt(powerLimitMilliwatts);
  }

  /**
   * Returns the clock rate of the multiprocessors.
   *
   * @return megahertz
   */
  public OptionalInt smClockMegahertz() {
    return asInt(smClockMegahertz);
  }

  /**
   * Returns the clock rate of the memory.
   *
   * @return megahertz
   */
  public OptionalInt memoryClockMegahertz() {
    return asInt(memoryClockMegahertz);
  }

  /**
   * Returns the reasons why the clocks run below their maximum.
   *
   * @return an unmodifiable set, which has no members if nothing slows the GPU
   */
  public Optional<Set<Throttle>> throttleReasons() {
    return Optional.ofNullable(throttleReasons);
  }

  /**
   * Returns whether the card's power limit is slowing it, which is normal under full load.
   *
   * @return empty if the {@link #throttleReasons} are
   */
  public Optional<Boolean> isPowerThrottled() {
    return throttleReasons().map(all -> all.contains(Throttle.POWER_CAP));
  }

  /**
   * Returns whether heat is slowing the card, which points to poor cooling.
   *
   * @return empty if the {@link #throttleReasons} are
   */
  public Optional<Boolean> isHeatThrottled() {
    return throttleReasons()
        .map(
            all ->
                all.contains(Throttle.SOFTWARE_THERMAL) || all.contains(Throttle.HARDWARE_THERMAL));
  }

  /**
   * Returns the memory errors that ECC corrected since the driver was loaded.
   *
   * @return a count; empty where ECC is off or absent
   */
  public OptionalLong correctedEccErrors() {
    return asLong(correctedEccErrors);
  }

  /**
   * Returns the memory errors that ECC could not correct since the driver was loaded.
   *
   * @return a count; empty where ECC is off or absent
   */
  public OptionalLong uncorrectedEccErrors() {
    return asLong(uncorrectedEccErrors);
  }

  /**
   * Tells whether the card is split into MIG instances. The driver is slow to answer this, so an
   * answer of false is reused for up to a minute. It is read again sooner if NVML stops giving the
   * utilisation, which is a sign that MIG was switched on.
   *
   * @return false for a card that has no MIG
   */
  public Optional<Boolean> migEnabled() {
    return Optional.ofNullable(migEnabled);
  }

  /**
   * Tells whether the driver asks for the card to be reset, or its machine to be rebooted.
   *
   * @return empty with drivers before about 570, which do not say
   */
  public Optional<Boolean> needsReset() {
    return Optional.ofNullable(needsReset);
  }

  /**
   * Returns how many bad rows of the card's memory have been replaced by spares in its life.
   *
   * @return a count; empty before Ampere, and under MIG
   */
  public OptionalInt remappedRows() {
    return asInt(remappedRows);
  }

  /**
   * Tells whether a bad row of memory could not be replaced. Such a card should be returned to its
   * vendor.
   *
   * @return empty before Ampere, and under MIG
   */
  public Optional<Boolean> rowRemappingFailed() {
    return Optional.ofNullable(rowRemappingFailed);
  }

  /**
   * Returns how many bad pages of the card's memory have been taken out of use in its life.
   *
   * @return a count; empty from Ampere on, where rows are remapped instead
   */
  public OptionalInt retiredPages() {
    return asInt(retiredPages);
  }

  /**
   * Says why each empty field is empty.
   *
   * @return an unmodifiable map from the method's name, such as {@code powerMilliwatts}, to a
   *     reason for people
   */
  public Map<String, String> absent() {
    return absent;
  }

  /**
   * Returns the figures as plain values, which a library such as Jackson can write.
   *
   * @return a new map with the keys of {@code status} in the JSON of {@code gpufacts devices}
   */
  public Map<String, Object> toMap() {
    Map<String, Object> map = new LinkedHashMap<>();
    map.put("usedMemoryBytes", usedMemoryBytes);
    map.put("freeMemoryBytes", freeMemoryBytes);
    map.put("gpuUtilizationPercent", gpuUtilizationPercent);
    map.put("memoryUtilizationPercent", memoryUtilizationPercent);
    map.put("temperatureCelsius", temperatureCelsius);
    map.put("powerMilliwatts", powerMilliwatts);
    map.put("powerLimitMilliwatts", powerLimitMilliwatts);
    map.put("smClockMegahertz", smClockMegahertz);
    map.put("memoryClockMegahertz", memoryClockMegahertz);
    map.put("throttleReasons", throttleReasons == null ? null : throttleNames());
    map.put("correctedEccErrors", correctedEccErrors);
    map.put("uncorrectedEccErrors", uncorrectedEccErrors);
    map.put("migEnabled", migEnabled);
    map.put("needsReset", needsReset);
    map.put("remappedRows", remappedRows);
    map.put("rowRemappingFailed", rowRemappingFailed);
    map.put("retiredPages", retiredPages);
    map.put("absent", absent);
    return map;
  }

  private List<String> throttleNames() {
    return Fields.listOf(new ArrayList<>(throttleReasons), Fields::nameOf);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof DeviceStatus && toMap().equals(((DeviceStatus) other).toMap());
  }

  @Override
  public int hashCode() {
    return toMap().hashCode();
  }

  /** Returns the main figures, with a dash for each that is absent. */
  @Override
  public String toString() {
    return String.join(
        ", ",
        figure(usedMemoryBytes, 1 << 20, " MiB used"),
        figure(freeMemoryBytes, 1 << 20, " MiB free"),
        figure(gpuUtilizationPercent, 1, "% busy"),
        figure(temperatureCelsius, 1, " C"),
        figure(powerMilliwatts, 1000, " W"),
        figure(smClockMegahertz, 1, " MHz"));
  }

  private static String figure(Long value, long divisor, String unit) {
    return (value == null ? "-" : Long.toString(value / divisor)) + unit;
  }
}
