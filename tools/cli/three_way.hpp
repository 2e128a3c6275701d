#pragma once

#include "console.hpp"
#include "version_control.hpp"

#include <keepsake/merge.hpp>

#include <string>

namespace cli {

/// One version of a file, as it is stored.
struct StoredVersion {
    /// For messages.
    std::string name;
    ks::Result<ks::Bytes> bytes;
};

/// The three versions of a merge.
struct ThreeWay {
    ks::Snapshot base;
    ks::Snapshot ours;
    ks::Snapshot theirs;
    /// Unsealed, for their text.
    ks::Bytes base_bytes;
    ks::Bytes our_bytes;
    ks::Bytes their_bytes;
    std::string our_name;
    std::string their_name;
    /// The base is older than the last common state, so a clean result may still lack a change.
    bool ancestors_conflict = false;

    /// The base may be empty, as git gives it for a file that both branches added.
    static ks::Result<ThreeWay> open(StoredVersion base, StoredVersion ours, StoredVersion theirs);

    /// The conflicts read the same whichever side the snapshot has of them.
    ks::Result<ks::MergeReport> merge(const Resolution& resolution) const;

    /// A line for each conflict. `place` goes before its text.
    [[nodiscard]] std::string list(const ks::MergeReport& report, const Resolution& resolution,
                                   const std::string& place = {}) const;
};

} // namespace cli
