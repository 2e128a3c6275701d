# shellcheck shell=bash
# Sourced by the scripts. Set-up and build output go to standard error, which leaves standard output to the programs.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
release_dir=$root/build/release
released_commit=ed2c4a9d7804aa95061a289b4ef48fb38d7736a1
cores=$(getconf _NPROCESSORS_ONLN)

# Each entry is a Debian package, then the command or file that shows it is there.
needs_CORE=(
    g++:c++ cmake:cmake ninja-build:ninja git:git ca-certificates:/etc/ssl/certs/ca-certificates.crt
    libzstd-dev:/usr/include/zstd.h libxxhash-dev:/usr/include/xxhash.h
    libfast-float-dev:/usr/include/fast_float/fast_float.h libutfcpp-dev:/usr/include/utf8cpp/utf8.h
    libcli11-dev:/usr/include/CLI/CLI.hpp
    libsodium-dev:/usr/include/sodium.h libpq-dev:/usr/include/postgresql/libpq-fe.h
    libboost-dev:/usr/include/boost/beast.hpp libssl-dev:/usr/include/openssl/ssl.h libsqlite3-dev:/usr/include/sqlite3.h
    libsdl2-dev:/usr/include/SDL2/SDL.h libimgui-dev:/usr/include/imgui/imgui.h libstb-dev:/usr/include/stb/stb_truetype.h
    libfontconfig-dev:/usr/include/fontconfig/fontconfig.h fonts-dejavu-core:/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf
)
needs_PACKAGES=(dpkg-dev:dpkg-shlibdeps file:file)
# shellcheck disable=SC2034 # read by name in require
needs_TESTS=(
    "${needs_PACKAGES[@]}"
    libgtest-dev:/usr/include/gtest/gtest.h libgmock-dev:/usr/include/gmock/gmock.h
    librapidcheck-dev:/usr/include/rapidcheck.h libglm-dev:/usr/include/glm/glm.hpp
    libcereal-dev:/usr/include/cereal/cereal.hpp
    nodejs:node npm:npm openssl:openssl
    locales:/usr/share/i18n/locales 'postgresql:/usr/lib/postgresql/*/bin/initdb'
    xvfb:Xvfb xdotool:xdotool fonts-wqy-microhei:/usr/share/fonts/truetype/wqy/wqy-microhei.ttc
)
# shellcheck disable=SC2034 # read by name in require
needs_BENCH=(
    libbenchmark-dev:/usr/include/benchmark/benchmark.h libcereal-dev:/usr/include/cereal/cereal.hpp
    libsimdjson-dev:/usr/include/simdjson.h
)
# shellcheck disable=SC2034 # read by name in require
needs_CLANG=(
    clang-19:clang++-19 llvm-19:llvm-symbolizer-19 mold:mold
    'libclang-rt-19-dev:/usr/lib/llvm-19/lib/clang/19/lib/linux/libclang_rt.fuzzer-*.a'
)
# clang-tidy 22 passes over system headers, which makes it more than twice as fast as 19.
# shellcheck disable=SC2034 # read by name in require
needs_LINT=(clang-format-19:clang-format-19 clang-tidy-22:clang-tidy-22 shellcheck:shellcheck)
# shellcheck disable=SC2034 # read by name in require
needs_REFERENCE=(doxygen:doxygen)
# shellcheck disable=SC2034 # read by name in require
needs_WINDOWS=(
    g++-mingw-w64-x86-64-posix:x86_64-w64-mingw32-g++-posix wine:wine wine64:/usr/lib/wine/wine64
    googletest:/usr/src/googletest/CMakeLists.txt dpkg-dev:dpkg-source llvm:llvm-ar lld:ld.lld
)
needs_PLATFORMS=(googletest:/usr/src/googletest/CMakeLists.txt)
# shellcheck disable=SC2034 # read by name in require
needs_LIBCXX=(
    "${needs_PLATFORMS[@]}"
    libc++-19-dev:/usr/lib/llvm-19/include/c++/v1/vector libc++abi-19-dev:/usr/lib/llvm-19/lib/libc++abi.a
)
# shellcheck disable=SC2034 # read by name in require
needs_AARCH64=("${needs_PLATFORMS[@]}" g++-aarch64-linux-gnu:aarch64-linux-gnu-g++ qemu-user:qemu-aarch64)

