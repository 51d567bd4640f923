package ai.gpufacts.gradle;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.gradle.api.GradleException;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;

/** Counts tests from JUnit's reports and Cargo's output, and keeps the reason for each skip. */
final class Tally {
  private static final Pattern CARGO_RESULT =
      Pattern.compile("(?m)^test result: \\w+\\. (\\d+) passed; (\\d+) failed; (\\d+) ignored");

  /** The class of each skipped test, by the reason. */
  private final Map<String, List<String>> skips = new TreeMap<>();

  private int passed;
  private int failed;
  private int skipped;

  /** Counts the results in a folder, which need not exist. */
  void add(File folder) {
    File[] files = folder.isDirectory() ? folder.listFiles() : new File[0];
    for (File file : files) {
      try {
        if (file.getName().equals(CargoTest.LOG)) {
          addCargo(new String(Files.readAllBytes(file.toPath()), StandardCharsets.UTF_8));
        } else if (file.getName().endsWith(".xml")) {
          addJunit(DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(file));
        }
      } catch (IOException | ParserConfigurationException | SAXException e) {
        throw new GradleException("The test results in " + file + " cannot be read", e);
      }
    }
  }

  private void addCargo(String output) {
    Matcher result = CARGO_RESULT.matcher(output);
    while (result.find()) {
      passed += Integer.parseInt(result.group(1));
      failed += Integer.parseInt(result.group(2));
      skipped += Integer.parseInt(result.group(3));
    }
  }

  private void addJunit(Document report) {
    NodeList tests = report.getElementsByTagName("testcase");
    for (int index = 0; index < tests.getLength(); index++) {
      Element test = (Element) tests.item(index);
      Element skip = (Element) test.getElementsByTagName("skipped").item(0);
      if (test.getElementsByTagName("failure").getLength() > 0) {
        failed++;
      } else if (skip == null) {
        passed++;
      } else {
        skipped++;
        String className = test.getAttribute("classname").replaceFirst(".*\\.", "");
        skips.computeIfAbsent(reasonOf(skip), reason -> new ArrayList<>()).add(className);
      }
    }
  }

  private static String reasonOf(Element skip) {
    String message = skip.getAttribute("message").lines().findFirst().orElse("disabled");
    return message.replaceFirst(".*Assumption failed: ", "");
  }

  /** A line for each reason to skip, and then the total. There is none if no test was counted. */
  List<String> lines() {
    List<String> lines = new ArrayList<>();
    skips.forEach(
        (reason, classes) -> {
          String names = String.join(", ", new TreeSet<>(classes));
          lines.add("Skipped " + classes.size() + " in " + names + ": " + reason);
        });
    if (passed + failed + skipped > 0) {
      lines.add(passed + " passed, " + failed + " failed, " + skipped + " skipped");
    }
    return lines;
  }
}
