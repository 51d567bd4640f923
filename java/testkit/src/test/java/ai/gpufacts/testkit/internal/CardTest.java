package ai.gpufacts.testkit.internal;

import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.support.Places;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

class CardTest {
  @Test
  void readsTheNamesThatTheNativeLibraryReads() throws IOException {
    for (String line :
        Files.readAllLines(Places.checkout("native/model/data/card-spellings.txt"))) {
      if (!line.startsWith("#")) {
        String[] nameAndId = line.split("\\|");
        assertThat(Card.named(nameAndId[0]).flatMap(card -> card.id).orElse("refused"))
            .as(line)
            .isEqualTo(nameAndId[1]);
      }
    }
  }

  @Test
  void productsThatShareAnIdKeepTheirOwnNames() {
    assertThat(Card.parse("a16").name).isEqualTo("A16");
    assertThat(Card.parse("A2").name).isEqualTo("A2");
  }
}
