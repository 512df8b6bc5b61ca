#!/usr/bin/env bash
# Holds 50 MB once, shared with nine idle children.
table=$(head -c 50000000 /dev/zero | tr '\0' x)
for _ in $(seq 9); do (sleep 1; true) & done
wait
echo "(go hall yard)" > "$1"
