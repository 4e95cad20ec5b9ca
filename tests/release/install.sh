#!/bin/sh
# Installs a build in each way that users can, and builds the quickstart against it.
# Usage: install.sh BUILD
set -eu
root=$(realpath "$(dirname "$0")/../..")
build=$(realpath "$1")
program=$root/examples/quickstart.c
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# 27 of the quickstart's 35 pairs are concordant.
runs() { "$1" | grep -q '^c_statistic  *0.771'; }
links_no_library() { ! readelf -d "$1" | grep -q 'libcalibval\|blas\|lapack'; }

with_cmake() {
  rm -rf consumer
  cmake -S "$root/tests/release/consumer" -B consumer --log-level=WARNING -DPROGRAM="$program" "$@"
  cmake --build consumer --parallel "$(nproc)" >/dev/null
  runs consumer/shared
  runs consumer/static
  links_no_library consumer/static
}

# shellcheck disable=SC2046
serves() {
  export PKG_CONFIG_PATH
  PKG_CONFIG_PATH=$(dirname "$(find "$1" -name calibval.pc)")
  cc "$program" -o shared $(pkg-config --cflags --libs calibval) -Wl,-rpath,"$PKG_CONFIG_PATH/.."
  cc "$program" -o static -static $(pkg-config --static --cflags --libs calibval)
  runs ./shared
  runs ./static
  with_cmake -DCMAKE_PREFIX_PATH="$1"
  "$1/bin/calibval" --version
}

cmake --install "$build" --prefix "$scratch/first" >/dev/null
mv first moved
serves "$scratch/moved"

cpack --config "$build/CPackConfig.cmake" -B packages >/dev/null
mkdir tarball
tar -x -f packages/*.tar.gz -C tarball --strip-components 1
serves "$scratch/tarball"
dpkg-deb --extract packages/*.deb deb
serves "$scratch/deb/usr"

with_cmake -DGIT_URL="file://$root" -DGIT_TAG="$(git -C "$root" rev-parse HEAD)"

# Both libraries export what the headers declare, and nothing else.
cat "$root"/include/calibval/*.h | cc -E -P -I"$root/include" - |
  grep -o '\bcalibval_[a-z_]*(' | tr -d '(' | sort -u >declared
nm -D --defined-only "$build/lib/libcalibval.so" | sed -n 's/.* T \(.*\)@@.*/\1/p' | sort | diff - declared
nm -g --defined-only "$build/lib/libcalibval.a" | awk 'NF == 3 { print $3 }' | sort | diff - declared
echo "Every way of installing works."
