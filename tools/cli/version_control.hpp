#pragma once

#include "exit.hpp"

#include <string>
#include <vector>

// The commands that only git calls for, and what `diff` and `merge` can be asked beyond their files.

namespace cli {

struct DiffView {
    bool json = false;
    /// Types and fields, as the list of changes spells them.
    std::vector<std::string> ignored;
};

/// Whose side settles the conflicts of a merge. With neither, they stand.
struct Resolution {
    bool ours = false;
    bool theirs = false;

    [[nodiscard]] bool settles() const noexcept { return ours || theirs; }
};

struct GitSetup {
    std::vector<std::string> patterns;
    std::string program = "keepsake";
};
Exit run(const GitSetup& command);

struct GitText {
    std::string file;
};
Exit run(const GitText& command);

struct Conflicts {
    std::vector<std::string> files;
    Resolution resolution;
};
Exit run(const Conflicts& command);

} // namespace cli
