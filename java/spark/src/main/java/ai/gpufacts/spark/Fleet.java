package ai.gpufacts.spark;

import ai.gpufacts.ComputeCapability;
import ai.gpufacts.CudaDevice;
import ai.gpufacts.Feature;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeoutException;

/**
 * The application's executors at one moment, for code on the driver that has to choose one plan for
 * all of them. It needs {@link GpuFactsPlugin}. The serialised form is for sending between JVMs on
 * one release of gpufacts, not for storage.
 *
 * <pre>{@code
 * Fleet fleet = Fleet.await(8, Duration.ofMinutes(2));
 * boolean useBf16 = fleet.sharedFeatures().contains(Feature.BF16);
 * }</pre>
 *
 * <p>Where the application asks Spark for GPUs, the executors of a resource profile without GPUs
 * are no part of the fleet. An executor that comes later may have a lesser card. {@code
 * spark.gpufacts.minComputeCapability} keeps those out.
 */
@SuppressWarnings("serial") // The collections are serialisable, though their interfaces are not.
public final class Fleet implements Serializable {
  private static final long serialVersionUID = 1;

  /** The live executors. */
  private final List<ExecutorFacts> executors;

  /** The ids of executors, by the name of a workaround. */
  private final Map<String, Set<String>> applied = new HashMap<>();

  Fleet(Collection<ExecutorFacts> executors, Map<String, Set<String>> applied) {
    this.executors = Collections.unmodifiableList(new ArrayList<>(executors));
    applied.forEach((name, ids) -> this.applied.put(name, new LinkedHashSet<>(ids)));
  }

  /**
   * Returns the executors that have reported and are still there, without waiting.
   *
   * @return the fleet, which is empty just after the context starts
   * @throws IllegalStateException if this is not the driver of an application with the plugin on
   */
  public static Fleet current() {
    return DriverSide.record().snapshot();
  }

  /**
   * Waits until enough executors have reported.
   *
   * @param executors how many are enough
   * @param deadline how long to wait
   * @return a fleet of at least that many
   * @throws TimeoutException if there are still too few, with the reason for the last one lost
   * @throws InterruptedException if the thread is interrupted
   * @throws IllegalStateException if this is not the driver of an application with the plugin on,
   *     or if the context stops
   */
  public static Fleet await(int executors, Duration deadline)
      throws InterruptedException, TimeoutException {
    return DriverSide.record().await(executors, deadline);
  }

  /**
   * Returns each executor's report.
   *
   * @return an unmodifiable list, in the order of arrival
   */
  public List<ExecutorFacts> executors() {
    return executors;
  }

  /**
   * Returns the lowest compute capability of any executor's GPU.
   *
   * @return empty if there is no executor, or if one has no usable GPU
   */
  public Optional<ComputeCapability> lowestCapability() {
    if (executors.stream().anyMatch(executor -> executor.gpus().isEmpty())) {
      return Optional.empty();
    }
    return executors.stream()
        .flatMap(executor -> executor.gpus().stream())
        .map(CudaDevice::computeCapability)
        .min(Comparator.naturalOrder());
  }

  /**
   * Returns the features that every executor's GPUs {@linkplain CudaDevice#supports have}.
   *
   * @return an unmodifiable set; empty if there is no executor, or if one has no usable GPU
   */
  public Set<Feature> sharedFeatures() {
    if (!lowestCapability().isPresent()) {
      return Collections.emptySet();
    }
    Set<Feature> shared = EnumSet.allOf(Feature.class);
    for (ExecutorFacts executor : executors) {
      executor.gpus().forEach(gpu -> shared.removeIf(feature -> !gpu.supports(feature)));
    }
    return Collections.unmodifiableSet(shared);
  }

  /**
   * Returns where {@link Workaround#applies} has been true.
   *
   * @param workaround its name
   * @return an unmodifiable set of executor ids, with those that have since left
   */
  public Set<String> appliedOn(String workaround) {
    return Collections.unmodifiableSet(applied.getOrDefault(workaround, Collections.emptySet()));
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Fleet
        && executors.equals(((Fleet) other).executors)
        && applied.equals(((Fleet) other).applied);
  }

  @Override
  public int hashCode() {
    return Objects.hash(executors, applied);
  }

  /** Returns the line that the driver logs. */
  @Override
  public String toString() {
    return new Summary(executors).toString();
  }
}
