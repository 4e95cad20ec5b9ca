#!/bin/sh
# Fuzzes one target, and keeps the inputs that reach new code. Usage: run.sh BUILD SECONDS NAME
set -eu
archive=$(realpath "$(dirname "$0")")/corpus/$3.tar.xz
cd "$1"
bin/fuzz_"$3" -max_total_time="$2" -max_len=6000 -timeout=20 -artifact_prefix="$3-" \
  "corpus/$3" 2>"$3.log" || { tail -n 60 "$3.log" && exit 1; }
echo "$3: $(tail -n 1 "$3.log")"
rm -rf "least/$3"
mkdir -p "least/$3"
bin/fuzz_"$3" -merge=1 -use_counters=0 "least/$3" "corpus/$3" 2>>"$3.log"
tar --create --xz --sort=name --mtime=@0 --owner=0 --group=0 --file "$archive" -C "least/$3" .
