#!/usr/bin/env bash
# check.sh packages KEEPSAKE_BUILD_DIR  WORK_DIR VERSION [CMAKE_OPTION...]
# check.sh fetch    KEEPSAKE_SOURCE_DIR WORK_DIR VERSION [CMAKE_OPTION...]
set -euo pipefail

route=$1 keepsake=$2 work=$3 version=$4
shift 4
game_source=$(dirname "${BASH_SOURCE[0]}")/game
game=$work/game
prefix=$work/prefix

# The caller's settings must not steer the nested builds, nor a git hook's the scratch repository.
unset CMAKE_BUILD_TYPE CXXFLAGS DESTDIR "${!GIT_@}"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# play CMAKE_OPTION...: builds the game, which saves a world in its working folder and loads it again.
play() {
    rm -f "$game"/{game,world.*}
    cmake -S "$game_source" -B "$game" --no-warn-unused-cli "$@"
    cmake --build "$game" --parallel "$(getconf _NPROCESSORS_ONLN)"
    (cd "$game" && ./game)
}

# play_with_package FOLDER CMAKE_OPTION...: moves an unpacked package to the prefix, where it must work.
play_with_package() {
    mv "$1" "$prefix"
    local reported program
    for program in "$prefix"/bin/*; do
        [[ ${program##*/} =~ ^keepsake(-editor)?$ ]] || fail "${program##*/} was packaged"
        reported=$("$program" --version)
        [[ $reported == *"$version"* ]] || fail "the packaged ${program##*/} reports '$reported', not $version"
    done
    grep -q '^\.SS keepsake validate' "$prefix/share/man/man1/keepsake.1" || fail "the man page was not packaged"
    bash -n "$prefix/share/bash-completion/completions/keepsake" || fail "the completion was not packaged"
    play "${@:2}" "-DCMAKE_PREFIX_PATH=$prefix" "-DGAME_KEEPSAKE_VERSION=$version"
    grep -qF "keepsake_DIR:PATH=$prefix/" "$game/CMakeCache.txt" || fail "the game found another Keepsake"
    "$prefix/bin/keepsake" validate --strict "$game"/world.{json,msgpack,packed}
}

check_dependencies_of_deb() {
    local depends name
    depends=$(dpkg-deb --field "$1" Depends)
    for name in libzstd-dev libxxhash-dev libzstd1 libxxhash0 libstdc++6; do
        [[ ", $depends" == *", $name "* ]] || fail "the .deb does not depend on $name: $depends"
    done
    # This system built it, so a dependency that it lacks is a wrong one.
    dpkg-checkbuilddeps -I -d "$depends" /dev/null
}

# The packages take turns at one prefix, so the game is linked with each, and compiled once for the same headers.
play_with_packages() {
    cpack --config "$keepsake/CPackConfig.cmake" -B "$work/packages"
    mkdir "$work/tarball"
    tar -C "$work/tarball" --strip-components=1 -xf "$work"/packages/keepsake-"$version"-*.tar.gz
    if ! command -v dpkg-shlibdeps >/dev/null; then
        play_with_package "$work/tarball" "$@"
        return
    fi
    local deb=("$work"/packages/keepsake_"$version"_*.deb)
    check_dependencies_of_deb "${deb[0]}"
    dpkg-deb --extract "${deb[0]}" "$work/deb"
    diff -r "$work/tarball/include" "$work/deb/usr/include"
    play_with_package "$work/tarball" "$@"
    rm -r "$prefix"
    play_with_package "$work/deb/usr" "$@"
}

# The repository is made from the source tree as it is now, so it needs neither a commit nor a .git there.
play_with_git_repository() {
    local repository=$work/repository
    mkdir "$repository"
    tar -C "$keepsake" --exclude=node_modules -cf - CMakeLists.txt LICENSE bench cmake examples include src tests tools |
        tar -C "$repository" -xf -
    export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
    git -C "$repository" init --quiet --initial-branch=main
    git -C "$repository" add .
    git -C "$repository" -c user.name=Test -c user.email=test@example.invalid commit --quiet -m "Copy the source tree"
    play "$@" "-DGAME_KEEPSAKE_URL=file://$repository"
}

rm -rf "$work"
mkdir -p "$work"
case $route in
packages) play_with_packages "$@" ;;
fetch) play_with_git_repository "$@" ;;
*) fail "unknown route '$route'" ;;
esac

[[ $(ctest --test-dir "$game" -N) == *"Total Tests: 0"* ]] || fail "Keepsake added tests to the game"
cmake --install "$game" --prefix "$work/game-prefix"
[[ ! -e $work/game-prefix ]] || fail "Keepsake added install rules to the game"

for target in wrong_width wrong_page; do
    if log=$(LC_ALL=C cmake --build "$game" --target "$target" 2>&1); then
        fail "$target, a game with other settings of EnTT, linked"
    fi
    grep -qE 'undefined.*Schema.*AnotherEntt' <<<"$log" || fail "$target failed for another reason: $log"
done
