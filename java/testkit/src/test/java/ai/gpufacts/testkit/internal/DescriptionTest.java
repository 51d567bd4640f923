package ai.gpufacts.testkit.internal;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.Collections;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DescriptionTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "sm_90,|\"\" is none of",
        "mig=2,sm_90|must follow a GPU",
        "T4,used=1GiB,T4,used=2GiB,USED=3GiB|\"USED=3GiB\" is the second used= for one GPU",
        "sm_90,mig=8|from 1 to 7",
        "error=0|from 1 to 9999",
        "sm_90,driver=new|no release",
        "sm_90,cuda=580.1.2.3|no version",
        "sm_90,driver=999.10|not known, so give it with cuda=",
        "K80,driver=340.108|not known, so give it with cuda=",
        "K80,H100|no driver supports all of its GPUs",
        "cuda=12.4|no GPU and no failure"
      })
  void aBadItemIsRefusedWithItsFault(String text, String fault) {
    assertThatThrownBy(() -> Description.parse(text))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(fault);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "T4,driver=470.256.02|470.256.02|11040",
        "driver=550.40,T4|550.40|12040",
        "T4,driver=581.57|581.57|13000",
        "T4,driver=470.256.02,cuda=12.2|470.256.02|12020",
        "T4,driver=999.10,cuda=20.0|999.10|20000",
        "K80,H100,driver=550.90.07|550.90.07|12040",
        "T4|580.178.04|13000",
        "P100,H100|580.178.04|13000",
        "no-gpu|580.178.04|13000",
        "sm_990|580.178.04|13000",
        "K80,T4|470.42.01|11040",
        "10.7|615|13040",
        "T4,cuda=12.4|550.54.14|12040",
        "T4,cuda=12.7|560.28.03|12070",
        "H100,cuda=11.4|520.61.05|11040",
        "P100,cuda=13.2|580.178.04|13020"
      })
  void theDriverSuitsWhatTheDescriptionSays(String text, String release, int cuda) {
    assertThat(Description.parse(text).lines()).startsWith("release " + release, "level " + cuda);
  }

  @Test
  void theNumberOfGpusHasALimit() {
    String most = String.join(",", Collections.nCopies(64, "sm_90"));
    assertThat(Description.parse(most).gpuCount()).isEqualTo(64);
    assertThatThrownBy(() -> Description.parse(most + ",sm_90"))
        .hasMessageContaining("limit of 64");
  }

  @Test
  void anyTextIsRefusedOrGivesOnlyPlainLines() {
    String[] pieces = {
      "sm_90",
      "6.1",
      ",",
      ",",
      "mig=",
      "error",
      "=",
      "2",
      "803",
      "\n",
      " ",
      "no-driver",
      "cuda=",
      "é"
    };
    Random random = new Random(1);
    int accepted = 0;
    for (int round = 0; round < 5000; round++) {
      String text =
          random
              .ints(1 + random.nextInt(5), 0, pieces.length)
              .mapToObj(index -> pieces[index])
              .collect(joining());
      Throwable refusal = catchThrowable(() -> Description.parse(text));
      if (refusal == null) {
        accepted++;
        assertThat(Description.parse(text).lines())
            .as(text)
            .allMatch(line -> line.matches("[a-z]+ [\\w .()]+"));
      } else {
        assertThat(refusal).as(text).isExactlyInstanceOf(IllegalArgumentException.class);
      }
    }
    assertThat(accepted).isGreaterThan(100);
  }
}
