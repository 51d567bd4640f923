/** Meters for Micrometer. Start with {@link ai.gpufacts.micrometer.GpuMetrics}. */
package ai.gpufacts.micrometer;
