package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import ai.gpufacts.support.Places;
import ai.gpufacts.support.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ComputeCapabilityTest {
  private static Stream<String> rows(String table) throws IOException {
    return Files.readAllLines(Places.checkout("native/model/data/" + table)).stream()
        .filter(line -> !line.startsWith("#"));
  }

  static Stream<Arguments> spellings() throws IOException {
    return rows("capability-spellings.txt").map(row -> arguments((Object[]) row.split("\\|")));
  }

  @ParameterizedTest
  @MethodSource("spellings")
  void parsesTheSpellingsThatRustParses(String text, String expected) {
    if (expected.equals("refused")) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> ComputeCapability.parse(text))
          .withMessageStartingWith('"' + text + "\" is not a compute capability");
    } else {
      assertThat(ComputeCapability.parse(text)).hasToString(expected);
    }
  }

  @Test
  void anyTextIsParsedWholeOrRefusedByName() {
    Random random = new Random(1);
    String[] pieces = {"sm_", "SM", "compute_", "0", "1", "9", "12", ".", "a", "f", " ", "-", "_"};
    int parsed = 0;
    for (int round = 0; round < 20_000; round++) {
      String text =
          random
              .ints(random.nextInt(6), 0, pieces.length)
              .mapToObj(index -> pieces[index])
              .collect(Collectors.joining());
      try {
        String digits = ComputeCapability.parse(text).toString().replace(".", "");
        assertThat(digits).isEqualTo(text.replaceAll("\\D", ""));
        parsed++;
      } catch (IllegalArgumentException e) {
        assertThat(e).hasMessageContaining('"' + text + '"');
      }
    }
    assertThat(parsed).isGreaterThan(100);
  }

  @ParameterizedTest
  @CsvSource({
    "3.7, KEPLER", "5.3, MAXWELL", "6.1, PASCAL", "7.0, VOLTA", "7.5, TURING", "8.6, AMPERE",
    "8.9, ADA", "9.0, HOPPER", "10.3, BLACKWELL", "10.7, RUBIN", "11.0, BLACKWELL",
        "12.1, BLACKWELL"
  })
  void namesTheArchitecture(String capability, Architecture expected) {
    assertThat(ComputeCapability.parse(capability).architecture()).isEqualTo(expected);
  }

  @Test
  void futureGpuKeepsItsNumbersAndItsFeatures() {
    ComputeCapability future = ComputeCapability.of(14, 2);
    assertThat(future.architecture()).isEqualTo(Architecture.UNKNOWN);
    assertThat(future).hasToString("14.2").isGreaterThan(ComputeCapability.parse("9.0"));
    assertThat(future.isAtLeast(12, 9)).isTrue();
    assertThat(future.isAtLeast(14, 3)).isFalse();
    assertThat(Feature.values()).allMatch(future::supports);
    assertThat(ComputeCapability.of(5, 100).architecture()).isEqualTo(Architecture.UNKNOWN);
  }

  @ParameterizedTest
  @CsvSource({
    "FP16, 5.2, 5.3",
    "INT8, 6.0, 6.1",
    "TENSOR_CORES, 6.2, 7.0",
    "BF16, 7.5, 8.0",
    "FP8, 8.7, 8.9",
    "FP4, 9.0, 10.0",
    "FP4, 9.0, 12.0"
  })
  void featureStartsAtItsMinimum(Feature feature, String without, String with) {
    assertThat(ComputeCapability.parse(without).supports(feature)).isFalse();
    assertThat(ComputeCapability.parse(with).supports(feature)).isTrue();
  }

  @Test
  void isAValue() throws Exception {
    ComputeCapability hopper = ComputeCapability.of(9, 0);
    assertThat(Values.afterTravel(ComputeCapability.parse("sm_90a")))
        .isEqualTo(hopper)
        .hasSameHashCodeAs(hopper)
        .isNotEqualTo(ComputeCapability.of(9, 1));
    assertThatIllegalArgumentException().isThrownBy(() -> ComputeCapability.of(0, 0));
  }
}
