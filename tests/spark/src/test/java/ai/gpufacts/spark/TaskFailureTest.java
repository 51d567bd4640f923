package ai.gpufacts.spark;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TaskFailureTest {
  private static String reasonOf(String... lines) {
    TaskFailure failure = new TaskFailure(0, 0, String.join("\n", lines));
    return failure.toJson("0", text -> text).path("reason").asText();
  }

  @Test
  void aJavaErrorIsNamedByItsFirstLine() {
    assertThat(reasonOf("java.lang.Error: no room", "\tat Job.run(Job.java:7)", "Caused by: more"))
        .isEqualTo("java.lang.Error: no room");
  }

  /** The lines are in the form that PySpark 3.5.8 and 4.3.0 give. */
  @Test
  void aPythonErrorIsNamedByTheEndOfItsLastTraceback() {
    assertThat(
            reasonOf(
                "org.apache.spark.api.python.PythonException: Traceback (most recent call last):",
                "  File \"job.py\", line 4, in train",
                "KeyError: 'a'",
                "",
                "The above exception was the direct cause of the following exception:",
                "",
                "Traceback (most recent call last):",
                "  File \"job.py\", line 5, in train",
                "MemoryError: CUDA out of memory.",
                "Tried 2 GiB",
                "\tat org.apache.spark.api.python.PythonRunner.read(PythonRunner.scala:784)"))
        .isEqualTo("MemoryError: CUDA out of memory.");
  }
}
