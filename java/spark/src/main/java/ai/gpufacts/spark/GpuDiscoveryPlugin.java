package ai.gpufacts.spark;

import ai.gpufacts.ComputeCapability;
import ai.gpufacts.internal.Discovery;
import ai.gpufacts.spark.internal.Addresses;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.api.resource.ResourceDiscoveryPlugin;
import org.apache.spark.resource.ResourceInformation;
import org.apache.spark.resource.ResourceRequest;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells Spark which GPUs there are, in place of {@code getGpusResources.sh}. Name it in {@code
 * spark.resources.discoveryPlugin}.
 *
 * <p>The addresses are CUDA ordinals, so they follow {@code CUDA_VISIBLE_DEVICES} and MIG. {@code
 * spark.gpufacts.discovery.minComputeCapability} leaves out lesser cards, and {@code
 * spark.gpufacts.discovery.healthy} leaves out those that fail the health checks of {@link
 * ai.gpufacts.Cuda#diagnose()}.
 */
public final class GpuDiscoveryPlugin implements ResourceDiscoveryPlugin {
  private static final Logger LOG = LoggerFactory.getLogger(GpuDiscoveryPlugin.class);

  /** Called by Spark. */
  public GpuDiscoveryPlugin() {}

  /**
   * Answers for the resource {@code gpu}, and leaves others to the next plugin or to a script.
   *
   * @throws IllegalStateException with the diagnosis, if there are fewer GPUs than Spark asks for
   */
  @Override
  public Optional<ResourceInformation> discoverResource(ResourceRequest request, SparkConf conf) {
    if (!request.id().resourceName().equals(Addresses.RESOURCE)) {
      return Optional.empty();
    }
    Optional<ComputeCapability> minimum = Settings.capability(conf, Settings.DISCOVERY_MINIMUM);
    String filter =
        minimum.map(least -> " with " + Settings.DISCOVERY_MINIMUM + "=" + least).orElse("");
    List<Integer> ordinals =
        Discovery.findGpus(
            minimum.map(ComputeCapability::major).orElse(0),
            minimum.map(ComputeCapability::minor).orElse(0),
            Settings.isOn(conf, Settings.DISCOVERY_HEALTHY),
            warning -> LOG.warn("{}", warning),
            request.amount(),
            (found, diagnosis) ->
                new IllegalStateException(
                    String.format(
                        Locale.ROOT,
                        "Too few GPUs%s: %d needed, %d found.%n%s",
                        filter,
                        request.amount(),
                        found,
                        diagnosis)));
    String[] addresses = ordinals.stream().map(String::valueOf).toArray(String[]::new);
    return Optional.of(new ResourceInformation(Addresses.RESOURCE, addresses));
  }
}
