#pragma once

#include "layout/layout.hpp"

namespace keepsake::detail {

/// The levels of nesting that an archive takes in a document.
inline constexpr std::size_t archive_levels = 3;

void write_archive_versions(std::span<const ArchiveVersion> versions, ByteWriter& out);
/// Fails the reader unless they are sound and in the order of their guids.
[[nodiscard]] std::vector<ArchiveVersion> read_archive_versions(ByteReader& in);

/// An archive in a row.
void write_archive(const Layout& layout, const StoredArchive& archive, ByteWriter& out);
[[nodiscard]] StoredArchive read_archive(const Layout& layout, ByteReader& in);
/// Fails the reader if it is not sound.
void skip_archive(const Layout& layout, ByteReader& in);

/// An archive in a document.
[[nodiscard]] Value archive_value(StoredArchive archive);
Result<StoredArchive> archive_of(const Value& value);

} // namespace keepsake::detail
