#pragma once

#include "commands.hpp"
#include "console.hpp"

#include <keepsake/delta.hpp>
#include <keepsake/format.hpp>
#include <keepsake/snapshot.hpp>

#include <optional>
#include <string>

namespace cli {

struct ThreeWay;

/// An output whose encoding is settled.
class Destination {
public:
    /// By the options, else by the extension, else JSON. Nothing, after a message, if the options cannot be met.
    [[nodiscard]] static std::optional<Destination> of(const Output& output);
    /// For a change to `input`, which holds the valid save `bytes`. JSON keeps its text, unless an option says how to
    /// write it. If the output replaces `input`, it keeps its format too. `bytes` must outlive the result.
    [[nodiscard]] static std::optional<Destination> of(const Output& output, const std::string& input,
                                                       ks::ByteView bytes);

    // These report a failure.

    [[nodiscard]] Exit write(const ks::Snapshot& snapshot) const;
    [[nodiscard]] Exit write(const ks::Delta& delta) const;
    /// With the comments that their side has added. Warns of each comment of either side that is lost.
    [[nodiscard]] Exit write_merged(const ks::Snapshot& merged, const ThreeWay& versions) const;

private:
    ks::Result<ks::SaveReport> encode(const ks::Snapshot& snapshot, ks::Bytes& bytes) const;
    [[nodiscard]] Exit finish(const ks::Result<ks::SaveReport>& encoded, ks::ByteView bytes) const;

    std::string file_;
    ks::EncodeOptions options_;
    /// The text to keep, if any.
    std::optional<ks::ByteView> original_;
    std::string original_name_;
};

} // namespace cli
