#!/bin/sh
# Books one room a day, however often it is started. Usage: nightly.sh PROJECT GUEST
set -eu
cd "$1"

# Today's attempts are runs/nightly-<date>-1, -2 and so on. Each goes on from the one before.
today="nightly-$(date +%F)"
attempt=1
while [ -e "runs/$today-$attempt/checkpoints/.run" ]; do attempt=$((attempt + 1)); done
resume=
[ "$attempt" = 1 ] || resume="--resume=$today-$((attempt - 1))"

# The outputs go to stdout. Exit 12 needs a person: a step may have happened, and stderr says what to look at.
exec yam workflow run "Book a room" --input "guest=$2" --run-id "$today-$attempt" $resume
