#!/bin/sh
# Lists job 7, unless a filter in the environment hides it.
[ -n "$SQUEUE_STATES" ] || echo 7
