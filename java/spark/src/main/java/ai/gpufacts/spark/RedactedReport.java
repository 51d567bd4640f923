package ai.gpufacts.spark;

import ai.gpufacts.internal.SurveyReport;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** An executor's saved report, as the tab and the event log may hold it. */
final class RedactedReport implements Serializable {
  private static final long serialVersionUID = 1;

  /** The format is that of {@code gpufacts report}, with only what a diagnosis reads. */
  final String json;

  private final String[] hiddenValues;

  RedactedReport(String json, Collection<String> hiddenValues) {
    this.json = json;
    this.hiddenValues = hiddenValues.toArray(new String[0]);
  }

  /** Runs on the executor, since the driver may have no native library. */
  static RedactedReport of(SurveyReport report, Redaction redaction) {
    Map<String, String> variables = new HashMap<>(System.getenv());
    variables.values().removeIf(value -> !Redaction.showsIn(value, report.texts));
    variables.putAll(report.variables);
    Set<String> values = redaction.valuesToHide(variables, report.texts);
    return new RedactedReport(report.withEachText(redaction.hiding(values)::apply), values);
  }

  /** What the report hides, and the executor's findings and warnings must not show either. */
  List<String> hiddenValues() {
    return Arrays.asList(hiddenValues);
  }
}
