#pragma once

#include "delta/compare.hpp"
#include "snapshot/id_index.hpp"

#include <cstdint>
#include <vector>

namespace keepsake::detail {

/// Finds references to a few entities.
class ReferenceFinder {
public:
    void add(const IdColumn& ids);
    [[nodiscard]] bool empty() const noexcept { return ids_.empty(); }

    [[nodiscard]] bool in(const Value& value) const;
    /// The rows that have any.
    [[nodiscard]] Positions in(const Table& table) const;

private:
    [[nodiscard]] bool contains(Id id) const noexcept {
        return filter_[bits_of(id) % filter_size] != 0 && index_.contains(id);
    }

    static constexpr std::size_t filter_size = std::size_t{1} << 14;
    IdColumn ids_;
    IdIndex index_;
    /// Says 0 of most other ids, by their low bits.
    std::vector<std::uint8_t> filter_;
};

} // namespace keepsake::detail
