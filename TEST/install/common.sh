# common.sh: sourced by the tests of the installation. Leaves them in an empty folder outside the checkout.
# shellcheck shell=bash
# shellcheck disable=SC2034 # the variables are for those tests
set -euo pipefail
shopt -s nullglob

here=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
root=$(realpath "$here/../..")
: "${CC:=cc}" "${CXX:=c++}" "${CMAKE:=cmake}" "${CPACK:=cpack}"
# Nothing may be found, or installed, through the environment.
unset DESTDIR PANELLU_OPTIONS

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
caller=$PWD
cd "$scratch"
cp "$root/TEST/data/demo.rua" .

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

skip() {
    echo "Skipped: $*"
    exit 77
}

need() {
    local command
    for command in "$@"; do command -v "$command" >/dev/null || skip "there is no $command"; done
}

# Shows a command's output only if it fails.
quietly() {
    "$@" >"$scratch/log" 2>&1 || { cat "$scratch/log" && fail "$*"; }
}

# Sets `build`, and `prefix`, where install-and-move leaves that build's installation.
use_build() {
    build=$(cd "$caller" && realpath "${1:?the argument is the folder of a build}")
    prefix=$build/TEST/install/prefix
}

# Lets pkg-config find the installation in a prefix, and sets `modules` to the names of its libraries.
use_pkg_config() {
    need pkg-config
    local folder
    folder=$(dirname "$(find "$1" -name panellu.pc)")
    export PKG_CONFIG_PATH=$folder
    mapfile -t modules < <(basename -a -s .pc "$folder"/*.pc)
}

# Sets the array `flags` to what pkg-config says.
read_flags() {
    local text
    text=$(pkg-config "$@")
    # shellcheck disable=SC2162 # pkg-config escapes spaces with backslashes
    read -a flags <<<"$text"
}

# The command in a prefix solves a system, with that prefix's library.
check_command() {
    local report library
    report=$("$1/bin/panellu" solve demo.rua --json)
    [[ $report =~ \"status\":\ ?\"ok\" ]] || fail "$1/bin/panellu reports $report"
    library=$(ldd "$1/bin/panellu" | sed -n 's/.*libpanellu\.so.* => \(.*\) (.*/\1/p')
    [[ -z $library || $(realpath "$library") == "$(realpath "$1")"/* ]] || fail "$1/bin/panellu loads $library"
}

# Builds the project in `consumer` with the CMake options given, and runs its programs.
check_consumer() {
    local program
    rm -rf consumer && cp -R "$here/consumer" .
    quietly "$CMAKE" -S consumer -B consumer/build "$@"
    quietly "$CMAKE" --build consumer/build --parallel "$(nproc)"
    consumer/build/solve demo.rua
    for program in consumer/build/solve_*; do "$program" demo.rua; done
}

# Plain make, with nothing but the make.inc of a prefix.
check_makefile() {
    need make
    cp "$here/consumer/solve.c" "$here/consumer/Makefile" .
    quietly make --always-make PANELLU_MAKE_INC="$(find "$1" -name make.inc)"
    ./solve demo.rua
}

check_pkg_config() {
    use_pkg_config "$1"
    read_flags --cflags --libs panellu
    "$CC" "$here/consumer/solve.c" "${flags[@]}" -o solve
    ./solve demo.rua
}

# Open MPI refuses root unless it is told otherwise.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
