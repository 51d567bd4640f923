package ai.gpufacts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.support.Values;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VersionsTest {
  @Test
  void versionsCompareAsNumbers() throws Exception {
    assertThat(CudaVersion.parse("12.10")).isGreaterThan(CudaVersion.parse("12.9"));
    assertThat(Values.afterTravel(CudaVersion.parse(" 12.4\r\n")))
        .isEqualTo(CudaVersion.parse("12.4.0"))
        .hasSameHashCodeAs(CudaVersion.parse("12.4.0"));
    assertThat(CudaVersion.parse("12.8.9").isAtLeast(12, 8)).isTrue();
    assertThat(CudaVersion.parse("12.8.9").isAtLeast(12, 9)).isFalse();
  }

  @Test
  void releasesCompareAsNumbersAndPrintAsSpelt() throws Exception {
    DriverRelease release = DriverRelease.parse("580.178.04");
    assertThat(Values.afterTravel(release))
        .hasToString("580.178.04")
        .isEqualTo(DriverRelease.parse("580.178.4"));
    assertThat(release.branch()).isEqualTo(580);
    assertThat(DriverRelease.parse("35.3.1")).as("a Jetson's").hasToString("35.3.1");
    assertThat(release.isAtLeast(DriverRelease.parse("580.95.05"))).isTrue();
    assertThat(DriverRelease.parse("460.80").isAtLeast(DriverRelease.parse("460.80.01"))).isFalse();
  }

  @Test
  void anyVersionSurvivesPrintingAndEncoding() {
    Random random = new Random(1);
    for (int round = 0; round < 2000; round++) {
      String level = (1 + random.nextInt(99)) + "." + random.nextInt(100);
      CudaVersion version = CudaVersion.parse(level + "." + random.nextInt(1000));
      assertThat(CudaVersion.parse(version.toString())).isEqualTo(version);
      assertThat(CudaVersion.fromEncoded(version.encoded())).hasToString(level);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "580", "580.65.06", "12.", "12.x", "-12", "12.4.1.1", "12040"})
  void whatIsNoCudaVersionIsRefusedByName(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> CudaVersion.parse(text))
        .withMessageStartingWith('"' + text + "\" is not a CUDA version");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "12.4", "580.", "R580", "580.99999999999"})
  void whatIsNoReleaseIsRefusedByName(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> DriverRelease.parse(text))
        .withMessageStartingWith('"' + text + "\" is not a driver release");
  }

  @Test
  void theZeroForNoDriverIsNoVersion() {
    assertThatIllegalArgumentException().isThrownBy(() -> CudaVersion.fromEncoded(0));
  }

  @Test
  void deviceVersionsCompareAsNumbersAndKeepTheirSpelling() {
    DeviceVersion version = DeviceVersion.parse(" 580.178.04\r\n");
    assertThat(version).hasToString("580.178.04").isGreaterThan(DeviceVersion.parse("580.95.05"));
    assertThat(Arrays.asList(version.major(), version.minor(), version.patch()))
        .containsExactly(580, 178, 4);
    assertThat(version.isAtLeast(580, 178)).isTrue();
    assertThat(version.isAtLeast(580, 179)).isFalse();
    assertThat(DeviceVersion.parse("3")).isEqualTo(DeviceVersion.parse("3.0.0"));
    for (String bad : Arrays.asList("", "1.", "1.2.3.4.5", "v1", "1.9999999999")) {
      assertThatThrownBy(() -> DeviceVersion.parse(bad)).hasMessageContaining("is not a version");
    }
  }
}
