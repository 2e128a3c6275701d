#pragma once

#include "sources.hpp"

#include <vector>

namespace editor {

/// The files that were opened last, each with its schema and prefabs. The list is a convenience, so one that cannot be
/// read counts as empty, and one that cannot be written lasts only for this run.
class RecentFiles {
public:
    static constexpr std::size_t most = 10;

    /// Empty if the user has no such folder.
    [[nodiscard]] static std::filesystem::path usual_place();
    explicit RecentFiles(std::filesystem::path list);

    /// The newest first, with absolute paths.
    [[nodiscard]] const std::vector<Sources>& entries() const { return entries_; }
    /// A game's address is not kept, since it may hold a token.
    void note(const Sources& opened);

private:
    void read();

    std::filesystem::path list_;
    std::vector<Sources> entries_;
};

} // namespace editor
