package ai.gpufacts.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The machine that a {@link Survey} saw, as a saved report whose texts can be replaced. */
public final class SurveyReport {
  public final String json;

  /** The environment variables that the report holds. */
  public final Map<String, String> variables;

  /** Each different text in the report. */
  public final List<String> texts;

  SurveyReport(Fields survey) {
    json = survey.text("report");
    texts = survey.texts("texts");
    variables = survey.textsByName("variables");
  }

  /**
   * Returns the report with its texts changed. It still opens, because a text that the format
   * needs, such as a version, stays as it is.
   */
  public String withEachText(UnaryOperator<String> change) {
    List<String> changed = new ArrayList<>(texts);
    changed.replaceAll(change);
    if (changed.equals(texts)) {
      return json;
    }
    return DoctorNatives.replaceTexts(
        json, texts.toArray(new String[0]), changed.toArray(new String[0]));
  }
}
