package ai.gpufacts.spark.internal.ui;

import static java.nio.charset.StandardCharsets.UTF_8;

import ai.gpufacts.spark.internal.record.RecordedFleet;
import java.io.IOException;
import java.io.OutputStream;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;
import org.apache.spark.ui.SparkUI;

/** Serves JSON as a file, which a page of Spark's UI cannot do. */
final class Download {
  static final String REPORT = "report";
  static final String USAGE = "usage";

  private static final int NOT_FOUND = 404;

  private final RecordedFleet fleet;
  private final boolean isReport;

  private Download(RecordedFleet fleet, boolean isReport) {
    this.fleet = fleet;
    this.isReport = isReport;
  }

  /** Spark puts its access control before these servlets, as it does before a page. */
  static void attach(SparkUI ui, String tabPath, SparkFrame frame, RecordedFleet fleet)
      throws ReflectiveOperationException {
    for (String path : new String[] {REPORT, USAGE}) {
      Download download = new Download(fleet, path.equals(REPORT));
      Object servlet = frame.isJakarta ? new Jakarta(download) : (Object) new Javax(download);
      SparkUI.class
          .getMethod(
              "attachHandler", String.class, servlet.getClass().getSuperclass(), String.class)
          .invoke(ui, tabPath + "/" + path, servlet, "/");
    }
  }

  static String fileName(String executor) {
    return "executor-" + executor.replaceAll("[^A-Za-z0-9]", "_") + ".json";
  }

  private void answer(
      String id, IntConsumer status, BiConsumer<String, String> header, OutputStream out)
      throws IOException {
    String text;
    try {
      text = isReport ? report(id) : usage();
      header.accept("Content-Type", "application/json");
      header.accept(
          "Content-Disposition",
          "attachment; filename=\"" + (isReport ? fileName(id) : "gpu-usage.json") + "\"");
    } catch (IOException e) {
      text =
          fleet.refusal().orElse("There is no saved report, since " + e.getMessage() + ".") + "\n";
      status.accept(NOT_FOUND);
      header.accept("Content-Type", "text/plain; charset=utf-8");
    }
    out.write(text.getBytes(UTF_8));
  }

  private String report(String id) throws IOException {
    return fleet
        .executor(id)
        .orElseThrow(() -> new IOException("the record has no such executor"))
        .report();
  }

  private String usage() throws IOException {
    if (fleet.refusal().isPresent()) {
      throw new IOException("the record is too new");
    }
    return fleet.usage().toJson().putPOJO("gaps", fleet.gaps()).toString();
  }

  /** For Spark 3.5. Each of the two servlets is loaded only where its superclass exists. */
  private static final class Javax extends javax.servlet.http.HttpServlet {
    private static final long serialVersionUID = 1;

    private final transient Download download;

    Javax(Download download) {
      this.download = download;
    }

    @Override
    protected void doGet(
        javax.servlet.http.HttpServletRequest request,
        javax.servlet.http.HttpServletResponse response)
        throws IOException {
      String id = request.getParameter(Links.EXECUTOR);
      download.answer(id, response::setStatus, response::setHeader, response.getOutputStream());
    }

    /** Spark's own servlets refuse to echo a request, which would show its cookies. */
    @Override
    protected void doTrace(
        javax.servlet.http.HttpServletRequest request,
        javax.servlet.http.HttpServletResponse response)
        throws IOException {
      response.sendError(javax.servlet.http.HttpServletResponse.SC_METHOD_NOT_ALLOWED);
    }
  }

  /** The same for Spark 4. */
  private static final class Jakarta extends jakarta.servlet.http.HttpServlet {
    private static final long serialVersionUID = 1;

    private final transient Download download;

    Jakarta(Download download) {
      this.download = download;
    }

    @Override
    protected void doGet(
        jakarta.servlet.http.HttpServletRequest request,
        jakarta.servlet.http.HttpServletResponse response)
        throws IOException {
      String id = request.getParameter(Links.EXECUTOR);
      download.answer(id, response::setStatus, response::setHeader, response.getOutputStream());
    }

    @Override
    protected void doTrace(
        jakarta.servlet.http.HttpServletRequest request,
        jakarta.servlet.http.HttpServletResponse response)
        throws IOException {
      response.sendError(jakarta.servlet.http.HttpServletResponse.SC_METHOD_NOT_ALLOWED);
    }
  }
}
