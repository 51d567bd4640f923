/** Tells JVM code which GPU it runs on, what that GPU can run, and why CUDA doesn't work. */
module ai.gpufacts {
  requires java.logging;

  exports ai.gpufacts;

  // This package is only for gpufacts' other jars. The export cannot name them, because they
  // may be on the class path, where Maven and Gradle put the test libraries of a modular project.
  exports ai.gpufacts.internal;
}