# apt_install PACKAGE...
apt_install() {
    local as_root=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "Run this as root, then try again: apt-get update && apt-get install $*"
            exit 1
        fi
        as_root=(sudo)
    fi
    echo "Installing $*"
    "${as_root[@]}" "${apt[@]}" update
    (
        # The package would create a cluster and start it. The tests make their own.
        if [[ " $* " == *" postgresql "* ]]; then
            setting=/etc/postgresql-common/createcluster.d/keepsake.conf
            trap '"${as_root[@]}" rm -f "$setting"' EXIT
            "${as_root[@]}" mkdir -p "${setting%/*}"
            echo 'create_main_cluster = false' | "${as_root[@]}" tee "$setting" >/dev/null
        fi
        "${as_root[@]}" "${apt[@]}" install -y --no-install-recommends "$@"
    )
} >&2

# require [TESTS] [BENCH] [LINT]: on Debian, installs what the library and these parts lack; elsewhere, names it.
require() {
    local needs=("${needs_CORE[@]}") missing=() lacks_command=false part list need proof
    for part in "$@"; do
        list="needs_${part}[@]"
        needs+=("${!list}")
    done
    for need in "${needs[@]}"; do
        proof=${need#*:}
        if [[ $proof == /* ]]; then
            compgen -G "$proof" >/dev/null || missing+=("${need%%:*}")
        elif ! command -v "$proof" >/dev/null; then
            missing+=("${need%%:*}")
            lacks_command=true
        fi
    done
    if ((${#missing[@]} == 0)); then
        return
    fi
    if grep -qsx 'ID=debian' /etc/os-release; then
        apt_install "${missing[@]}"
        return
    fi
    echo "Install your system's equivalents of these Debian packages: ${missing[*]}"
    if $lacks_command; then
        exit 1
    fi
    echo "Carrying on, in case CMake finds them elsewhere."
} >&2

# configure_release [TESTS] [BENCH]: installs and configures the library, the programs and these parts.
# A part that is already on stays on, because Ninja would rebuild all of it after it had been off.
configure_release() {
    local parts=() options=() part
    for part in TESTS BENCH; do
        if [[ " $* " == *" $part "* ]] ||
            grep -qsE "^KEEPSAKE_BUILD_$part:BOOL=(ON|TRUE)$" "$release_dir/CMakeCache.txt"; then
            parts+=("$part")
        else
            options+=("-DKEEPSAKE_BUILD_$part=OFF")
        fi
    done
    require ${parts[@]+"${parts[@]}"}
    cmake -S "$root" --preset release ${options[@]+"${options[@]}"} | sed -n '/^-- /p'
} >&2

# with_huge_pages COMMAND...: has glibc's malloc ask for huge pages, which makes compilers up to a tenth faster.
with_huge_pages() {
    GLIBC_TUNABLES=glibc.malloc.hugetlb=1${GLIBC_TUNABLES:+:$GLIBC_TUNABLES} "$@"
}

# build_release TARGET...
build_release() {
    with_huge_pages cmake --build "$release_dir" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$cores}" --target "$@"
} >&2

# Installs the JavaScript libraries that the tests exchange files with, unless they are up to date.
install_peers() {
    local peers=$root/tests/peers
    if [[ ! $peers/node_modules/.package-lock.json -nt $peers/package-lock.json ]]; then
        (cd "$peers" && npm ci --no-audit --no-fund)
    fi
} >&2

# Ends the script unless the git history has the released commit.
require_release() {
    if ! git -C "$root" cat-file -e "$released_commit^{commit}" 2>/dev/null; then
        echo "The released commit $released_commit is not in the git history here." \
            "In a shallow clone, run 'git fetch --unshallow' and try again. A source archive has no history: clone instead."
        exit 1
    fi
} >&2
