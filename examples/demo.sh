#!/bin/sh
# Develops a model on made-up patients, validates it internally and in new patients, and writes a
# report. Usage: demo.sh [CALIBVAL [FOLDER]]
set -eu
examples=$(dirname "$0")
calibval=${1:-$examples/../build/bin/calibval}
out=${2:-build/demo}
terms='rcs(age,3),sex,sbp,diabetes'
mkdir -p "$out"

"$calibval" fit "$examples/data/development.csv" --type binary --outcome died \
  --predictors "$terms" --save "$out/model.json" --table coefficients
echo

"$calibval" internal "$examples/data/development.csv" --type binary --outcome died \
  --predictors "$terms" --curves --instability --output "$out/internal.json"

"$calibval" external "$examples/data/validation.csv" --model-file "$out/model.json" \
  --outcome died --by sex --plot "$out/calibration.svg" \
  --report "$out/report.html" --with-results "$out/internal.json" \
  --title 'Death in hospital: validation on made-up patients'

echo
echo "The report is $out/report.html"
