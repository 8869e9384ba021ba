#!/usr/bin/env bash
#SBATCH --job-name=lapilli-simulate
#SBATCH --output=lapilli-%A-%a.log
# One shard of a simulation. See submit.
set -euo pipefail
# shellcheck source=/dev/null
source "$LAPILLI_JOBS/outputs.sh" "$@"

# shellcheck disable=SC2154
for option in "${!outputs[@]}"; do
  mkdir -p -- "${outputs[$option]}.parts"
  others+=("$option=$(part_of "$option" "$SLURM_ARRAY_TASK_ID")")
done
[[ " ${others[*]} " == *" --threads "* ]] || others+=(--threads "${SLURM_CPUS_ON_NODE:-0}")
exec "$LAPILLI" simulate "${others[@]}" --shard "$SLURM_ARRAY_TASK_ID/$LAPILLI_SHARDS"
