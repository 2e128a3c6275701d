#pragma once

#include "base/byte_io.hpp"
#include "layout/table_type.hpp"

#include <keepsake/limits.hpp>

namespace keepsake::detail {

/// A layout as the packed format describes it. Layouts whose rows mean the same give equal bytes.
[[nodiscard]] Bytes encode_layout(const Layout& layout);

/// Fails the reader, and returns null, if the description is not sound.
[[nodiscard]] const Layout* decode_layout(ByteReader& in, LayoutSet& layouts, const Limits& limits);

/// These fail the reader on a name that is none, and on a version beyond 32 bits.
[[nodiscard]] std::string read_name(ByteReader& in);
[[nodiscard]] std::uint32_t read_version(ByteReader& in);

void write_nested_versions(const NestedVersions& versions, ByteWriter& out);
[[nodiscard]] NestedVersions read_nested_versions(ByteReader& in);

} // namespace keepsake::detail
