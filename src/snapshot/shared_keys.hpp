#pragma once

#include "snapshot/snapshot_data.hpp"

#include <map>

namespace keepsake::detail {

/// A key of a shared object, where it stands in a row.
struct SharedKeyAt {
    const std::byte* place = nullptr;
    /// The layout of the object if that follows the key, for a derived class its own; else null.
    const Layout* content = nullptr;
    /// At that content.
    ByteReader in{{}};

    [[nodiscard]] std::uint64_t key() const noexcept { return load_unaligned<std::uint64_t>(place); }
};

/// By the key of a shared object, the keys of some of its fields. The empty one stands for content that is no struct.
using SharedFields = std::map<std::uint64_t, std::vector<std::string>>;

/// Visits each key in a sound part of a row, but none in a Value.
void for_each_shared_key(const Layout& layout, ByteReader& in, bool is_partial,
                         FunctionRef<void(const SharedKeyAt&)> visit);

/// Keys are random, so that those of two worlds, or of a server and its clients, do not meet.
[[nodiscard]] std::uint64_t new_shared_key();
/// The key that an object's copy has among those that are made under `salt`, which is a new key itself.
[[nodiscard]] std::uint64_t key_of_copy(std::uint64_t key, std::uint64_t salt, std::uint64_t copy) noexcept;

/// Whether any Value in the table may be a shared object. Only what is carried has such.
[[nodiscard]] bool may_have_shared_values(const Table& table);
/// Maps every key, also in what is carried.
void map_shared_keys(SnapshotData& world, FunctionRef<std::uint64_t(std::uint64_t)> map);

/// The table with the keys counted from 1 in each row, or nothing if it has none.
[[nodiscard]] std::optional<Table> with_counted_keys(const Table& table);

} // namespace keepsake::detail
