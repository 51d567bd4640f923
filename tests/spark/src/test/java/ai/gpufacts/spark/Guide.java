package ai.gpufacts.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.demo.LocalCluster;
import ai.gpufacts.support.Block;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Page;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.Published;
import ai.gpufacts.support.SparkReleases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.package$;

/** What a reader of docs/spark.md has: a release of Spark, the built jars and the examples. */
final class Guide {
  final Path sparkHome = SparkReleases.home(package$.MODULE$.SPARK_VERSION());

  /** Stands for the clone. */
  final Path folder = Places.newFolder();

  final Machine machine = Machine.host().withoutKernelFiles();

  /** The settings are what a site's spark-defaults.conf would hold. */
  Guide(String... settings) throws IOException, InterruptedException {
    Path dist = Files.createDirectories(folder.resolve("build/dist"));
    String version = Published.VERSION;
    for (String project : Arrays.asList("core", "spark", "testkit")) {
      String name = project.equals("core") ? "gpufacts" : "gpufacts-" + project;
      String jar = "java/" + project + "/build/libs/" + name + "-" + version + ".jar";
      Files.copy(Places.checkout(jar), dist.resolve(name + ".jar"));
    }
    Files.createSymbolicLink(folder.resolve("examples"), Places.checkout("examples"));

    // Without any resolver of its own, Ivy asks only the repository that a command names.
    String ivy =
        "<ivysettings><settings defaultResolver='none'/><resolvers><chain name='none'/>"
            + "</resolvers></ivysettings>";
    Path conf = Files.createDirectory(folder.resolve("conf"));
    List<String> defaults = new ArrayList<>(Arrays.asList(settings));
    defaults.add("spark.ui.enabled false");
    defaults.add("spark.executor.defaultJavaOptions " + LocalCluster.QUICK_JVM);
    defaults.add("spark.driver.defaultJavaOptions " + LocalCluster.QUICK_JVM);
    defaults.add("spark.jars.ivy " + folder.resolve("ivy"));
    defaults.add(
        "spark.jars.ivySettings " + Files.write(conf.resolve("ivy.xml"), ivy.getBytes(UTF_8)));
    Files.write(conf.resolve("spark-defaults.conf"), defaults);

    machine
        .env("SPARK_HOME", sparkHome)
        .env("SPARK_CONF_DIR", conf)
        .env("SPARK_LOCAL_DIRS", folder);
    machine.env("SPARK_LOCAL_IP", "127.0.0.1").env("SPARK_LOCAL_HOSTNAME", "127.0.0.1");
    machine.env("SPARK_SCALA_VERSION", "any").env("JAVA_HOME", System.getProperty("java.home"));
    machine.env("PATH", sparkHome.resolve("bin") + ":" + System.getenv("PATH"));
  }

  /** The page's blocks of code in one language. */
  static List<Block> blocks(String language) throws IOException {
    List<Block> blocks = Page.named("docs/spark.md").blocks();
    blocks.removeIf(block -> !block.language.equals(language));
    return blocks;
  }

  /** The one block that holds this text. */
  static String block(String language, String text) throws IOException {
    List<Block> blocks = blocks(language);
    blocks.removeIf(block -> !block.text.contains(text));
    assertThat(blocks).as("blocks with " + text).hasSize(1);
    return blocks.get(0).text;
  }

  /** Runs the page's one command that holds this text, as it is written. */
  Outcome run(String text) throws IOException, InterruptedException {
    return machine.command("bash", "-ec", block("sh", text)).in(folder).run().succeeded();
  }
}
