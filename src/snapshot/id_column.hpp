#pragma once

#include "base/byte_io.hpp"
#include "snapshot/alias_map.hpp"

#include <keepsake/id.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace keepsake::detail {

/// Ids side by side: four bytes each until one needs eight, so that a pool's handles are a column as they are.
/// With aliases, it goes on holding handles, and translates those that are asked for.
class IdColumn {
public:
    /// The bytes must outlive the column, or own() must be called.
    void borrow(ByteView bytes, std::size_t width) noexcept;
    void assign(ByteView bytes, std::size_t width);
    void own();
    /// Says that the numbers in it are handles, and these their aliases. Null for none.
    void set_aliases(std::shared_ptr<const AliasMap> aliases) noexcept { aliases_ = std::move(aliases); }
    [[nodiscard]] const std::shared_ptr<const AliasMap>& aliases() const noexcept { return aliases_; }
    /// Puts the ids in place of the handles. Any change does that first.
    void resolve();
    /// Becomes equal to a column that differs only at these positions, and in size.
    void catch_up(const IdColumn& other, std::span<const std::size_t> positions);
    /// After this, catch_up() with that column takes no memory.
    void make_room_for(const IdColumn& other);
    /// Whether equal bytes() are equal ids.
    [[nodiscard]] bool is_stored_like(const IdColumn& other) const noexcept {
        return width_ == other.width_ && aliases_ == other.aliases_;
    }

    /// False also if the two are not stored alike.
    [[nodiscard]] bool starts_with(const IdColumn& other) const noexcept {
        return is_stored_like(other) && other.bytes().size() <= bytes().size() &&
               same_bytes(bytes().first(other.bytes().size()), other.bytes());
    }

    /// Keeps the memory.
    void clear() noexcept { borrow({}, 4); }
    void push_back(Id id) {
        if (is_narrow(id)) [[likely]] {
            words_.push_back(static_cast<std::uint32_t>(id));
        } else {
            resize(size() + 1);
            set_any(size() - 1, id);
        }
    }
    /// New ids are 0.
    void resize(std::size_t size);
    void set(std::size_t index, Id id) {
        is_narrow(id) ? static_cast<void>(words_[index] = static_cast<std::uint32_t>(id)) : set_any(index, id);
    }
    /// For a column that has only ever been given ids of this width.
    void append(ByteView bytes, std::size_t width);

    [[nodiscard]] std::size_t width() const noexcept { return width_; }
    [[nodiscard]] std::size_t size() const noexcept { return width_ == 4 ? bytes().size() / 4 : bytes().size() / 8; }
    [[nodiscard]] bool empty() const noexcept { return bytes().empty(); }
    /// Handles, if it has aliases.
    [[nodiscard]] ByteView bytes() const noexcept {
        return borrowed_.empty() ? ByteView{words_.data(), words_.size() * sizeof(std::uint32_t)} : borrowed_;
    }

    [[nodiscard]] std::uint64_t stored(std::size_t index) const noexcept {
        const std::byte* first = bytes().data();
        return width_ == 4 ? load_unaligned<std::uint32_t>(first + index * 4)
                           : load_unaligned<std::uint64_t>(first + index * 8);
    }
    [[nodiscard]] Id operator[](std::size_t index) const noexcept {
        return aliases_ ? aliases_->id_of(stored(index)) : Id{stored(index)};
    }

    /// Calls `visit(index)` for each whose stored number the map may concern.
    template <class Visit>
    void for_each_concerned(const AliasMap& map, Visit visit) const {
        width_ == 4 ? map.for_each_concerned<std::uint32_t>(bytes(), visit)
                    : map.for_each_concerned<std::uint64_t>(bytes(), visit);
    }
    /// As many ids as `out` has room for, from this one on.
    void read(std::size_t first, std::span<Id> out) const noexcept;

    /// Calls `visit(index, id)` for each, without a branch on the width in the loop.
    template <class Visit>
    void for_each(Visit visit) const {
        const auto walk = [&, all = bytes()]<class Word>(Word) {
            for (std::size_t i = 0, count = all.size() / sizeof(Word); i < count; ++i) {
                visit(i, Id{load_unaligned<Word>(all.data() + i * sizeof(Word))});
            }
        };
        if (aliases_) [[unlikely]] {
            for (std::size_t i = 0, count = size(); i < count; ++i) {
                visit(i, (*this)[i]);
            }
        } else if (width_ == 4) {
            walk(std::uint32_t{});
        } else {
            walk(std::uint64_t{});
        }
    }

private:
    /// Whether the id can go straight into `words_`.
    [[nodiscard]] bool is_narrow(Id id) const noexcept {
        return width_ == 4 && borrowed_.empty() && !aliases_ && static_cast<std::uint64_t>(id) <= UINT32_MAX;
    }
    void set_any(std::size_t index, Id id);
    void widen();
    void resolve_all();

    std::vector<std::uint32_t> words_;
    ByteView borrowed_;
    std::size_t width_ = 4;
    std::shared_ptr<const AliasMap> aliases_;
};

} // namespace keepsake::detail
