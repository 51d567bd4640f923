package ai.gpufacts.internal;

/** The native methods behind {@code ai.gpufacts.Devices} and {@code DeviceStatus}. */
public final class DevicesNatives {
  private DevicesNatives() {}

  /** Takes a bit for each API: 1 for CUDA, 2 for OpenCL and 4 for Vulkan. */
  public static native Object list(int apis);

  public static native Object getStatus(String uuid);
}
