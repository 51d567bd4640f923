package ai.gpufacts.spark.internal.ui;

import ai.gpufacts.spark.internal.record.RecordedFleet;
import org.apache.spark.ui.SparkUITab;
import org.apache.spark.ui.WebUIPage;
import scala.collection.immutable.Seq;
import scala.xml.Node;

/**
 * The tab's one page. Scala 2.13 expects an immutable {@code Seq} of it, and the bridge method that
 * javac adds returns the plain one that 2.12 expects.
 */
final class GpuPage extends WebUIPage {
  private final SparkUITab tab;
  private final SparkFrame frame;
  private final RecordedFleet fleet;

  GpuPage(SparkUITab tab, SparkFrame frame, RecordedFleet fleet) {
    super("");
    this.tab = tab;
    this.frame = frame;
    this.fleet = fleet;
  }

  @Override
  public Seq<Node> render(javax.servlet.http.HttpServletRequest request) {
    return page(request, request.getQueryString());
  }

  /** Spark 4 calls this one. */
  public Seq<Node> render(jakarta.servlet.http.HttpServletRequest request) {
    return page(request, request.getQueryString());
  }

  private Seq<Node> page(Object request, String query) {
    return frame.around(
        Content.of(fleet, frame.links(request, tab), name -> Links.parameter(query, name)),
        request,
        tab);
  }
}
