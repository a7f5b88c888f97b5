#!/usr/bin/env bash
# build.sh: from a fresh Debian or Ubuntu machine to a built PanelLU.
set -euo pipefail

usage() {
    cat <<'END'
usage: ./build.sh [demo | test] [-C FILE] [-DNAME=VALUE]...

Installs the packages that are missing, and builds PanelLU into build/.
  demo          build only the command, and solve a Harwell-Boeing file
  test          then run every test
  -C FILE       a configuration, such as MAKE_INC/cpu-only.cmake
  -DNAME=VALUE  an option for CMake, such as -DPANELLU_CUDA=OFF (see DOC/install.md)
END
}

action=build
options=()
settings= # the text of the options and of the configurations
while (($#)); do
    case $1 in
    demo | test) action=$1 ;;
    -D?*) options+=("$1") && settings+=" $1" ;;
    -C)
        [[ -f ${2:-} ]] || { echo "build.sh: -C needs a file, and '${2:-}' is not one" >&2 && exit 2; }
        options+=(-C "$(realpath "$2")")
        settings+=" $(<"$2")"
        shift
        ;;
    -h | --help) usage && exit 0 ;;
    *) echo "build.sh: unknown argument '$1'" >&2 && usage >&2 && exit 2 ;;
    esac
    shift
done

cd "$(dirname "${BASH_SOURCE[0]}")"

wants() { [[ $action != demo && ! ${settings^^} =~ PANELLU_$1(:[A-Z]+)?[=\ ](OFF|NO|FALSE|0) ]]; }

packages=(gcc:gcc g++:g++ make:make cmake:cmake libc6-dev libmetis-dev zlib1g-dev libexpat1-dev nettle-dev liblz4-dev
    liblzma-dev libarchive-dev)
if wants MPI; then packages+=(mpicc:libopenmpi-dev mpiexec:openmpi-bin libopenblas-dev); fi
if wants FORTRAN; then packages+=(gfortran:gfortran); fi
if [[ $action == test ]]; then packages+=(pkg-config:pkg-config libopenblas-dev libeigen3-dev); fi
if wants PYTHON && [[ $action == test ]]; then packages+=(python3-dev); fi
cmake/install-packages "${packages[@]}" || echo "Trying to build with what is here." >&2

# nproc would otherwise answer with OpenMP's limits.
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)}
if [[ ! -e build/CMakeCache.txt && -z ${CMAKE_GENERATOR:-} ]] && command -v ninja >/dev/null; then
    options+=(-G Ninja)
fi
cmake -S . -B build "${options[@]}"
targets=()
if [[ $action == demo ]]; then targets=(--target panellu_command); fi
cmake --build build --parallel "$jobs" "${targets[@]}"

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
    if wants PYTHON; then TEST/python/run build; fi
    ;;
esac
