#!/usr/bin/env bash
# fetching.sh KEEPSAKE_SOURCE_DIR WORK_DIR [CMAKE_OPTION...]
# Fetches the private dependencies from stand-ins for conda-forge and GitHub, whose headers say where they came from.
set -euo pipefail

keepsake=$1 work=$2
shift 2
options=("$@")
rm -rf "$work"
mkdir -p "$work"/{bin,conda/lib}
cd "$work"

unset "${!GIT_@}"
export GIT_CONFIG_GLOBAL=$work/gitconfig GIT_CONFIG_NOSYSTEM=1 GIT_ALLOW_PROTOCOL=file PATH=$work/bin:$PATH
git config --global "url.file://$work/github/.insteadOf" https://github.com/
git config --global user.name Test
git config --global user.email test@example.invalid

# write TEXT FILE...
write() {
    local file
    for file in "${@:2}"; do
        mkdir -p "$(dirname "$file")"
        echo "$1" >"$file"
    done
}

# publish REPOSITORY HEADER...: tags it with every version that CMake names.
publish() (
    mkdir -p "github/$1.git"
    cd "github/$1.git"
    write '"git "' "${@:2}"
    git init --quiet --initial-branch=main
    git add .
    git commit --quiet -m Release
    grep -oE '[0-9]+(\.[0-9]+){2}' "$keepsake/cmake/private_dependencies.cmake" | sort -u | xargs -I{} git tag v{}
)

# set_clients COMMAND: what each conda client does. Its fifth argument is the environment.
set_clients() {
    write "#!/bin/sh"$'\n'"$1" bin/{micromamba,mamba,conda}
    chmod +x bin/*
}

# expect ORIGIN BUILD_FOLDER DOWNLOAD_FOLDER
expect() {
    cmake -S "$keepsake/tests/consumer/fetching" -B "$2" "${options[@]}" \
        "-DKEEPSAKE_SOURCE_DIR=$keepsake" "-DKEEPSAKE_DOWNLOAD_DIR=$work/$3"
    cmake --build "$2"
    diff <("$2/origins") <(echo "$1 $1 $1 $1 ")
}

write 'int zstd_stand_in(void) { return 0; }' github/facebook/zstd.git/lib/common/stand_in.c
publish facebook/zstd lib/{zstd.h,zstd_errors.h,compress/none.h,decompress/none.h}
publish Cyan4973/xxHash xxhash.h
publish fastfloat/fast_float include/fast_float/fast_float.h
publish nemtrif/utfcpp source/utf8/unchecked.h
set_clients 'exit 1'
expect git by-git git-downloads

write '"conda "' conda/include/{zstd.h,zstd_errors.h,xxhash.h,fast_float/fast_float.h,utf8/unchecked.h}
cp by-git/zstd/libkeepsake_zstd.a conda/lib/libzstd.a
set_clients "cp -r '$work/conda' \"\$5\""
expect conda by-conda conda-downloads

# Another build shares what was fetched.
rm -rf github conda
expect conda offline conda-downloads
