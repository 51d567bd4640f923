#!/usr/bin/env bash
# Usage: pack-runtime.sh JDK ARCHIVE
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# The modules stay uncompressed, as in an installed JDK, so that start-up times are typical.
"$1/bin/jlink" --output "$work/runtime" --strip-debug --no-man-pages \
  --add-modules java.base,java.logging,java.management,java.sql,jdk.management,jdk.unsupported,jdk.zipfs
# No links: the runtime is unpacked in the bundle, and Gradle fails on one when it next clears that.
XZ_OPT='-3 -T0' tar --dereference -C "$work" -cJf "$2" runtime
