#!/usr/bin/env bash
# Runs from the folder that ./dev gpu-bundle makes. Needs an NVIDIA GPU, nvidia-smi, nvcc,
# PyTorch, clinfo and vulkaninfo.
#   run.sh test [CLASS_PATTERN]   the tests in tests/gpu
#   run.sh bench [NAMES]          the benchmarks
#   run.sh gpufacts [ARGS]        the command line, from the jar
set -euo pipefail

bundle=$(cd "$(dirname "$0")" && pwd)
if [[ ! -d $bundle/runtime ]]; then
  tar -C "$bundle" -xf "$bundle/runtime.tar.xz"
  # An installed JDK has a class-data archive, and jlink leaves it out.
  "$bundle/runtime/bin/java" -Xshare:dump >/dev/null
fi
java=("$bundle/runtime/bin/java" "-Dtests.checkout=$bundle/checkout" "-Dtests.native=$bundle/native")

case ${1:-} in
  test)
    if [[ ! -e /dev/nvidiactl ]]; then
      echo "run.sh: this machine has no NVIDIA GPU, so these tests would only skip" >&2
      exit 2
    fi
    exec "${java[@]}" -cp "$bundle/lib/*" org.junit.platform.console.ConsoleLauncher execute \
      --disable-banner --disable-ansi-colors --fail-if-no-tests \
      --select-package ai.gpufacts.gpu --include-classname ".*${2:-}.*Test"
    ;;
  bench) exec "${java[@]}" -cp "$bundle/lib/*" ai.gpufacts.bench.Main "${@:2}" ;;
  gpufacts) exec "${java[@]}" -jar "$bundle"/lib/gpufacts-[0-9]*.jar "${@:2}" ;;
  *)
    echo "Usage: run.sh test [CLASS_PATTERN] | bench [NAMES] | gpufacts [ARGS]" >&2
    exit 2
    ;;
esac
