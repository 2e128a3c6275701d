#pragma once

#include "layout/value_codec.hpp"
#include "layout/value_mark.hpp"

#include <optional>
#include <utility>
#include <vector>

namespace keepsake::detail {

/// Looks into a sound encoded Value without building it.
class ValueView {
public:
    /// Null.
    ValueView() noexcept : bytes_{&null_mark, 1} {}
    explicit ValueView(ByteView bytes) noexcept : bytes_{bytes} {}

    /// The next value of the reader.
    [[nodiscard]] static ValueView take(ByteReader& in) {
        const std::byte* start = in.position();
        skip_value(in, SIZE_MAX);
        return ValueView{in.since(start)};
    }

    [[nodiscard]] ByteView bytes() const noexcept { return bytes_; }
    [[nodiscard]] Value value() const { return decode_value(bytes_); }
    [[nodiscard]] Mark mark() const noexcept { return static_cast<Mark>(bytes_[0]); }
    [[nodiscard]] bool is_null() const noexcept { return mark() == Mark::null; }
    /// Empty unless it is a string.
    [[nodiscard]] std::string_view text() const noexcept {
        return mark() == Mark::string ? content().string().text() : std::string_view{};
    }
    /// As Value::size.
    [[nodiscard]] std::size_t size() const noexcept {
        return mark() >= Mark::array && mark() <= Mark::set ? content().count() : 0;
    }
    /// What follows the mark.
    [[nodiscard]] ByteReader content() const noexcept { return ByteReader{bytes_.subspan(1)}; }

private:
    static constexpr auto null_mark = static_cast<std::byte>(Mark::null);

    ByteView bytes_;
};

/// The members of an encoded object, for a few look-ups. Any other value has none.
class ObjectView {
public:
    using Member = std::pair<std::string_view, ValueView>;

    explicit ObjectView(ValueView object) {
        if (object.mark() == Mark::object) {
            ByteReader in = object.content();
            members_.resize(in.count());
            for (auto& [key, member] : members_) {
                key = in.string().text();
                member = ValueView::take(in);
            }
        }
    }

    [[nodiscard]] const std::vector<Member>& members() const noexcept { return members_; }
    [[nodiscard]] const ValueView* find(std::string_view key) const noexcept {
        for (const auto& [name, member] : members_) {
            if (name.size() == key.size() && starts_with_key(name.data(), key)) {
                return &member;
            }
        }
        return nullptr;
    }
    [[nodiscard]] bool contains(std::string_view key) const noexcept { return find(key) != nullptr; }
    /// Null if there is no such member.
    [[nodiscard]] ValueView operator[](std::string_view key) const noexcept {
        const ValueView* member = find(key);
        return member != nullptr ? *member : ValueView{};
    }

private:
    std::vector<Member> members_;
};

} // namespace keepsake::detail
