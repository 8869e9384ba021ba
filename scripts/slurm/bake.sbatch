#!/usr/bin/env bash
#SBATCH --job-name=lapilli-bake
#SBATCH --output=lapilli-%A-%a.log
# One shard of a batch of bakes. See submit.
set -euo pipefail
# Status 3 means that some items failed. The merge tries them again, and reports them.
"$LAPILLI" bake "$@" --shard "$SLURM_ARRAY_TASK_ID/$LAPILLI_SHARDS" || { status=$? && ((status == 3)) || exit "$status"; }
