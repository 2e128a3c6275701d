#pragma once

/// @file
/// Recovers what is left of a damaged save.

#include <keepsake/bytes.hpp>
#include <keepsake/format.hpp>
#include <keepsake/result.hpp>
#include <keepsake/snapshot.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace keepsake {

/// A part of a damaged save that could not be had.
struct LostSection {
    /// A component type, a resource, an entity property such as `name` or `parent`, or one of `entities`, `sceneData`
    /// and `thumbnail`.
    std::string name;
    /// The rows or entities that went with it; 0 for what has none.
    std::uint64_t count = 0;
    /// What is lost and why, on one line.
    std::string message;
};

/// What salvage() read, and what it had to give up.
struct SalvageReport : DecodeReport {
    /// In the order of the file.
    std::vector<LostSection> lost;
};

/// As decode(), but of a damaged packed save it takes every section that passes its checksum. Damage that cost nothing
/// is a warning. It fails if the header is past reading, and for a damaged document, which has no checksums. With
/// `strict` it fails for any damage. On failure `out` is unchanged.
Result<SalvageReport> salvage(ByteView bytes, Snapshot& out, const DecodeOptions& options = {});

} // namespace keepsake
