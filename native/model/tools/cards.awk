# Prints cards.txt. The arguments are chips.txt, the README of NVIDIA's kernel modules, and pci.ids, in that order.

BEGIN {
  # pci.ids gives these ids the name of a product that is built on another chip.
  misnamed["0fc5"] = misnamed["11c7"] = 1
  # These are names that neither source gives, or that a rarer card with a lower id would take.
  reserved["DGXSPARK"] = "2e12"
  reserved["THOR"] = "2b00"
  reserved["H100"] = "2330"
  reserved["RTXPRO6000BLACKWELL"] = "2bb1"
  not_a_product = "Audio|NVSwitch|Reserved|Initial|Sample|FAKE|Generic|Graphics Device|SKU|USM|vGPU|Skinny|^(G[KM]|GH100|D1|NB|N1|Q1|EXK|GEN|AC )"
  variant = "^([0-9]+GB?|PCI[eE]|SXM[0-9]?|HBM3e?|NVL|HGX|AC|Generation|Blackwell|Workstation|Server|Edition|OEM)$"
}

FNR == 1 { file++ }

file == 1 && !/^#/ {
  capability[$1] = $2
  for (i = 3; i <= NF; i++) only[$1] = only[$1] " " $i
}

file == 2 && !release && match($0, /version [0-9]+\.[0-9.]*[0-9]/) { release = substr($0, RSTART + 8, RLENGTH - 8) }

file == 2 && split($0, cell, / *\| */) == 4 && cell[3] ~ /^[0-9A-F][0-9A-F][0-9A-F][0-9A-F]/ {
  id = tolower(substr(cell[3], 1, 4))
  driver_names[id] = driver_names[id] "|" cell[2]
}

file == 3 && /^#\tVersion:/ { version = $3 }
file == 3 && /^[0-9a-f]/ { is_nvidia = $1 == "10de" }
file == 3 && is_nvidia && /^\t[0-9a-f]/ && match($0, /\[.*\]/) { add_device($1, $2, substr($0, RSTART + 1, RLENGTH - 2)) }

function add_device(id, chip, name,    k) {
  if (name ~ not_a_product || /Audio/ || id in misnamed) return
  # A suffix such as GL or M names the market, and the chip is the same.
  if (match(chip, /^[A-Z][A-Z][0-9][0-9][0-9]/)) chip = substr(chip, 1, 5)
  if (chip in capability && (!(chip in only) || index(only[chip], id))) {
    ids[++count] = id
    chip_of[id] = chip
    name_of[id] = name
  } else if (id "" >= "1340") {
    print "Left out, since chips.txt does not confirm it: " id " " chip " " name > "/dev/stderr"
    return
  }
  # Cards that are too old for the table claim their names too, so that a name is seen to be ambiguous: "GT 730" is a
  # Fermi card as well as a Kepler one.
  claim_all(id, name (id in driver_names ? driver_names[id] : ""))
  for (k in reserved) if (reserved[k] == id) claim(id, k)
}

function claim_all(id, names,    part, parts, i) {
  # After a slash comes another product ("A2 / A16"), or only a word that differs ("Mobile / Max-Q").
  if (match(names, /^GeForce RTX [0-9]+ Max-Q \/ Mobile/)) names = names "|" substr(names, 1, 16) " Laptop GPU"
  gsub(id in chip_of ? " / " : " ?/ ?", "|", names)
  parts = split(names, part, "|")
  for (i = 1; i <= parts; i++) {
    if (part[i] ~ /\// || key(part[i]) !~ /[A-Z]/ || (part[i] !~ /[0-9]/ && part[i] !~ /TITAN|Thor/)) continue
    if (part[i] ~ /^[0-9]/ && id in chip_of) continue
    sub(/^NVIDIA /, "", part[i])
    claim(id, part[i])
    claim(id, model(part[i]))
    # Ampere's workstation cards also go without their "RTX", as in "A6000".
    if (model(part[i]) ~ /^RTX A[0-9]+$/) claim(id, substr(model(part[i]), 5))
  }
}

# The name without its memory size and form: "A100" for "A100-SXM4-80GB".
function model(name,    word, words, i, kept) {
  sub(/^Quadro /, name ~ /^Quadro [A-Z][A-Z]?[0-9]/ ? "" : "Quadro ", name)
  words = split(name, word, /[ -]/)
  for (i = 1; i <= words; i++) if (word[i] !~ variant) kept = kept (kept == "" ? "" : " ") word[i]
  return kept
}

# Readers of the table compare names in this form.
function key(name) {
  name = toupper(name)
  gsub(/[^A-Z0-9]/, "", name)
  sub(/^(NVIDIA)?(GEFORCE|TESLA)?/, "", name)
  return name
}

# Gives a name to a card. The lowest id keeps it, unless cards of two capabilities have it, and then none does.
function claim(id, name,    k, own) {
  k = key(name)
  if (k in reserved && reserved[k] != id) return
  own = id in chip_of ? capability[chip_of[id]] : "older"
  if (!(k in first_capability)) {
    first_capability[k] = own
    claimed[id] = claimed[id] " " k
  } else if (first_capability[k] != own) {
    is_ambiguous[k] = 1
  }
}

END {
  if (!count || !version || !release) {
    print "The files are not pci.ids and the README of NVIDIA's kernel modules." > "/dev/stderr"
    exit 2
  }
  print "# NVIDIA's GPUs by PCI device id. tools/refresh-cards.sh writes this file; README.md has its sources' terms."
  print "# It was made from pci.ids " version " and the README of open-gpu-kernel-modules " release "."
  print "#"
  print "# id|chip|capability|name|the names that people type, as capitals and digits without the brand"
  for (i = 1; i <= count; i++) {
    id = ids[i]
    typed = ""
    keys = split(claimed[id], each, " ")
    for (j = 1; j <= keys; j++) if (!(each[j] in is_ambiguous)) typed = typed (typed == "" ? "" : " ") each[j]
    print id "|" chip_of[id] "|" capability[chip_of[id]] "|" name_of[id] "|" typed
  }
}
