#!/usr/bin/env bash
# Blind search against Fast Downward's: expansions a second of search, and peak resident memory.
# `time` measures the memory of both. For the peer that is the larger of its translator and its search.
# Usage: benches/blind.sh QUESTLAB FAST_DOWNWARD_DRIVER TASKS.tsv
set -euo pipefail
questlab=$(realpath "$1") driver=$(realpath "$2") list=$(realpath "$3")
scratch=$(mktemp -d) && trap 'rm -r "$scratch"' EXIT && cd "$scratch"

printf 'task\tstates\tspeed ratio\tmemory ratio\n'
tail -n +2 "$list" | while IFS=$'\t' read -r domain problem _; do
  task=("$(dirname "$list")/$domain" "$(dirname "$list")/$problem")
  env time -f %M -o peer-memory python3 "$driver" "${task[@]}" --search 'astar(blind())' > peer
  env time -f %M -o memory "$questlab" plan "${task[@]}" --preset blind --json > ours 2> /dev/null
  awk -v task="$problem" '
    /Expanded [0-9]+ state/ { states = $(NF - 1) }
    /Search time:/ { seconds = $NF + 0 }
    FILENAME == "peer-memory" { memory = $1 }
    /"expanded"/ { our_states = $2 + 0 }
    /"search_seconds"/ { our_seconds = $2 + 0 }
    FILENAME == "memory" && states >= 10000 {
      printf "%s\t%d\t%.2f\t%.2f\n", task, states, our_states / our_seconds * seconds / states, $1 / memory
    }' peer peer-memory ours memory
done
