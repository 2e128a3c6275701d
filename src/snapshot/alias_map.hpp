#pragma once

#include "base/byte_io.hpp"
#include "base/number_map.hpp"

#include <keepsake/id.hpp>

#include <array>
#include <span>

namespace keepsake::detail {

[[nodiscard]] constexpr std::uint64_t bits_of(Id id) noexcept {
    return static_cast<std::uint64_t>(id);
}

/// An entity whose id is not its handle.
struct Alias {
    Id id = no_id;
    std::uint64_t handle = 0;

    friend bool operator==(const Alias&, const Alias&) = default;
};

/// Pairs ids with handles. An id is its handle's value, unless an alias says otherwise or has taken that value; then
/// it is derived from the handle. So creating an entity costs nothing, and needs no listener.
///
/// An alias outlives its entity, so that a reference to a dead entity never comes to mean another.
class AliasMap {
public:
    static constexpr std::uint64_t no_handle = NumberMap::absent;

    explicit AliasMap(std::size_t handle_size) noexcept : handle_size_{handle_size} {}

    [[nodiscard]] std::size_t size() const noexcept { return ids_.size(); }
    [[nodiscard]] bool empty() const noexcept { return ids_.empty(); }
    /// False proves that this id and the handle of the same value are each other's.
    [[nodiscard]] bool may_concern(std::uint64_t number) const noexcept { return marks_[number % marks_.size()] != 0; }
    /// Calls `visit(index)` for those of some numbers, side by side, that it may concern.
    template <class Number, class Visit>
    void for_each_concerned(ByteView numbers, Visit visit) const {
        const auto mark = [&](std::size_t index) {
            return marks_[load_unaligned<Number>(numbers.data() + index * sizeof(Number)) % marks_.size()];
        };
        // One branch for a few, because nearly all fail.
        constexpr std::size_t few = 8;
        for (std::size_t start = 0, count = numbers.size() / sizeof(Number); start < count; start += few) {
            if (count - start >= few && (mark(start) | mark(start + 1) | mark(start + 2) | mark(start + 3) |
                                         mark(start + 4) | mark(start + 5) | mark(start + 6) | mark(start + 7)) == 0) {
                continue;
            }
            for (std::size_t index = start; index < std::min(start + few, count); ++index) {
                if (mark(index) != 0) {
                    visit(index);
                }
            }
        }
    }
    /// Whether may_concern() is false of nearly all numbers.
    [[nodiscard]] bool is_sparse() const noexcept { return ids_.size() < marks_.size() / 16; }
    [[nodiscard]] bool has_alias(std::uint64_t handle) const noexcept { return ids_.contains(handle); }

    void expect_handle(std::uint64_t handle) const noexcept { ids_.expect(handle); }
    [[nodiscard]] Id id_of(std::uint64_t handle) const noexcept {
        const std::uint64_t alias = may_concern(handle) ? ids_.find(handle) : handle;
        return alias != NumberMap::absent ? Id{alias} : derived_id(handle);
    }
    /// `no_handle`, or a number too wide for one, if no handle has this id, dead or alive.
    [[nodiscard]] std::uint64_t handle_of(Id id) const noexcept {
        const std::uint64_t alias = may_concern(bits_of(id)) ? handles_.find(bits_of(id)) : bits_of(id);
        return alias != NumberMap::absent ? alias : handle_without_alias(id);
    }

    /// The handle that a derived id comes from.
    [[nodiscard]] std::uint64_t origin_of(Id id) const noexcept { return bits_of(id) % derivation_step(); }

    /// Does nothing if either has an alias already.
    void add(Alias alias);
    void add(std::span<const Alias> aliases);
    /// Drops the aliases of both, and pairs them.
    void bind(Alias alias);
    void forget(Id id) noexcept;

    /// In no particular order.
    [[nodiscard]] std::vector<Alias> list() const;
    friend bool operator==(const AliasMap& left, const AliasMap& right);

private:
    [[nodiscard]] std::uint64_t derivation_step() const noexcept;
    [[nodiscard]] Id derived_id(std::uint64_t handle) const noexcept;
    [[nodiscard]] std::uint64_t handle_without_alias(Id id) const noexcept;

    std::size_t handle_size_;
    NumberMap ids_;
    NumberMap handles_;
    /// By the low bits of each id and handle that has had an alias.
    std::array<std::uint8_t, 4096> marks_{};
};

} // namespace keepsake::detail
