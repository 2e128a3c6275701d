#pragma once

#include <keepsake/entity.hpp>

#include <span>
#include <vector>

namespace ks = keepsake;

namespace editor {

/// The entities and all below them, each parent before its children. None of `tops` may be below another.
inline std::vector<ks::Entity> with_all_below(std::span<const ks::Entity> tops) {
    std::vector<ks::Entity> all{tops.begin(), tops.end()};
    for (std::size_t index = 0; index < all.size(); ++index) {
        const std::vector<ks::Entity> children = all[index].children();
        all.insert(all.end(), children.begin(), children.end());
    }
    return all;
}

inline std::vector<ks::Entity> with_all_below(ks::Entity top) {
    return with_all_below({&top, 1});
}

} // namespace editor
