#!/usr/bin/env bash
# Each quest family's dial under Fast Downward's LAMA, flat and by sub-quest. See docs/performance.md.
# Usage: benches/families.sh QUESTLAB FAST_DOWNWARD_DRIVER OUT
set -euo pipefail
questlab=$(realpath "$1") driver=$(realpath "$2")
mkdir -p "$3" && cd "$3"

while read -r family sizes; do
  for size in $sizes; do
    "$questlab" quest generate --family "$family" --size "$size" --out "libraries/$family-$size" --force
  done
done <<END
locks 2 20 60 120
supplies 2 10 20
crafting 1 4 6 8
vaults 1 8 14 20 26
END

cat > families.toml <<END
format = 1
kind = "planners"
tasks = ["libraries"]

[[planners]]
name = "lama-first"
reads = ["pddl", "quests"]
command = ["python3", "$driver", "--alias", "lama-first", "--plan-file", "{plan}", "{domain}", "{problem}"]
END
"$questlab" run families.toml --out run
