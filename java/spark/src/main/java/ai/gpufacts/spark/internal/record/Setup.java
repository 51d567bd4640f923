package ai.gpufacts.spark.internal.record;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SortedSet;
import java.util.TreeSet;

/** An executor's cards, driver and runtime, in words. A version that is absent is empty. */
public final class Setup {
  private static final double GIBIBYTE = 1 << 30;

  /** Each kind of card, by name and capability. */
  public final SortedSet<String> cards = new TreeSet<>();

  /** The names of the cards alone. */
  public final SortedSet<String> names = new TreeSet<>();

  public final String driver;
  public final String driverCuda;
  public final String runtime;

  /** The cards with their numbers and memory. */
  public final String gpus;

  /** The cards and the driver, by which the tab groups executors. */
  public final String group;

  Setup(JsonNode event) {
    List<String> described = new ArrayList<>();
    for (JsonNode card : event.path("cards")) {
      String name =
          card.path("name").asText()
              + " (compute capability "
              + card.path("capability").asText()
              + ")";
      double memory = card.path("memoryBytes").asLong() / GIBIBYTE;
      int count = card.path("uuids").size();
      cards.add(name);
      names.add(card.path("name").asText());
      described.add(String.format(Locale.ROOT, "%d x %s, %.1f GiB", count, name, memory));
    }
    described.sort(null);
    driver = event.path("driver").asText("");
    driverCuda = event.path("driverCuda").asText("");
    runtime = event.path("runtime").asText("");
    gpus = described.isEmpty() ? "No usable GPU" : String.join(" and ", described);
    group = gpus + (driver.isEmpty() ? "" : ", driver " + driver);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Setup && parts().equals(((Setup) other).parts());
  }

  @Override
  public int hashCode() {
    return parts().hashCode();
  }

  private List<String> parts() {
    return Arrays.asList(gpus, driver, driverCuda, runtime);
  }
}
