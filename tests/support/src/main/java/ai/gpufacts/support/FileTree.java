package ai.gpufacts.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** Files laid out as on some machine, for {@code --root} or for a variable to point at. */
public final class FileTree {
  public final Path root;

  public FileTree() throws IOException {
    Needs.linux();
    root = Files.createDirectory(Places.newFolder().resolve("an image"));
  }

  public Path at(String name) {
    return root.resolve(name);
  }

  /** Makes empty files in a folder. */
  public FileTree files(String folder, String... names) throws IOException {
    Files.createDirectories(at(folder));
    for (String name : names) {
      text(folder + "/" + name, "");
    }
    return this;
  }

  public FileTree text(String name, String text) throws IOException {
    Files.createDirectories(at(name).getParent());
    Files.write(at(name), text.getBytes(UTF_8));
    return this;
  }

  public FileTree script(String name, String commands) throws IOException {
    text(name, "#!/bin/sh\n" + commands + "\n").at(name).toFile().setExecutable(true);
    return this;
  }

  public FileTree link(String name, String target) throws IOException {
    Files.createDirectories(at(name).getParent());
    Files.createSymbolicLink(at(name), Paths.get(target));
    return this;
  }

  /** A toolkit as NVIDIA's packages install it. Its libraries are empty files. */
  public FileTree toolkit(String folder, String version) throws IOException {
    String major = version.split("\\.")[0];
    String lib = folder + "/targets/x86_64-linux/lib";
    return text(folder + "/version.json", "{\"cuda\": {\"version\": \"" + version + "\"}}")
        .files(folder, "bin/nvcc", "nvvm/libdevice/libdevice.10.bc")
        .files(lib, "libcudart.so." + major, "libnvrtc.so." + major, "libcupti.so." + major)
        .link(folder + "/lib64", "targets/x86_64-linux/lib");
  }

  /** A driver's library and its compiler, installed as NVIDIA installs them. */
  public FileTree driver(String folder, String release) throws IOException {
    return text(folder + "/libcuda.so." + release, "Only the name of this file matters.")
        .text(folder + "/libnvidia-ptxjitcompiler.so.1", "\177ELF")
        .link(folder + "/libcuda.so.1", "libcuda.so." + release);
  }
}
