# shellcheck shell=bash
# shellcheck disable=SC2154 # set by the script that sources this
# The libraries of a build for another platform. That script sets `build`, `prefix` and `jobs`; `cc` and `ar` to the C
# compiler and the archiver; and `cross` to CMake's options.

# compile_library NAME COMPILER_ARGUMENT...: makes libNAME.a of C sources.
compile_library() (
    mkdir -p "$build/$1"
    cd "$build/$1" || exit
    "${cc[@]}" -c "${@:2}"
    "$ar" rcs "$prefix/lib/lib$1.a" ./*.o
)

# zstd's source comes from this system's mirror, by lists that leave the system's alone.
provide_zstd() (
    local work=$build/apt mirror sources
    # shellcheck disable=SC2016 # apt expands these
    mirror=$(apt-get indextargets --format '$(REPO_URI) $(RELEASE)' 'Label: Debian' | sort -u | sed -n 1p)
    if [[ -z $mirror ]]; then
        echo "apt knows of no Debian mirror. Run apt-get update as root, then try again."
        exit 1
    fi
    rm -rf "$work"
    mkdir -p "$work/lists/partial"
    cd "$work" || exit
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror main" >sources.list
    local options=(-qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work")
    apt-get "${options[@]}" update
    apt-get "${options[@]}" source libzstd >/dev/null
    sources=$(echo "$work"/libzstd-*/lib)
    cp "$sources"/zstd{,_errors}.h "$prefix/include"
    compile_library zstd -DZSTD_DISABLE_ASM -DZSTD_NO_INLINE "$sources"/{common,compress,decompress}/*.c
)

provide_xxhash() {
    cp /usr/include/xxhash.h "$prefix/include"
    compile_library xxhash -DXXH_STATIC_LINKING_ONLY -DXXH_IMPLEMENTATION -x c /usr/include/xxhash.h
}

# Copied, because the rest of /usr/include must stay out of the compiler's sight.
provide_cli11() {
    (cd /usr && cp -r --parents include/CLI share/cmake/CLI11 "$prefix")
}

provide_fast_float() {
    cp -r /usr/include/fast_float "$prefix/include"
}

provide_utfcpp() {
    cp -r /usr/include/utf8cpp/utf8 "$prefix/include"
}

provide_cereal() {
    cp -r /usr/include/cereal "$prefix/include"
}

provide_glm() {
    cp -r /usr/include/glm "$prefix/include"
}

provide_googletest() {
    cmake -S /usr/src/googletest -B "$build/googletest" "${cross[@]}" "-DCMAKE_INSTALL_PREFIX=$prefix" >/dev/null
    cmake --build "$build/googletest" --parallel "$jobs" --target install >/dev/null
}

# provide NAME...: those that the prefix lacks.
provide() {
    local dependency
    mkdir -p "$prefix"/{include,lib}
    for dependency in "$@"; do
        if [[ ! -e $prefix/$dependency.done ]]; then
            echo "Preparing $dependency in $prefix"
            "provide_$dependency"
            touch "$prefix/$dependency.done"
        fi
    done
} >&2
