/**
 * Tells JVM code which GPU it runs on, what that GPU can run, and why CUDA does not work when it
 * doesn't.
 *
 * <h2>Where to start</h2>
 *
 * <p>Start with the static methods of {@link ai.gpufacts.Cuda}. This code takes a branch on one
 * generation of GPUs, and also runs on a machine with no GPU:
 *
 * <pre>{@code
 * boolean isPascal =
 *     Cuda.findComputeCapability()
 *         .map(capability -> capability.architecture() == Architecture.PASCAL)
 *         .orElse(false);
 * }</pre>
 *
 * <h2>Which class describes a GPU</h2>
 *
 * <ul>
 *   <li>Use {@link ai.gpufacts.Cuda} for a quick question about the NVIDIA GPU that the calling
 *       thread uses, or about the driver: the compute capability, the versions, or whether CUDA
 *       works at all.
 *   <li>Use {@link ai.gpufacts.CudaDevice} for the details of one NVIDIA GPU, such as its name,
 *       memory, limits and live status. {@link ai.gpufacts.Cuda#getCurrentDevice()} and {@link
 *       ai.gpufacts.Cuda#getDevices()} return these, and throw if CUDA does not work.
 *   <li>Use {@link ai.gpufacts.Devices} to list the devices of every vendor, through CUDA, OpenCL
 *       and Vulkan. If an API does not work, the listing says why and nothing is thrown.
 *   <li>A {@link ai.gpufacts.Device} is one entry of that listing. Most of its facts are optional,
 *       because the three APIs do not all give the same ones.
 * </ul>
 *
 * <h2>Other questions</h2>
 *
 * <ul>
 *   <li>Why doesn't CUDA work? {@link ai.gpufacts.Cuda#diagnose()} returns a {@link
 *       ai.gpufacts.Diagnosis} with the cause and the remedy.
 *   <li>Was this library or jar compiled for this GPU? {@link ai.gpufacts.GpuCode} says.
 *   <li>Will its native libraries load, or why did they not? {@link ai.gpufacts.LibraryNeeds} says.
 *   <li>Will a whole application load and run on some machines? {@link ai.gpufacts.Gate} judges it.
 *   <li>Are the libraries that it needs installed where the loader does not look? {@link
 *       ai.gpufacts.CudaLibraries} finds and loads them.
 *   <li>Does this machine suit a build that is not downloaded yet? {@link ai.gpufacts.Requirement}
 *       says.
 *   <li>Which of several native builds suits this machine? {@link ai.gpufacts.BuildChoice} picks
 *       one.
 *   <li>Which CUDA toolkits are installed? {@link ai.gpufacts.Cuda#getToolkits()} lists them.
 *   <li>How busy were the GPUs? {@link ai.gpufacts.UsageMeter} measures it.
 *   <li>Does any code use CUDA's default stream? {@link ai.gpufacts.StreamGuard} reports it.
 * </ul>
 *
 * <h2>Threads and serialisation</h2>
 *
 * <p>Every class is thread-safe. The value types, such as {@link ai.gpufacts.ComputeCapability},
 * are immutable and work without a GPU or the native library. They are {@link java.io.Serializable}
 * so that they can travel between JVMs on the same release of gpufacts, as in a Spark job. Do not
 * store the serialised form, because another release may not read it.
 *
 * <h2 id="versions">Which version is which</h2>
 *
 * <table>
 *   <caption>The versions that are easily confused</caption>
 *   <tr><th>Fact<th>Example<th>Its names
 *   <tr><td>The driver's release<td>580.178.04
 *       <td>{@code Cuda.getDriverRelease()} and {@code Device.driverVersion()}
 *   <tr><td>The newest CUDA that the driver supports<td>13.0
 *       <td>{@code Cuda.getDriverVersion()}, {@code Device.apiVersion()} and {@code driverLevel()}
 *   <tr><td>The runtime library, libcudart<td>12.9<td>{@code Cuda.getRuntimeVersion()}
 * </table>
 *
 * @serial exclude
 */
package ai.gpufacts;
