#pragma once

#include "base/processor.hpp"
#include "net/wire/wire_type.hpp"

namespace keepsake::detail {

/// The rows of one entity, side by side, so that all of it is one or two lines of the cache.
class RowList {
public:
    /// It lasts until the list changes.
    struct Row {
        TypeIndex type = 0;
        /// Of its last change.
        std::uint32_t tick = 0;
        ByteView bytes;
    };

    template <class Visit>
    void for_each(Visit visit) const {
        for (std::size_t at = 0; at < bytes_.size(); at = after(at)) {
            visit(row_at(at));
        }
    }
    [[nodiscard]] std::optional<Row> find(TypeIndex type) const noexcept {
        const std::size_t at = place_of(type);
        return at < bytes_.size() ? std::optional{row_at(at)} : std::nullopt;
    }

    /// Starts to fetch its first rows from memory.
    void expect() const noexcept {
        prefetch(bytes_.data());
        prefetch(bytes_.data(), 64);
    }
    [[nodiscard]] bool empty() const noexcept { return bytes_.empty(); }
    [[nodiscard]] std::size_t memory() const noexcept { return bytes_.size(); }

    /// The bytes must lie elsewhere.
    void set(const Row& row) {
        const std::size_t at = place_of(row.type);
        resize(at, sizeof(Head) + row.bytes.size());
        store_unaligned(&bytes_[at], Head{row.type, row.tick, static_cast<std::uint32_t>(row.bytes.size())});
        copy_bytes(&bytes_[at] + sizeof(Head), row.bytes.data(), row.bytes.size());
    }
    void erase(TypeIndex type) { resize(place_of(type), 0); }

private:
    struct Head {
        TypeIndex type;
        std::uint32_t tick;
        std::uint32_t size;
    };

    [[nodiscard]] Row row_at(std::size_t at) const noexcept {
        const auto head = load_unaligned<Head>(&bytes_[at]);
        return {head.type, head.tick, {&bytes_[at] + sizeof(Head), head.size}};
    }
    [[nodiscard]] std::size_t after(std::size_t at) const noexcept {
        return at + sizeof(Head) + row_at(at).bytes.size();
    }
    /// The end if there is none.
    [[nodiscard]] std::size_t place_of(TypeIndex type) const noexcept {
        std::size_t at = 0;
        while (at < bytes_.size() && row_at(at).type != type) {
            at = after(at);
        }
        return at;
    }
    void resize(std::size_t at, std::size_t size) {
        const std::size_t old_size = at < bytes_.size() ? after(at) - at : 0;
        const auto start = bytes_.begin() + static_cast<std::ptrdiff_t>(at);
        if (size > old_size) {
            bytes_.insert(start, size - old_size, std::byte{0});
        } else if (size < old_size) {
            bytes_.erase(start, start + static_cast<std::ptrdiff_t>(old_size - size));
        }
    }

    Bytes bytes_;
};

} // namespace keepsake::detail
