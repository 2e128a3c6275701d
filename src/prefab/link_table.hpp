#pragma once

#include "prefab/kind.hpp"
#include "snapshot/snapshot_data.hpp"

// The two forms of a table of links. Users, peers and documents see the full one. Captures and packed saves have the
// short one, with a LinkShorthand as its key.

namespace keepsake::detail {

inline constexpr std::string_view prefab_type = "ks.Prefab";

[[nodiscard]] inline bool holds_links(const Table& table) noexcept {
    return table.type->role == Role::component && table.type->name == prefab_type;
}

/// Version 1: `name`, `part`, `root`, `overrides` and `whole`.
[[nodiscard]] const TableTypePtr& full_link_type();
/// Version 2: a ShortLink.
[[nodiscard]] const TableTypePtr& short_link_type();

struct ShortLink {
    static constexpr std::size_t row_size = sizeof(std::uint32_t) + sizeof(Id);

    std::uint32_t kind = 0;
    Id root = no_id;

    [[nodiscard]] static ShortLink read(const std::byte* row) noexcept {
        return {load_unaligned<std::uint32_t>(row), load_unaligned<Id>(row + sizeof kind)};
    }
    /// Of a table with rows of fixed size in its own memory or its file's.
    [[nodiscard]] static ShortLink at(const Table& table, std::size_t row) noexcept {
        return read(table.rows().data() + row * row_size);
    }
    void write(std::byte* row) const noexcept {
        store_unaligned(row, kind);
        store_unaligned(row + sizeof kind, root);
    }
};

/// Gives each row of a short table its new kind.
void set_kinds(Table& links, std::span<const std::uint32_t> kinds);

class FoundOverrides;

/// The key to short links.
struct LinkShorthand final : Shorthand {
    std::shared_ptr<const Kinds> kinds;
    /// Of the scene that has numbered the kinds, and how many saves it had begun. Null for a file's.
    std::shared_ptr<const FoundOverrides> scene;
    std::uint64_t saves = 0;
    /// Overrides of these types are not spelled out.
    std::vector<std::string> hidden_types;

    /// Null if the world has none.
    [[nodiscard]] static const LinkShorthand* of(const SnapshotData& world) noexcept {
        return static_cast<const LinkShorthand*>(world.shorthand.get());
    }
    static void give_to(SnapshotData& world, Kinds kinds);

    [[nodiscard]] bool covers(const Table& table) const noexcept override {
        return holds_links(table) && table.type->same_rows(*short_link_type());
    }
    [[nodiscard]] Table spelled_out(const Table& table, std::span<const std::size_t> rows) const override;

    void spell_out(SnapshotData& world) const override;
};

/// Gives a save with short links the form of a document: full links, only the overrides, and the record of its prefabs.
void spell_out_save(SnapshotData& world, const Kinds& kinds, const std::optional<Limits>& limits);

/// Turns the world's full links into one short table, and returns the kinds, which have no bases yet. It reports what
/// is amiss, and then leaves the world as it was.
[[nodiscard]] Kinds shorten_links(SnapshotData& world, Problems& problems);

/// The world's short table; null if it has none.
[[nodiscard]] Table* find_short_links(SnapshotData& world) noexcept;

} // namespace keepsake::detail
