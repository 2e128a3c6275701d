#pragma once

#include "base/byte_io.hpp"
#include "base/number.hpp"
#include "base/text.hpp"

#include <keepsake/value.hpp>

#include <utility>

namespace keepsake::detail {

/// Writes strict JSON, indented as JSON.stringify does or not at all. See document/syntax.hpp.
class JsonWriter {
public:
    JsonWriter(ByteWriter& out, bool pretty) noexcept : out_{out}, pretty_{pretty} {}

    [[nodiscard]] std::size_t size() const noexcept { return out_.size(); }

    /// A writer for elements that will follow others in the array that this one has open, by append().
    [[nodiscard]] JsonWriter later_elements(ByteWriter& out) const noexcept {
        JsonWriter later{out, pretty_};
        later.after_ = After::value;
        later.depth_ = depth_;
        return later;
    }
    void append(ByteView elements) { out_.put_bytes(elements); }

    // For a Stencil.
    [[nodiscard]] bool indents() const noexcept { return pretty_; }
    [[nodiscard]] static JsonWriter lone_value(ByteWriter& out) noexcept { return {out, false}; }
    /// For text that is ready, and ends with a key or else with a value.
    [[nodiscard]] ByteWriter& raw(bool ends_with_key) noexcept {
        after_ = ends_with_key ? After::key : After::value;
        return out_;
    }

    void begin_object(std::size_t /*count*/) { open('{'); }
    void end_object() { close('}'); }
    void begin_array(std::size_t /*count*/) { open('['); }
    void end_array() { close(']'); }

    /// The key must be UTF-8.
    void key(std::string_view text);
    /// For a key that is_plain_text.
    void plain_key(std::string_view text) {
        char* at = quoted(start_value(text.size() + 4), text);
        at[0] = ':';
        at[1] = ' ';
        out_.advance_to(at + (pretty_ ? 2 : 1));
        after_ = After::key;
    }

    /// For members that are the same each time, come at the same place in their object, and end with a key.
    template <class Write>
    void repeat(Bytes& cache, Write write) {
        if (!cache.empty()) [[likely]] {
            out_.put_bytes(cache);
            after_ = After::key;
            return;
        }
        const std::size_t start = out_.size();
        write();
        if (!pretty_) { // The indentation is not the same each time.
            cache = to_bytes(out_.since(start));
        }
    }

    void null() { word("null"); }
    void boolean(bool flag) { flag ? word("true") : word("false"); }

    template <class T>
    void number(T value) {
        if constexpr (std::is_floating_point_v<T>) {
            if (is_small_integer(value)) {
                number(static_cast<std::int64_t>(value));
            } else if (is_finite(value)) {
                out_.advance_to(write_real(start_value(max_number_size), value));
            } else {
                marked_text("Number", is_nan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity");
            }
        } else if (char* at = start_value(max_number_size); static_cast<std::uint64_t>(value) < 10) {
            *at = static_cast<char>('0' + value);
            out_.advance_to(at + 1);
        } else {
            out_.advance_to(write_integer(at, value));
        }
    }

    void string(std::string_view text) {
        if (is_plain_text(text)) [[likely]] {
            out_.advance_to(quoted(start_value(text.size() + 2), text));
        } else {
            unusual_string(text);
        }
    }
    void bytes(ByteView data);
    void extension(const Value::Extension& extension);

private:
    enum class After : std::uint8_t { key, opening, value };

    /// Writes what goes before a value, and makes room for it.
    char* start_value(std::size_t size) {
        const After after = std::exchange(after_, After::value);
        if (pretty_ && after != After::key) {
            new_line(after == After::value);
            return reinterpret_cast<char*>(out_.room(size));
        }
        auto* at = reinterpret_cast<char*>(out_.room(size + 1));
        *at = ',';
        return at + (after == After::value ? 1 : 0);
    }

    static char* quoted(char* at, std::string_view text) noexcept {
        *at = '"';
        copy_bytes(at + 1, text.data(), text.size());
        at[text.size() + 1] = '"';
        return at + text.size() + 2;
    }

    void word(std::string_view text) {
        char* at = start_value(text.size());
        std::memcpy(at, text.data(), text.size());
        out_.advance_to(at + text.size());
    }

    void open(char bracket) {
        word({&bracket, 1});
        after_ = After::opening;
        ++depth_;
    }

    void close(char bracket) {
        --depth_;
        if (std::exchange(after_, After::value) == After::value && pretty_) {
            new_line(false);
        }
        out_.put(bracket);
    }

    void new_line(bool after_comma);
    void unusual_string(std::string_view text);
    void escaped_string(std::string_view text);
    void marked_text(std::string_view type, std::string_view text);

    ByteWriter& out_;
    bool pretty_;
    After after_ = After::key;
    std::size_t depth_ = 0;
};

} // namespace keepsake::detail
