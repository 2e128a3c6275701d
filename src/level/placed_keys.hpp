#pragma once

#include "snapshot/snapshot_data.hpp"

#include <deque>
#include <string>
#include <vector>

namespace keepsake::detail {

/// The keys of a snapshot's Placed entities. They last until its tables change.
class PlacedKeys {
public:
    struct Entry {
        Id id = no_id;
        std::string_view key;
    };

    explicit PlacedKeys(const SnapshotData& world);
    PlacedKeys(const PlacedKeys&) = delete;
    PlacedKeys& operator=(const PlacedKeys&) = delete;
    ~PlacedKeys() = default;

    [[nodiscard]] std::span<const Entry> entries() const noexcept { return entries_; }

private:
    std::vector<Entry> entries_;
    /// Of rows that are not in today's layout.
    std::deque<std::string> texts_;
};

/// Rules out most keys that are not among a few, at a fraction of the cost of hashing them whole.
class KeyFilter {
public:
    void add(std::string_view key) noexcept { marks_[place_of(key)] = true; }
    [[nodiscard]] bool may_have(std::string_view key) const noexcept { return marks_[place_of(key)]; }

private:
    /// Keys mostly differ at their ends.
    [[nodiscard]] static std::size_t place_of(std::string_view key) noexcept {
        std::uint64_t end = 0;
        const std::size_t size = std::min(key.size(), sizeof end);
        copy_bytes(&end, key.data() + key.size() - size, size);
        return static_cast<std::size_t>((end + key.size()) * 0x9e3779b97f4a7c15 >> (64 - place_bits));
    }

    static constexpr unsigned place_bits = 18;
    std::vector<bool> marks_ = std::vector<bool>(std::size_t{1} << place_bits);
};

} // namespace keepsake::detail
