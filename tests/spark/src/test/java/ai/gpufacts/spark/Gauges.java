package ai.gpufacts.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.util.Set;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.spark.SparkConf;

/** Reads the plugin's gauges as a user would, through one of Spark's metrics sinks. */
final class Gauges {
  private Gauges() {}

  static SparkConf sentToJmx(SparkConf conf) {
    return conf.set(
        "spark.metrics.conf.executor.sink.jmx.class", "org.apache.spark.metrics.sink.JmxSink");
  }

  /** Returns the value of a gauge of the executor on which this runs. */
  static Object read(String gauge) throws JMException {
    MBeanServer jmx = ManagementFactory.getPlatformMBeanServer();
    Set<ObjectName> found =
        jmx.queryNames(new ObjectName("*:name=*.plugin.*GpuFactsPlugin." + gauge + ",*"), null);
    assertThat(found).as(gauge).hasSize(1);
    return jmx.getAttribute(found.iterator().next(), "Value");
  }
}
