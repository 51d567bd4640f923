package ai.gpufacts;

import ai.gpufacts.internal.Fields;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Whether an application passes a {@link Gate}, and if not, why. The wording of the texts is for
 * people and may change.
 */
public final class GateResult {
  private final boolean passes;
  private final Verdict verdict;
  private final Map<String, Verdict> verdicts = new LinkedHashMap<>();
  private final List<Problem> problems;
  private final LibraryNeeds needs;
  private final String text;

  GateResult(Fields fields) {
    passes = fields.flag("passes");
    verdict = new Verdict(fields.struct("verdict"));
    for (Fields library : fields.structs("libraries")) {
      verdicts.put(library.text("path"), new Verdict(library.struct("verdict")));
    }
    problems = fields.list("problems", Problem::new);
    Object loading = fields.nullable("needs");
    needs = loading == null ? null : new LibraryNeeds(new Fields(loading));
    text = fields.text("text");
  }

  /**
   * Tells whether {@code gpufacts check} would exit with 0.
   *
   * @return false if there is any problem, which includes that gpufacts cannot tell
   */
  public boolean passes() {
    return passes;
  }

  /**
   * Returns everything that keeps the application from passing.
   *
   * @return an unmodifiable list, empty if it passes
   */
  public List<Problem> problems() {
    return problems;
  }

  /**
   * Returns the worst verdict on GPU code. It says nothing about loading.
   *
   * @return the verdict of the worst library on the worst GPU
   */
  public Verdict verdict() {
    return verdict;
  }

  /**
   * Returns the worst verdict of each library with GPU code that counts on some machine.
   *
   * @return an unmodifiable map by the library's path; if there is no such library, by each named
   *     path
   */
  public Map<String, Verdict> verdicts() {
    return Collections.unmodifiableMap(verdicts);
  }

  /**
   * Returns the answer about loading, with what to install.
   *
   * @return empty if the system's files are unknown
   */
  public Optional<LibraryNeeds> needs() {
    return Optional.ofNullable(needs);
  }

  /** Returns the problems and their remedies, the builds that count, and what was not judged. */
  @Override
  public String toString() {
    return text;
  }

  /** One thing that keeps an application from passing. */
  public static final class Problem {
    /** What a problem is about. */
    public enum Kind {
      /** A saved machine cannot be read. The others are judged all the same. */
      UNREADABLE,
      /** A library will not load, or has no build for the platform. */
      LOADING,
      /** CUDA does not start on a machine. */
      MACHINE,
      /** A library's CUDA is too new for the driver or the GPU. */
      RUNTIME,
      /** The GPU can run none of a library's code, or lacks some of its ordinary code. */
      CODE,
      /** The code runs, with a verdict that {@link Gate#failOn} refuses. */
      REFUSED,
      /** It cannot be told whether a library loads, or whether its code runs. */
      UNKNOWN,
      /** The application has no GPU code to judge. */
      NO_CODE
    }

    private final Kind kind;
    private final String message;

    private Problem(Object struct) {
      Fields fields = new Fields(struct);
      kind = Fields.constant(Kind.class, fields.text("kind"));
      message = fields.text("message");
    }

    /**
     * Returns what the problem is about.
     *
     * @return the kind
     */
    public Kind kind() {
      return kind;
    }

    /** Returns whole sentences on one line, with the remedy if one is known. */
    @Override
    public String toString() {
      return Text.printable(message);
    }
  }
}
