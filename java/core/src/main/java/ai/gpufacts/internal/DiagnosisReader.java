package ai.gpufacts.internal;

import ai.gpufacts.Diagnosis;
import java.util.function.Function;

/**
 * Lets this package make a {@link Diagnosis}, which hands over its private constructor when it is
 * initialised. A public constructor would be a promise to applications, which have no use for it.
 */
public final class DiagnosisReader {
  private static volatile Function<Object, Diagnosis> constructor;

  private DiagnosisReader() {}

  public static void install(Function<Object, Diagnosis> ofDiagnosis) {
    constructor = ofDiagnosis;
  }

  /** Reads a diagnosis that the native library sent. */
  static Diagnosis read(Object described) {
    try {
      // Java 8 has no other way to initialise a class that has no public static member.
      Class.forName(Diagnosis.class.getName());
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
    return constructor.apply(described);
  }
}
