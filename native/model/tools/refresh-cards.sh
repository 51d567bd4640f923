#!/usr/bin/env bash
# Rebuilds data/cards.txt from its two sources, and prints what changed.
set -euo pipefail

if (($# != 2)) || [[ ! -r $1 || ! -r $2 ]]; then
  cat >&2 <<'EOF'
Usage: refresh-cards.sh PCI_IDS MODULES_README

  PCI_IDS         pci.ids, from github.com/pciutils/pciids or a distribution's package
  MODULES_README  README.md of github.com/NVIDIA/open-gpu-kernel-modules, which lists the driver's names
EOF
  exit 2
fi

tools=$(dirname "${BASH_SOURCE[0]}")
table=$tools/../data/cards.txt
fresh=$(mktemp)
trap 'rm -f "$fresh"' EXIT

LC_ALL=C awk -f "$tools/cards.awk" "$tools/../data/chips.txt" "$2" "$1" >"$fresh"
if diff --unified=0 --label old --label new "$table" "$fresh"; then
  echo "cards.txt is up to date."
else
  cat "$fresh" >"$table"
fi
