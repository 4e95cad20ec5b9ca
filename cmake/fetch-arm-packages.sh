#!/bin/sh
# Unpacks Debian's Arm libraries into a folder, and leaves the system's own packages as they are.
set -eu
[ ! -d "$1/usr" ] || exit 0
mkdir -p "$1/lists/partial" "$1/cache"
cd "$1"
arm() {
  apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::Lists="$PWD/lists" \
    -o Dir::Cache="$PWD/cache" -o Dir::State::status=/dev/null -o APT::Sandbox::User="$(id -un)" "$@"
}
arm update
arm download libopenblas-pthread-dev liblapacke-dev libcmocka-dev libcmocka0
for package in *.deb; do dpkg-deb --extract "$package" .; done
