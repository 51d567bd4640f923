package ai.gpufacts.testkit.internal;

import ai.gpufacts.CudaVersion;
import ai.gpufacts.DriverRelease;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A machine as {@code gpufacts.simulate} describes it. */
public final class Description {
  private static final String FORMS =
      "a GPU such as sm_90 or T4, mig=N after a GPU, driver=550.90.07, cuda=12.4, error=803, no-gpu"
          + " or no-driver; or for the live state, hang=cuda or hang=nvml, and after a GPU"
          + " memory=80GiB, used=70GiB, process=python:2GiB, load=30, throttle=heat or ecc=2";
  private static final Pattern SETTING =
      Pattern.compile("(mig|driver|cuda|error)\\s*[-_=: ]\\s*(.+)");
  private static final int MOST_GPUS = 64;
  private static final int MOST_INSTANCES = 7;
  private static final int NO_DEVICE = 100;
  private static final int DRIVER_MISMATCH = 803;
  private static final int COMPAT_UNSUPPORTED = 804;

  private final List<String> gpuLines = new ArrayList<>();
  private final List<Card> cards = new ArrayList<>();
  private final Map<Integer, String> processNames = new HashMap<>();
  private final Set<String> statesOfLastGpu = new HashSet<>();
  private DriverRelease release;
  private CudaVersion cuda;
  private boolean hasDriver = true;
  private int error;
  private boolean hangs;

  private Description() {}

  /** Reads a comma-separated list, and throws {@code IllegalArgumentException} at a bad item. */
  public static Description parse(String text) {
    Description machine = new Description();
    for (String item : text.split(",", -1)) {
      try {
        machine.apply(item.trim());
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException("\"" + item.trim() + "\" " + e.getMessage(), e);
      }
    }
    if (machine.cards.isEmpty() && machine.hasDriver && machine.cudaStarts()) {
      throw new IllegalArgumentException("it names no GPU and no failure");
    }
    if (machine.hasDriver) {
      machine.completeDriver();
    }
    return machine;
  }

  static Description saved(String release, List<String> lines) {
    Description machine = new Description();
    machine.hasDriver = !lines.isEmpty();
    machine.release = release == null ? Drivers.USUAL_RELEASE : DriverRelease.parse(release);
    machine.gpuLines.addAll(lines);
    return machine;
  }

  private void apply(String given) {
    String item = given.toLowerCase(Locale.ROOT);
    Matcher setting = SETTING.matcher(item);
    Matcher state = LiveState.ITEM.matcher(given);
    if (state.matches()) {
      String name = state.group(1).toLowerCase(Locale.ROOT);
      if (!name.equals("process") && !statesOfLastGpu.add(name)) {
        throw new IllegalArgumentException("is the second " + name + "= for one GPU");
      }
      addToGpu(LiveState.lineOf(state, processNames));
    } else if (item.matches("hang\\s*=\\s*cuda")) {
      hangs = true;
    } else if (item.matches("hang\\s*=\\s*nvml")) {
      gpuLines.add("hang nvmlDeviceGetHandleByUUID");
    } else if (item.matches("no[-_ ]?driver")) {
      hasDriver = false;
    } else if (item.matches("no[-_ ]?(gpu|device)")) {
      error = NO_DEVICE;
    } else if (!setting.matches()) {
      addGpu(read(item, Card::parse, "none of these: " + FORMS));
    } else if (setting.group(1).equals("driver")) {
      release = read(setting.group(2), DriverRelease::parse, "no release such as 550.90.07");
    } else if (setting.group(1).equals("cuda")) {
      cuda = read(setting.group(2), CudaVersion::parse, "no version such as 12.4");
    } else if (setting.group(1).equals("error")) {
      error = number(setting.group(2), 9999);
    } else {
      addToGpu("mig " + number(setting.group(2), MOST_INSTANCES));
    }
  }

  private boolean cudaStarts() {
    return error == 0 && !hangs;
  }

  private void addToGpu(String line) {
    if (cards.isEmpty()) {
      throw new IllegalArgumentException("must follow a GPU");
    }
    gpuLines.add(line);
  }

  /** Returns the name of each simulated process, by its id. */
  Map<Integer, String> processNames() {
    return processNames;
  }

  private void completeDriver() {
    Drivers drivers = new Drivers();
    if (release == null) {
      release = drivers.releaseFor(cards, cuda);
    }
    if (cuda == null) {
      cuda = drivers.cudaOf(release);
    }
  }

  private void addGpu(Card card) {
    if (cards.size() == MOST_GPUS) {
      throw new IllegalArgumentException("is past the limit of " + MOST_GPUS + " GPUs");
    }
    cards.add(card);
    statesOfLastGpu.clear();
    gpuLines.add("gpu " + card.capability);
    gpuLines.add("name " + card.name + " (simulated)");
  }

  private static int number(String text, int most) {
    int number = text.matches("[0-9]{1,4}") ? Integer.parseInt(text) : 0;
    if (number < 1 || number > most) {
      throw new IllegalArgumentException("needs a number from 1 to " + most);
    }
    return number;
  }

  private static <T> T read(String text, Function<String, T> parser, String complaint) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("is " + complaint, e);
    }
  }

  boolean hasDriver() {
    return hasDriver;
  }

  int gpuCount() {
    return cards.size();
  }

  Card card(int index) {
    return cards.get(index);
  }

  DriverRelease kernelModule() {
    return release;
  }

  /**
   * Returns the release for libcuda's file name. Errors 803 and 804 arise when libcuda and the
   * kernel module are of different releases, so a machine with either gets a newer library.
   */
  String libraryRelease() {
    boolean differs = error == DRIVER_MISMATCH || error == COMPAT_UNSUPPORTED;
    return differs ? (release.branch() + 10) + ".10.01" : release.toString();
  }

  /** Returns the lines of {@code machine.txt}, which tells the stand-in driver what to simulate. */
  List<String> lines() {
    List<String> lines = new ArrayList<>();
    lines.add("release " + release);
    // A saved machine has its driver's CUDA version among its own lines.
    if (cuda != null) {
      lines.add("level " + cuda.encoded());
    }
    if (error != 0) {
      lines.add("fail cuInit " + error);
    }
    if (hangs) {
      lines.add("hang cuInit");
    }
    if (!cudaStarts()) {
      // NVML must fail too. Otherwise gpufacts would read the capability from NVML, and the test
      // would never see the failure that it asked for.
      lines.add("fail nvmlInit_v2 999");
    }
    lines.addAll(gpuLines);
    return lines;
  }
}
