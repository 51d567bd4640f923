package ai.gpufacts.bench;

import ai.gpufacts.Cuda;
import ai.gpufacts.Requirement;
import com.sun.jna.NativeLibrary;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;

/**
 * Times one route in a new JVM, and prints the major, the ns, the kB of memory and address space
 * added, and 1 if NVML was loaded. It uses nothing beforehand that would warm a route up.
 */
public final class FirstAnswerProbe {
  private static final int CAPABILITY_MAJOR = 75;

  private FirstAnswerProbe() {}

  public static void main(String[] arguments) throws IOException {
    long resident = status("VmRSS:");
    long reserved = status("VmSize:");
    long start = System.nanoTime();
    int major = ask(arguments[0], arguments[1]);
    long elapsed = System.nanoTime() - start;
    System.out.println(
        major
            + " "
            + elapsed
            + " "
            + (status("VmRSS:") - resident)
            + " "
            + (status("VmSize:") - reserved)
            + (hasLoadedNvml() ? " 1" : " 0"));
  }

  private static boolean hasLoadedNvml() throws IOException {
    byte[] maps = Files.readAllBytes(Paths.get("/proc/self/maps"));
    return new String(maps, StandardCharsets.ISO_8859_1).contains("libnvidia-ml");
  }

  private static int ask(String route, String library) throws IOException {
    switch (route) {
      case "gpufacts":
        return Cuda.getComputeCapabilityMajor();
      case "requirement":
        return Requirement.parse("capability>=5.0").isMet() ? Cuda.getComputeCapabilityMajor() : 0;
      case "cuDF":
        System.load(library);
        return Baselines.runtimeMajor();
      case "JNA":
        return throughJna(library);
      default:
        return throughNvidiaSmi();
    }
  }

  private static int throughJna(String library) {
    NativeLibrary cudart = NativeLibrary.getInstance(library);
    int[] device = new int[1];
    int[] major = new int[1];
    cudart.getFunction("cudaGetDevice").invokeInt(new Object[] {device});
    cudart
        .getFunction("cudaDeviceGetAttribute")
        .invokeInt(new Object[] {major, CAPABILITY_MAJOR, device[0]});
    return major[0];
  }

  private static int throughNvidiaSmi() throws IOException {
    Process smi =
        new ProcessBuilder("nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader")
            .start();
    try (BufferedReader out =
        new BufferedReader(new InputStreamReader(smi.getInputStream(), StandardCharsets.UTF_8))) {
      return (int) Double.parseDouble(out.readLine());
    }
  }

  private static long status(String key) throws IOException {
    try (FileInputStream in = new FileInputStream("/proc/self/status")) {
      byte[] bytes = new byte[8192];
      String text = new String(bytes, 0, in.read(bytes), StandardCharsets.ISO_8859_1);
      int start = text.indexOf(key) + key.length();
      return Long.parseLong(text.substring(start, text.indexOf("kB", start)).trim());
    }
  }
}
