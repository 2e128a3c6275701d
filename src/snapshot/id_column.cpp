#include "snapshot/id_column.hpp"

namespace keepsake::detail {

void IdColumn::borrow(ByteView bytes, std::size_t width) noexcept {
    words_.clear();
    aliases_ = nullptr;
    borrowed_ = bytes;
    width_ = bytes.empty() ? 4 : width;
}

void IdColumn::assign(ByteView bytes, std::size_t width) {
    words_.resize(bytes.size() / sizeof(std::uint32_t));
    copy_bytes(words_.data(), bytes.data(), bytes.size());
    borrowed_ = {};
    aliases_ = nullptr;
    width_ = bytes.empty() ? 4 : width;
}

void IdColumn::own() {
    if (!borrowed_.empty()) {
        auto aliases = std::move(aliases_);
        assign(borrowed_, width_);
        aliases_ = std::move(aliases);
    }
}

void IdColumn::resolve_all() {
    const std::size_t count = size();
    std::vector<std::uint32_t> words(count * 2);
    std::uint64_t seen = 0;
    constexpr std::size_t ahead = 16;
    for (std::size_t index = 0; index < count; ++index) {
        aliases_->expect_handle(stored(std::min(index + ahead, count - 1)));
        const Id id = aliases_->id_of(stored(index));
        store_unaligned(&words[index * 2], id);
        seen |= bits_of(id);
    }
    if (width_ == 4 && seen <= UINT32_MAX) {
        for (std::size_t index = 0; index < count; ++index) {
            words[index] = static_cast<std::uint32_t>(load_unaligned<std::uint64_t>(&words[index * 2]));
        }
        words.resize(count);
    } else {
        width_ = 8;
    }
    words_ = std::move(words);
    borrowed_ = {};
    aliases_ = nullptr;
}

void IdColumn::resolve() {
    if (!aliases_) {
        return;
    }
    if (!aliases_->is_sparse()) {
        return resolve_all();
    }
    const std::shared_ptr<const AliasMap> aliases = std::move(aliases_);
    // Mostly few differ, and a column in which none does goes on borrowing.
    std::vector<std::pair<std::size_t, Id>> differing;
    bool needs_width = false;
    for_each_concerned(*aliases, [&](std::size_t index) {
        if (const Id id = aliases->id_of(stored(index)); bits_of(id) != stored(index)) {
            differing.emplace_back(index, id);
            needs_width = needs_width || bits_of(id) > UINT32_MAX;
        }
    });
    if (differing.empty()) {
        return;
    }
    if (needs_width && width_ == 4) {
        widen();
    } else {
        own();
    }
    for (const auto& [index, id] : differing) {
        width_ == 4 ? store_unaligned(&words_[index], static_cast<std::uint32_t>(id))
                    : store_unaligned(&words_[index * 2], id);
    }
}

void IdColumn::read(std::size_t first, std::span<Id> out) const noexcept {
    const std::byte* from = bytes().data() + first * width_;
    if (width_ == sizeof(Id)) {
        copy_bytes(out.data(), from, out.size_bytes());
    } else {
        for (std::size_t i = 0; i < out.size(); ++i) {
            out[i] = Id{load_unaligned<std::uint32_t>(from + i * sizeof(std::uint32_t))};
        }
    }
    if (const AliasMap* aliases = aliases_.get()) {
        aliases->for_each_concerned<std::uint64_t>({out.data(), out.size_bytes()},
                                                   [&](std::size_t i) { out[i] = aliases->id_of(bits_of(out[i])); });
    }
}

void IdColumn::make_room_for(const IdColumn& other) {
    own();
    if (const std::size_t size = other.bytes().size() / sizeof(std::uint32_t); size > words_.capacity()) {
        words_.reserve(std::max(size, words_.size() * 2));
    }
}

void IdColumn::catch_up(const IdColumn& other, std::span<const std::size_t> positions) {
    if (!is_stored_like(other)) {
        assign(other.bytes(), other.width_);
        aliases_ = other.aliases_;
        return;
    }
    own();
    words_.resize(other.bytes().size() / sizeof(std::uint32_t));
    for (const std::size_t position : positions) {
        if (position < other.size()) {
            copy_bytes(&words_[position * width_ / sizeof(std::uint32_t)], &other.bytes()[position * width_], width_);
        }
    }
}

void IdColumn::append(ByteView bytes, std::size_t width) {
    own();
    const std::size_t before = words_.size();
    words_.resize(before + bytes.size() / sizeof(std::uint32_t));
    copy_bytes(words_.data() + before, bytes.data(), bytes.size());
    width_ = words_.empty() ? 4 : width;
}

void IdColumn::widen() {
    std::vector<std::uint32_t> wide(size() * 2);
    for_each([to = wide.data()](std::size_t index, Id id) { store_unaligned(to + index * 2, id); });
    words_ = std::move(wide);
    borrowed_ = {};
    width_ = 8;
}

void IdColumn::resize(std::size_t size) {
    resolve();
    own();
    words_.resize(size * width_ / sizeof(std::uint32_t));
}

void IdColumn::set_any(std::size_t index, Id id) {
    resolve();
    own();
    if (bits_of(id) > UINT32_MAX && width_ == 4) {
        widen();
    }
    width_ == 4 ? store_unaligned(&words_[index], static_cast<std::uint32_t>(id))
                : store_unaligned(&words_[index * 2], id);
}

} // namespace keepsake::detail
