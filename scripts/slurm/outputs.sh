# shellcheck shell=bash disable=SC2034
# Sorts simulate's arguments for the two jobs that share them.

declare -A outputs=() # Written by shards and merged: option to file.
declare -A finals=()  # Written by the merge alone.
others=()
summary=()
scene=$1
while (($#)); do
  [[ $1 != --*=* ]] || set -- "${1%%=*}" "${1#*=}" "${@:2}"
  case $1 in
    --particles | --impacts | --rests | --tracks | --deposit) outputs[$1]=$2 && shift ;;
    --map | --zone-table) finals[$1]=$2 && shift ;;
    --json) summary=(--json) ;;
    *) others+=("$1") ;;
  esac
  shift
done
if [[ ${#outputs[@]} == 0 || (-n ${finals[--map]:-} && -z ${outputs[--deposit]:-}) ]]; then
  echo "Name an output to merge, such as --deposit map.tif, which --map also needs." >&2
  exit 2
fi

# The file in which shard $2 leaves its share of the output of option $1. Tables merge fastest from CSV.
part_of() {
  local extension=csv
  [[ $1 != --deposit ]] || extension=tif
  echo "${outputs[$1]}.parts/$2-of-$LAPILLI_SHARDS.$extension"
}
