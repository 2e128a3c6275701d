#pragma once

/// @file
/// The versions that archives are stamped with, one for each subsystem of the game.

#include <keepsake/bytes.hpp>
#include <keepsake/guid.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace keepsake {

/// The version of one subsystem's data.
struct ArchiveVersion {
    /// What identifies the subsystem in files, so it must never change.
    Guid guid;
    /// For messages. It is free to change.
    std::string name;
    /// From 0. In ArchiveVersions, the latest.
    std::int32_t version = 0;

    friend bool operator==(const ArchiveVersion&, const ArchiveVersion&) = default;
};

/// The subsystems that write archives, each with its latest version. Fill it on one thread; then any may share it.
class ArchiveVersions {
public:
    /// Versions start at 0. A guid that is added twice is a mistake.
    ArchiveVersions& add(const Guid& guid, std::string_view name, std::int32_t latest);
    /// Null if it was not added.
    [[nodiscard]] const ArchiveVersion* find(const Guid& guid) const noexcept;
    /// By guid.
    [[nodiscard]] std::span<const ArchiveVersion> all() const noexcept { return versions_; }

private:
    std::vector<ArchiveVersion> versions_;
};

namespace detail {

/// An archive as a field holds it.
struct StoredArchive {
    /// By guid.
    std::vector<ArchiveVersion> versions;
    Bytes content;
};

} // namespace detail

} // namespace keepsake
