#pragma once

#include "base/byte_io.hpp"
#include "base/problems.hpp"

#include <keepsake/value.hpp>

#include <optional>

namespace keepsake::detail {

/// A Value as rows hold it.
void encode_value(const Value& value, ByteWriter& out);
[[nodiscard]] Bytes encode_value(const Value& value);

/// The bytes must be our own, or have passed skip_value: this does not bound its depth.
[[nodiscard]] Value decode_value(ByteReader& in);
[[nodiscard]] Value decode_value(ByteView bytes);

struct SkippedValue {
    bool too_deep = false;
    bool has_references = false;
    /// Of the values in it, itself included.
    std::size_t count = 0;
};

/// Passes over an encoded value. Fails the reader if it is not sound, or needs more than `levels` of nesting.
SkippedValue skip_value(ByteReader& in, std::size_t levels);

[[nodiscard]] Date read_date(ByteReader& in);
void write_date(const Date& date, ByteWriter& out);

/// The nesting that scene data and metadata may have: their own object only holds the values, and is no level.
[[nodiscard]] constexpr std::size_t scene_value_levels(const Limits& limits) noexcept {
    return limits.max_nesting + (limits.max_nesting != SIZE_MAX ? 1 : 0);
}

/// What in a value would stop the load of a document: too much nesting, a repeated key, a date that is none.
[[nodiscard]] std::optional<Fault> find_unloadable(const Value& value, std::size_t levels, const Limits& limits);

/// The same for scene data or metadata, which must also be an object or null.
[[nodiscard]] std::optional<Fault> find_unloadable_object(const Value& value, const Limits& limits);

} // namespace keepsake::detail
