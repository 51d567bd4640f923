package ai.gpufacts.spark.internal.ui;

import ai.gpufacts.spark.internal.record.RecordedFleet;
import org.apache.spark.ui.SparkUI;
import org.apache.spark.ui.SparkUITab;

/** The "GPUs" tab. Spark's UI classes are private to it, so load this only under {@link Guard}. */
public final class GpuTab extends SparkUITab {
  private GpuTab(SparkUI ui) {
    super(ui, "gpus");
  }

  /** Attaches the tab last, so that it is not shown if any step before has failed. */
  public static void attach(SparkUI ui, RecordedFleet fleet) throws ReflectiveOperationException {
    SparkFrame frame = new SparkFrame();
    GpuTab tab = new GpuTab(ui);
    tab.attachPage(new GpuPage(tab, frame, fleet));
    Download.attach(ui, tab.basePath() + "/" + tab.prefix(), frame, fleet);
    ui.attachTab(tab);
  }

  @Override
  public String name() {
    return "GPUs";
  }
}
