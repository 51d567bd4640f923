package ai.gpufacts.testkit.internal;

import ai.gpufacts.ComputeCapability;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** A GPU to simulate. */
final class Card {
  final ComputeCapability capability;
  final String name;

  /** The PCI device id in hexadecimal, which a bare capability does not have. */
  final Optional<String> id;

  private Card(ComputeCapability capability, String name, Optional<String> id) {
    this.capability = capability;
    this.name = name;
    this.id = id;
  }

  /**
   * Reads a product's name or a capability, and throws {@code IllegalArgumentException} if the text
   * is neither.
   */
  static Card parse(String text) {
    return named(text).orElseGet(() -> of(ComputeCapability.parse(text)));
  }

  private static Card of(ComputeCapability capability) {
    String name = "GPU sm_" + capability.major() + capability.minor();
    return new Card(capability, name, Optional.empty());
  }

  static Optional<Card> named(String name) {
    String wanted = comparable(name);
    for (String[] row : Tables.rows("cards.txt", "\\|")) {
      if (!wanted.isEmpty() && Arrays.asList(row[4].split(" ")).contains(wanted)) {
        ComputeCapability capability = ComputeCapability.parse(row[2]);
        return Optional.of(new Card(capability, product(row[3], wanted), Optional.of(row[0])));
      }
    }
    return Optional.empty();
  }

  /** Picks the wanted product where several share an id, as in "A2 / A16". */
  private static String product(String names, String wanted) {
    return Arrays.stream(names.split(" / "))
        .filter(name -> comparable(name).equals(wanted))
        .findFirst()
        .orElse(names);
  }

  /** Puts a name in the form that the table uses: capitals and digits, without the brand. */
  private static String comparable(String name) {
    String capitals = name.replaceAll("[^\\p{L}\\p{N}]", "").toUpperCase(Locale.ROOT);
    return capitals.replaceFirst("^(NVIDIA)?(GEFORCE)?(TESLA)?", "");
  }
}
