package ai.gpufacts.gpu;

import ai.gpufacts.support.Command;
import ai.gpufacts.support.Needs;
import java.nio.file.Path;
import java.nio.file.Paths;

/** The PyTorch that is installed, beside which pip has put NVIDIA's wheels. */
final class PyTorch {
  private static final String FIND =
      "import importlib.util as u; s = u.find_spec('torch'); print(s.origin if s else '', end='')";

  private PyTorch() {}

  /** Returns a Python that has PyTorch. */
  static Path python() throws Exception {
    folder();
    return Needs.program("python3");
  }

  static Path folder() throws Exception {
    String origin = new Command(Needs.program("python3"), "-c", FIND).run().succeeded().out;
    Needs.that(!origin.isEmpty(), "PyTorch");
    return Paths.get(origin).getParent();
  }
}
