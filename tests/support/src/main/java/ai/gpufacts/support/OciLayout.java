package ai.gpufacts.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A container image in a folder, whose layers the system's own tar and compressors have made. */
public final class OciLayout {
  public final Path folder;

  /** The layers' blobs, the lowest first. */
  public final List<Path> layers = new ArrayList<>();

  /**
   * Makes an image with a layer for each of the trees.
   *
   * @param compressor {@code gzip}, {@code zstd}, or {@code cat} for plain layers
   * @param env the image's variables, each as {@code NAME=value}
   */
  public OciLayout(List<Path> trees, String compressor, String... env)
      throws IOException, InterruptedException {
    folder = Places.newFolder();
    Files.createDirectories(folder.resolve("blobs/sha256"));
    JsonArray descriptors = new JsonArray();
    JsonArray plainDigests = new JsonArray();
    String type = "layer.v1.tar" + (compressor.equals("cat") ? "" : "+" + compressor);
    for (Path tree : trees) {
      Path plain = folder.resolve("plain");
      Path packed = folder.resolve("packed");
      new Command(Needs.program("tar"), "-cf", plain, "-C", tree, ".").run().succeeded();
      plainDigests.add(digest(plain));
      String pipe = "\"$0\" <\"$1\" >\"$2\"";
      new Command("sh", "-c", pipe, Needs.program(compressor), plain, packed).run().succeeded();
      Files.delete(plain);
      JsonObject descriptor = store(type, packed);
      descriptors.add(descriptor);
      layers.add(blob(descriptor.get("digest").getAsString()));
    }
    JsonObject config =
        store(
            "config.v1+json",
            "{'os':'linux','architecture':'%s','config':{'Env':%s},"
                + "'rootfs':{'type':'layers','diff_ids':%s}}",
            System.getProperty("os.arch").equals("aarch64") ? "arm64" : "amd64",
            new Gson().toJson(env),
            plainDigests);
    JsonObject manifest =
        store(
            "manifest.v1+json", "{'schemaVersion':2,'config':%s,'layers':%s}", config, descriptors);
    write("index.json", "{'schemaVersion':2,'manifests':[%s]}", manifest);
    write("oci-layout", "{'imageLayoutVersion':'1.0.0'}");
  }

  /** Packs the layout in a tar file, as {@code docker save} does. */
  public Path saved() throws IOException, InterruptedException {
    Path file = Places.newFolder().resolve("image.tar");
    new Command("tar", "-cf", file, "-C", folder, ".").run().succeeded();
    return file;
  }

  private Path write(String name, String json, Object... values) throws IOException {
    byte[] text = String.format(json.replace('\'', '"'), values).getBytes(UTF_8);
    return Files.write(folder.resolve(name), text);
  }

  private JsonObject store(String type, String json, Object... values)
      throws IOException, InterruptedException {
    return store(type, write("json", json, values));
  }

  /** Moves a file among the blobs, and returns its descriptor. */
  private JsonObject store(String type, Path file) throws IOException, InterruptedException {
    String digest = digest(file);
    JsonObject descriptor = new JsonObject();
    descriptor.addProperty("mediaType", "application/vnd.oci.image." + type);
    descriptor.addProperty("digest", digest);
    descriptor.addProperty("size", Files.size(file));
    Files.move(file, blob(digest));
    return descriptor;
  }

  private Path blob(String digest) {
    return folder.resolve("blobs").resolve(digest.replace(':', '/'));
  }

  private static String digest(Path file) throws IOException, InterruptedException {
    return "sha256:" + new Command("sha256sum", file).run().succeeded().out.substring(0, 64);
  }
}
