package ai.gpufacts.support;

import com.sun.jna.Callback;
import com.sun.jna.ptr.LongByReference;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;

/** The stand-in for CUPTI in a toolkit, with its own driver. See native/standin-cupti. */
public final class StandInCupti {
  /** The symbol of {@code void demo::fill<int>(int*)}. */
  public static final String FILL = "_ZN4demo4fillIiEEvPT_";

  private static final Listener DEAF = (user, domain, id, data) -> {};

  public final Path cupti;

  private final Path toolkit;
  private final Path driver;

  /** {@code CUpti_CallbackFunc}. */
  public interface Listener extends Callback {
    void invoke(long user, int domain, int id, long data);
  }

  public StandInCupti() throws IOException {
    this("13.0");
  }

  public StandInCupti(String toolkitVersion) throws IOException {
    Needs.linux();
    toolkit = Files.createDirectory(Places.newFolder().resolve("a toolkit"));
    driver = Places.newFolder();
    cupti = Files.createDirectory(toolkit.resolve("lib64")).resolve("libcupti.so.13");
    Files.copy(Places.built("libgpufacts_standin_cupti.so"), cupti);
    Files.createLink(driver.resolve("libcuda.so.1"), cupti);
    Files.write(
        toolkit.resolve("version.txt"), Collections.singleton("CUDA Version " + toolkitVersion));
  }

  public Machine machine() {
    return Machine.host().env("CUDA_HOME", toolkit).searchFirst(driver);
  }

  // The methods below are called from inside a scenario that runs on this machine.

  public static void launch(String kernel, long stream) {
    RawCuda.require("standinLaunch", kernel, stream, 0);
  }

  /** Launches as code built with {@code --default-stream per-thread} does. */
  public static void launchPerThread(String kernel, long stream) {
    RawCuda.require("standinLaunch", kernel, stream, 1);
  }

  public static void copySynchronously() {
    RawCuda.require("cuMemcpyDtoH_v2", 0L, 0L, 0L);
  }

  /** Whether CUPTI turns a profiler away because it has a subscriber. */
  public static boolean isTaken() {
    return RawCuda.call("cuptiSubscribe", new LongByReference(), DEAF, 0L) == 39;
  }

  /** Subscribes as a profiler would, and returns the handle. Fails if CUPTI is taken. */
  public static long subscribeAnotherTool() {
    LongByReference handle = new LongByReference();
    RawCuda.require("cuptiSubscribe", handle, DEAF, 0L);
    return handle.getValue();
  }
}
