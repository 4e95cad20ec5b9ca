#!/bin/sh
# Installs the missing packages of some groups: from Debian or, with --into, from conda-forge.
#   install-packages.sh build test lint ...
#   install-packages.sh --into FOLDER python r peers julia
set -eu

debian_packages() {
  case $1 in
    build) echo gcc libc6-dev make cmake libopenblas-pthread-dev liblapacke-dev \
      libcsv-dev libreadstat-dev libutf8proc-dev ;;
    test) echo g++ git pkg-config libcmocka-dev locales python3 chromium ;;
    languages) echo ccache git python3 ;;
    lint) echo clang-format clang-tidy ;;
    sanitize) echo clang libclang-rt-dev xz-utils ;;
    coverage) echo gcovr ;;
    release) echo abigail-tools dpkg-dev file ;;
    arm) echo gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user ;;
    *) echo "install-packages.sh: no group $1" >&2 && exit 2 ;;
  esac
}

conda_packages() {
  case $1 in
    python) echo python pip scikit-build-core numpy pandas pandas-stubs scikit-learn pyarrow \
      polars python-duckdb dask-core distributed pytest ruff mypy ;;
    r) echo r-base r-survival r-rms r-lintr ;;
    peers) echo r-riskregression r-proc r-cmprsk r-glmnet r-data.table r-rcppnumerical r-bigstatsr ;;
    julia) echo julia ;;
    *) echo "install-packages.sh: no group $1" >&2 && exit 2 ;;
  esac
}

from_debian() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so install the like of these yourself: $*" >&2
    return
  fi
  missing=
  for package in "$@"; do
    dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
      missing="$missing $package"
  done
  [ -n "$missing" ] || return 0
  echo "Installing$missing"
  sudo=$([ "$(id -u)" = 0 ] || echo sudo)
  $sudo apt-get update -qq
  # shellcheck disable=SC2086
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
}

from_conda() {
  prefix=$1
  shift
  missing=
  for package in "$@"; do
    ls "$prefix/conda-meta/$package"-[0-9]*.json >/dev/null 2>&1 || missing=yes
  done
  [ -n "$missing" ] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "This target needs micromamba, to install from conda-forge: $*" >&2
    exit 1
  fi
  echo "Installing $*"
  action=$([ -d "$prefix/conda-meta" ] && echo install || echo create)
  micromamba "$action" --yes --quiet --prefix "$prefix" --channel conda-forge "$@"
}

packages=
if [ "${1:-}" = --into ]; then
  folder=$2
  shift 2
  for group in "$@"; do
    # Julia pins libraries that R and Python need newer, so it lives apart.
    if [ "$group" = julia ]; then
      from_conda "$folder/julia" julia
    else
      packages="$packages $(conda_packages "$group")"
    fi
  done
  # shellcheck disable=SC2086
  from_conda "$folder/tools" $packages
else
  for group in "$@"; do
    packages="$packages $(debian_packages "$group")"
  done
  # shellcheck disable=SC2086
  from_debian $packages
fi
