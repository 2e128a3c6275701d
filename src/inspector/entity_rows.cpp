#include "inspector/entity_rows.hpp"

#include "inspector/field_text.hpp"

#include <algorithm>

namespace keepsake::detail::panels {

std::size_t EntityRows::position_of(Entity entity) const {
    return static_cast<std::size_t>(std::ranges::find(rows_, entity, &Row::entity) - rows_.begin());
}

void EntityRows::update() {
    // A new count is sure news. Only a look finds a move, a new name, or as many births as deaths.
    constexpr std::size_t frames_after_news = 3;
    constexpr std::size_t frames_between_looks = 20;
    if (!is_building_ &&
        ++idle_frames_ > (entity_count_ != scene_.entity_count() ? frames_after_news : frames_between_looks)) {
        start();
    }
    advance(piece);
}

void EntityRows::rebuild() {
    start();
    advance(is_tree() ? SIZE_MAX : piece);
}

void EntityRows::prune(std::size_t first, std::size_t count) {
    const auto begin = rows_.begin() + static_cast<std::ptrdiff_t>(std::min(first, rows_.size()));
    const auto end = rows_.begin() + static_cast<std::ptrdiff_t>(std::min(first + count, rows_.size()));
    const auto living_end = std::remove_if(begin, end, [](const Row& row) { return !row.entity; });
    const bool all_are_gone = living_end == begin && begin != end;
    rows_.erase(living_end, end);
    if (all_are_gone && is_tree()) {
        // Most likely another world was loaded.
        rebuild();
    }
}

void EntityRows::search(std::optional<std::string> text) {
    search_ = std::move(text);
    is_searching_ = true;
    rebuild();
}

bool EntityRows::set_unfolded(Id id, bool unfolded) {
    return unfolded ? unfolded_.insert(id).second : unfolded_.erase(id) != 0;
}

void EntityRows::start() {
    const auto& entities = *scene_.registry().storage<entt::entity>();
    unsorted_.assign(entities.data(), entities.data() + entities.free_list());
    sorted_ = 0;
    tops_ = {};
    below_.clear();
    next_rows_.clear();
    entity_count_ = scene_.entity_count();
    idle_frames_ = 0;
    is_building_ = true;
}

void EntityRows::advance(std::size_t budget) {
    if (!is_building_) {
        return;
    }
    const HierarchyHold hold{scene_};
    for (; is_building_ && budget != 0; --budget) {
        if (!unsorted_.empty()) {
            const Entity entity = scene_.entity(unsorted_[sorted_++]);
            if (entity && (is_tree() ? !entity.parent() : matches(entity))) {
                tops_.push(entity.id(), entity.handle());
            }
            if (sorted_ == unsorted_.size()) {
                unsorted_.clear();
            }
        } else if (!below_.empty()) {
            const Row row = below_.back();
            below_.pop_back();
            visit(row);
        } else if (!tops_.empty()) {
            visit({scene_.entity(tops_.pop())});
        } else {
            rows_.swap(next_rows_);
            is_building_ = is_searching_ = false;
        }
    }
}

void EntityRows::visit(Row row) {
    if (!row.entity) {
        return;
    }
    const std::vector<Entity> children = is_tree() ? row.entity.children() : std::vector<Entity>{};
    row.children = static_cast<std::uint32_t>(children.size());
    next_rows_.push_back(row);
    if (!children.empty() && is_unfolded(row.entity.id())) {
        std::for_each(children.rbegin(), children.rend(),
                      [&](Entity child) { below_.push_back({child, row.depth + 1}); });
    }
}

bool EntityRows::matches(Entity entity) const {
    const std::string_view text = *search_;
    if (mentions(entity.name(), text) ||
        text.substr(text.starts_with('#') ? 1 : 0) == std::to_string(static_cast<std::uint64_t>(entity.id()))) {
        return true;
    }
    return std::ranges::any_of(entity.components(), [&](const std::string& type) { return mentions(type, text); });
}

} // namespace keepsake::detail::panels
