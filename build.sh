#!/usr/bin/env bash
# build.sh: from a fresh Debian or Ubuntu machine to a built PanelLU.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

usage() {
    cat <<'END'
usage: ./build.sh [demo | test] [-DNAME=VALUE]...

Installs the packages that are missing, and builds PanelLU into build/.
  demo          then solve a Harwell-Boeing file
  test          then run every test
  -DNAME=VALUE  an option for CMake, such as -DPANELLU_CUDA=OFF (see DOC/development.md)
END
}

action=build
options=()
for argument in "$@"; do
    case $argument in
    demo | test) action=$argument ;;
    -D?*) options+=("$argument") ;;
    -h | --help) usage && exit 0 ;;
    *) echo "build.sh: unknown argument '$argument'" >&2 && usage >&2 && exit 2 ;;
    esac
done

cmake/install-packages gcc:gcc g++:g++ make:make cmake:cmake libc6-dev libopenblas-dev libmetis-dev zlib1g-dev ||
    echo "Trying to build with what is here." >&2

# nproc would otherwise answer with OpenMP's limits.
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)}
if [[ ! -e build/CMakeCache.txt && -z ${CMAKE_GENERATOR:-} ]] && command -v ninja >/dev/null; then
    options+=(-G Ninja)
fi
cmake -S . -B build "${options[@]}"
cmake --build build --parallel "$jobs"

case $action in
build) echo "Built build/bin/panellu and the libraries in build/lib." ;;
demo)
    demo=(build/bin/panellu solve TEST/data/demo.rua)
    printf '\n$ %s\n' "${demo[*]}"
    "${demo[@]}"
    ;;
test)
    # Tests that run side by side must not spin on each other's cores.
    OMP_WAIT_POLICY=passive ctest --test-dir build --parallel $((jobs < 4 ? jobs : 4)) --output-on-failure --no-tests=error
    ;;
esac
