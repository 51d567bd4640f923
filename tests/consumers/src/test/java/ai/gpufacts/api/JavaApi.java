package ai.gpufacts.api;

import ai.gpufacts.support.Command;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.Texts;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.jar.JarFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;

/** What the published jars offer, as javap reads it. Unlike reflection, it needs no Spark. */
final class JavaApi {
  private static final Pattern TYPE = Pattern.compile("(?:class|interface) ([\\w.$]+)");
  private static final String PROPERTY = "(?m)= Utf8 +((?:spark\\.)?gpufacts(?:\\.[a-z]\\w*)+)$";

  private JavaApi() {}

  /** Each public type outside {@code internal}, and its public and protected members. */
  static List<String> signatures() throws Exception {
    List<String> signatures = new ArrayList<>();
    String type = null;
    for (String line : javap("-protected", "-constants").split("\n")) {
      if (line.endsWith("{")) {
        Matcher name = TYPE.matcher(line);
        boolean open = line.startsWith("public") && name.find();
        type = open && !name.group(1).contains(".internal.") ? name.group(1) : null;
      }
      if (type != null && (line.endsWith("{") || line.endsWith(";"))) {
        // Callers depend on neither of these two modifiers.
        String signature = line.trim().replaceAll("( \\{|;)$|\\b(native|synchronized) ", "");
        signatures.add("java " + type + ": " + signature);
      }
    }
    return signatures;
  }

  /** Each string constant that is spelt like a system property or a Spark setting of ours. */
  static List<String> properties() throws Exception {
    return Texts.firstGroups(javap("-verbose"), PROPERTY).stream()
        .map(name -> "property " + name)
        .collect(Collectors.toList());
  }

  private static String javap(String... flags) throws Exception {
    String jars = System.getProperty("tests.jars");
    Command javap = new Command(Places.java().resolveSibling("javap"), "-cp", jars);
    javap.add(Arrays.asList(flags));
    for (String path : jars.split(File.pathSeparator)) {
      try (JarFile jar = new JarFile(path)) {
        jar.stream()
            .map(ZipEntry::getName)
            .filter(name -> name.startsWith("ai/") && name.endsWith(".class"))
            .forEach(name -> javap.add(name.replaceAll("\\.class$", "")));
      }
    }
    return javap.run().succeeded().out;
  }
}
