#!/usr/bin/env bash
#SBATCH --job-name=lapilli-merge
#SBATCH --output=lapilli-%j.log
# Joins each output of a simulation's shards. See submit.
# shellcheck disable=SC2154
set -euo pipefail
# shellcheck source=/dev/null
source "$LAPILLI_JOBS/outputs.sh" "$@"

for option in "${!outputs[@]}"; do
  arguments=("${summary[@]}" "--output=${outputs[$option]}")
  [[ -z ${finals[--zone-table]:-} ]] || arguments+=("--zone-table=${finals[--zone-table]}")
  [[ $option != --deposit || -z ${finals[--map]:-} ]] || arguments+=("--map=${finals[--map]}" "--scene=$scene")
  for ((shard = 0; shard < LAPILLI_SHARDS; ++shard)); do arguments+=("$(part_of "$option" "$shard")"); done
  "$LAPILLI" merge "${arguments[@]}"
done
