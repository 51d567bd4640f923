package ai.gpufacts.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import ai.gpufacts.demo.LocalCluster;
import ai.gpufacts.support.Daemon;
import ai.gpufacts.support.Outcome;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.ReleaseCheck;
import ai.gpufacts.support.StandIn;
import ai.gpufacts.support.Texts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** Runs the commands of docs/spark.md as they are written, with Spark's own scripts. */
@ReleaseCheck
class GuideTest {
  private static final String[] BOTH_BRANCHES = {"6.0: rows on the CPU", "9.0: rows on the GPU"};

  @Test
  void everyCommandHasATestAndAllCodeIsFromTheExamples() throws Exception {
    assertThat(Guide.blocks("sh")).hasSize(4);
    assertQuotes("java", "examples/spark/src/main/java/example/SparkBranch.java");
    assertQuotes("python", "examples/pyspark/branch.py");
  }

  private static void assertQuotes(String language, String example) throws IOException {
    String source = Texts.read(Places.checkout(example));
    assertThat(Guide.blocks(language))
        .isNotEmpty()
        .allMatch(block -> block.isExcerptOf(source), "an excerpt of " + example);
  }

  @Test
  void pySparkTakesEachBranchOnASimulatedCluster() throws Exception {
    assertThat(new Guide().run("local-cluster").out)
        .endsWith(Guide.block("text", "16 GiB: rows on the CPU"));
  }

  @Test
  void aReusedPythonWorkerAnswersForEachTasksOwnGpu() throws Exception {
    Guide guide = new Guide();
    Path resources = Workers.resourcesFile("0", "1", "7");
    String jar = "build/dist/gpufacts-spark.jar";
    Outcome job =
        guide
            .machine
            .searchFirst(new StandIn("gpu 6.0", "gpu 9.0").folder)
            .command(guide.sparkHome.resolve("bin/spark-submit"))
            .add("--master", "local-cluster[1,3,1024]", "--py-files", jar)
            .add("--jars", "build/dist/gpufacts.jar," + jar)
            .add("--conf", "spark.plugins=" + GpuFactsPlugin.class.getName())
            .add("--conf", "spark.worker.resourcesFile=" + resources)
            .add("--conf", "spark.worker.resource.gpu.amount=3")
            .add("--conf", "spark.executor.resource.gpu.amount=3")
            .add("--conf", "spark.task.resource.gpu.amount=1")
            .add(Places.checkout("tests/spark/src/test/python/own_gpus.py"))
            .in(guide.folder)
            .run();
    assertThat(job.succeeded().out).endsWith("6 rows came from a UDF\n");
  }

  @Test
  void aStandaloneClusterRunsFromJarsAndFromARepository() throws Exception {
    Guide guide = new Guide("spark.worker.ui.port 0");
    Path conf = guide.folder.resolve("conf/spark-defaults.conf");
    Files.write(conf, Guide.block("properties", "spark.worker.").getBytes(UTF_8), APPEND);
    guide.machine.searchFirst(new StandIn("gpu 6.0", "gpu 9.0").folder);
    guide.machine.env("SPARK_DAEMON_JAVA_OPTS", LocalCluster.QUICK_JVM);
    guide.machine.env("SPARK_MASTER_OPTS", "-Dspark.master.rest.enabled=false");
    // In place of copies in the shared release's jars folder. Executors do not inherit it.
    guide.machine.env("SPARK_DAEMON_CLASSPATH", guide.folder.resolve("build/dist") + "/*");

    try (Daemon master = daemon(guide, "ALIVE", "master.Master")) {
      String url = master.await("(spark://127\\.0\\.0\\.1:\\d+)");
      guide.machine.env("MASTER", url);
      guide.machine.env("REPOSITORY", Places.checkout("build/staging").toUri());
      Path work = guide.folder.resolve("work");
      try (Daemon worker = daemon(guide, "registered", "worker.Worker", "-c", 2, "-d", work, url)) {
        assertThat(worker.log()).contains("addresses: 0,1");
        assertThat(guide.run("\"$MASTER\" \\\n  --jars").out)
            .contains("The lowest capability is 6.0", "is FP32")
            .contains(BOTH_BRANCHES)
            .containsPattern("applied on \\[[01]]");
        assertThat(guide.run("--packages").out)
            .contains("sm_60, 16 GiB: rows on the CPU", "sm_90, 16 GiB: rows on the GPU");
      }
    }
  }

  private static Daemon daemon(Guide guide, String ready, String name, Object... arguments)
      throws IOException, InterruptedException {
    return guide
        .machine
        .command(guide.sparkHome.resolve("bin/spark-class"), "org.apache.spark.deploy." + name)
        .add("--host", "127.0.0.1", "--port", 0, "--webui-port", 0)
        .add(Arrays.asList(arguments))
        .startUntil(ready);
  }

  @Test
  void yarnDiscoversFromShippedJarsAndTheDriverNoticesASharedGpu() throws Exception {
    Path hadoop = Places.newFolder();
    String types =
        "<configuration><property><name>yarn.resource-types</name><value>yarn.io/gpu</value>"
            + "</property></configuration>";
    Files.write(hadoop.resolve("resource-types.xml"), types.getBytes(UTF_8));
    Guide guide =
        new Guide(
            "spark.executor.memory 512m",
            "spark.executorEnv.LD_LIBRARY_PATH " + new StandIn("gpu 6.0").folder,
            "spark.executorEnv.SPARK_LOCAL_IP 127.0.0.1",
            "spark.yarn.appMasterEnv.SPARK_LOCAL_IP 127.0.0.1",
            "spark.yarn.am.extraJavaOptions " + LocalCluster.QUICK_JVM,
            "spark.yarn.stagingDir " + hadoop.toUri());
    Files.write(
        guide.folder.resolve("conf/spark-defaults.conf"),
        Arrays.asList("spark.yarn.jars local:" + guide.sparkHome.resolve("jars") + "/*"),
        APPEND);
    try (Daemon yarn =
        guide
            .machine
            .java((Object[]) LocalCluster.QUICK_JVM.split(" "))
            .add("--add-opens=java.base/java.lang=ALL-UNNAMED")
            .add("-Djava.io.tmpdir=" + hadoop)
            .add("-cp", hadoop + ":" + System.getProperty("tests.yarn"))
            .add("ai.gpufacts.yarn.MiniYarn", hadoop)
            .in(hadoop)
            .startUntil("YARN is ready")) {
      guide.machine.env("HADOOP_CONF_DIR", hadoop);
      Outcome job = guide.run("--master yarn");
      assertThat(job.out).as(yarn.log()).contains("capability is 6.0", BOTH_BRANCHES[0]);
      assertThat(job.err).containsOnlyOnce("both hold GPU-51a70000");

      // In cluster mode the application's jar has another name. An executor that could not find it
      // would stop, and the job would fail.
      String inCluster =
          "--master yarn --deploy-mode cluster --driver-memory 512m --num-executors 1"
              + " --conf spark.yarn.maxAppAttempts=1 --conf spark.executor.maxNumFailures=1"
              + " --conf spark.gpufacts.check=spark-branch.jar";
      String command =
          Guide.block("sh", "--master yarn")
              .replace("--master yarn", inCluster)
              .replace(".jar 2", ".jar 1");
      guide.machine.command("bash", "-ec", command).in(guide.folder).run().succeeded();
    }
  }
}
