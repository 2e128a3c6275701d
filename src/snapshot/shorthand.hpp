#pragma once

#include "snapshot/table.hpp"

#include <span>

namespace keepsake::detail {

struct SnapshotData;

/// The key to a table whose rows are numbers for what many of them share. Short rows are quick to capture, compare and
/// restore. Users, peers and documents see them spelled out. Immutable, so any threads may share it.
class Shorthand {
public:
    Shorthand() = default;
    Shorthand(const Shorthand&) = default;
    Shorthand& operator=(const Shorthand&) = delete;
    virtual ~Shorthand() = default;

    [[nodiscard]] virtual bool covers(const Table& table) const noexcept = 0;
    /// These rows of a table that it covers, in full.
    [[nodiscard]] virtual Table spelled_out(const Table& table, std::span<const std::size_t> rows) const = 0;
    /// Leaves the world in no need of a key.
    virtual void spell_out(SnapshotData& world) const = 0;
};

} // namespace keepsake::detail
