#!/usr/bin/env bash
#SBATCH --job-name=lapilli-merge
#SBATCH --output=lapilli-%j.log
# Runs the whole batch, which skips what the shards have baked and writes one manifest. See submit.
exec "$LAPILLI" bake "$@"
