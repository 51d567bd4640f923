package ai.gpufacts.api;

import ai.gpufacts.support.FileTree;
import ai.gpufacts.support.GpuFiles;
import ai.gpufacts.support.Machine;
import ai.gpufacts.support.Places;
import ai.gpufacts.support.RawCuda;
import ai.gpufacts.support.SharedLibraries;
import ai.gpufacts.support.StandInCupti;
import com.google.gson.JsonElement;
import com.google.gson.JsonPrimitive;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the command line offers, as its help and its JSON show it. */
final class CommandLineApi {
  private static final Pattern COMMAND = Pattern.compile("(?m)^  (?!help )([a-z][\\w-]*)  ");
  private static final Pattern FLAG_OR_VALUES =
      Pattern.compile("(?m)^ +(?:(-\\w), )?(--[\\w-]+)( <)?|\\[possible values: (.*?)]");

  private CommandLineApi() {}

  /** Runs each reporting command so that every list in its JSON has an item. */
  static List<String> jsonKeys() throws Exception {
    Machine working = Machine.simulated("gpu 9.0");
    Machine broken = Machine.simulated("fail cuInit 803", "gpu 9.0");
    List<String> keys = new ArrayList<>();
    report(keys, working, "devices", "--api=cuda");
    report(keys, broken, "devices", "--api=cuda");
    report(keys, broken, "doctor");
    Machine halfWorking = Machine.simulated("gpu 9.0", "gpu 9.0", "fail cuLaunchKernel 719");
    report(keys, halfWorking.withPlainEnvironment(), "doctor", "--try");

    FileTree image = new FileTree().toolkit("usr/local/cuda", "13.0.1");
    image.driver("usr/lib64", "580.65.06").text("sys/module/nvidia/version", "580.65.06");
    image.text("usr/local/cuda/include/cuda_runtime_api.h", "#define CUDART_VERSION 13000\n");
    Machine withNote = Machine.host().withPlainEnvironment().env("CUDA_HOME", "/absent");
    report(keys, withNote, "doctor", "--root", image.root);
    report(keys, withNote, "toolkits", "--root", image.root);

    // The files in tests/reports hold the rest of this format's keys.
    report(keys, withNote, "report", "--root", new FileTree().root, "--redact");
    byte[] code = GpuFiles.join(Arrays.asList(GpuFiles.cubin(80), GpuFiles.ptx(80, 8, 5)));
    report(keys, working, "check", Files.write(image.at("code.fatbin"), code), "--cuda=12.0");
    working.binary("report", "-o", image.at("machine.json")).succeeded();
    report(keys, working, "check", image.at("code.fatbin"), "--from", image.at("machine.json"));

    Path build = image.at("build");
    SharedLibraries.build(build.resolve("libapp.so"), "libc.so.6", "libabsent.so");
    SharedLibraries.build(build.resolve("libextra.so"));
    report(keys, working, "needs", build, "--ignore=libextra.so");
    report(keys, working, "check", build);
    report(keys, working, "require", "capability>=10.0");
    Machine inUse = Machine.simulated("gpu 9.0", "load 30", "process 1 100");
    report(keys, inUse, "usage", "--seconds=1");
    report(keys, inUse, "devices", "--api=cuda");
    report(keys, working, "pick", Files.write(image.at("own.fatbin"), GpuFiles.cubin(90)));

    Machine withGap = new StandInCupti().machine().env("STANDIN_LEVEL", 99000);
    String guest = Guest.class.getName();
    report(keys, withGap, "streams", "--", Places.java(), "-cp", Places.classPath(), guest);
    return keys;
  }

  /** Breaks the stream guard's rules from Java, and then takes CUPTI away. */
  static final class Guest {
    private Guest() {}

    public static void main(String[] arguments) {
      RawCuda.require("cuInit", 0);
      StandInCupti.launch(StandInCupti.FILL, 0);
      RawCuda.require("cuptiFinalize");
    }
  }

  /** Each command, each of its flags, and each value that a flag lists. */
  static List<String> flags() throws Exception {
    String help = Machine.host().binary("-h").succeeded().out;
    List<String> flags = flagsIn(help, "command gpufacts");
    for (Matcher command = COMMAND.matcher(help); command.find(); ) {
      String own = Machine.host().binary(command.group(1), "-h").succeeded().out;
      flags.addAll(flagsIn(own, "command gpufacts " + command.group(1)));
    }
    return flags;
  }

  private static List<String> flagsIn(String help, String command) {
    List<String> lines = new ArrayList<>(Arrays.asList(command));
    String flag = command;
    for (Matcher match = FLAG_OR_VALUES.matcher(help); match.find(); ) {
      if (match.group(4) != null) {
        for (String value : match.group(4).split(", ")) {
          lines.add(flag + " " + value);
        }
      } else {
        flag = command + " " + match.group(2);
        lines.add(match.group(3) == null ? flag : flag + " VALUE");
        if (match.group(1) != null) {
          lines.add(command + " " + match.group(1));
        }
      }
    }
    return lines;
  }

  private static void report(List<String> keys, Machine machine, String command, Object... flags)
      throws Exception {
    List<Object> arguments = new ArrayList<>(Arrays.asList(command, "--json"));
    arguments.addAll(Arrays.asList(flags));
    addKeys(keys, "json " + command + " ", machine.binary(arguments.toArray()).json());
  }

  /** A key has a second line for its type, which a null does not show. */
  private static void addKeys(List<String> keys, String path, JsonElement value) {
    if (value.isJsonObject()) {
      for (String key : value.getAsJsonObject().keySet()) {
        keys.add(path + "." + key);
        addKeys(keys, path + "." + key, value.getAsJsonObject().get(key));
      }
    } else if (value.isJsonArray()) {
      value.getAsJsonArray().forEach(item -> addKeys(keys, path + "[]", item));
    } else if (value.isJsonPrimitive()) {
      JsonPrimitive leaf = value.getAsJsonPrimitive();
      keys.add(path + ": " + (leaf.isString() ? "string" : leaf.isNumber() ? "number" : "boolean"));
    }
  }
}
