/**
 * JUnit 5 support for code that uses gpufacts. {@link ai.gpufacts.testkit.Simulate} runs a test on
 * simulated GPUs, so that each branch of the code can be tested on a machine with no GPU. {@link
 * ai.gpufacts.testkit.RequiresGpu} skips a test that the machine cannot run. {@link
 * ai.gpufacts.testkit.StreamGuardExtension} fails a test that uses CUDA's default stream.
 */
package ai.gpufacts.testkit;
