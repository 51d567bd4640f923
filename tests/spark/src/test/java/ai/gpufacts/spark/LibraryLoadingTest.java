package ai.gpufacts.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.gpufacts.demo.LocalCluster;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.SharedLibraries;
import ai.gpufacts.support.Texts;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.Test;

class LibraryLoadingTest {
  @Test
  void theLoadSettingLetsATaskLoadItsLibraryOrNamesWhatIsMissing() throws Exception {
    Path environment = Places.newFolder();
    SharedLibraries.build(
        environment.resolve("lib/python3.12/site-packages/nvidia/base/lib/libbase.so.1"));
    String app =
        SharedLibraries.build(Places.newFolder().resolve("libapp.so"), "libbase.so.1").toString();
    String folder = environment.toString();
    LocalCluster.machine("H100")
        .run(
            () -> {
              SparkConf conf = LocalCluster.localMode().set(Settings.LOAD, app);

              try (JavaSparkContext spark =
                  new JavaSparkContext(conf.clone().set(Settings.LOAD_PATH, folder))) {
                assertThatThrownBy(
                        () -> LibraryLoading.load(conf.set(Settings.LOAD, "libabsent.so.1")))
                    .hasMessageContaining("libabsent.so.1");
                spark.parallelize(Arrays.asList(app), 1).foreach(file -> System.load(file));
              }
              assertThat(Texts.read(Paths.get("/proc/self/maps"))).contains(app);
            });
  }
}
