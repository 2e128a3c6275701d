#pragma once

#include "layout/catalog.hpp"

#include <keepsake/format.hpp>

#include <span>
#include <string>
#include <vector>

namespace keepsake::detail {

/// What a client's hello comes to.
struct Terms {
    std::uint32_t protocol = 1;
    Format format = Format::packed;
    bool sends_changes = false;
    bool wants_checksums = false;
    /// Some type differs, and the client's migration may need the fields that did not change.
    bool whole_components = false;
    /// The types whose rows are the same on both sides. Checksums cover only these.
    std::vector<std::string> checked;
    /// The client's types that the server does not send. They are the client's own business.
    std::vector<std::string> local;
    /// It is told what the level has lost.
    bool wants_level = false;
    bool is_tool = false;
};

[[nodiscard]] Value make_hello(const Catalog& catalog, Format format, bool sends_changes);

/// Fails with every way in which the client could not read what the server sends.
Result<Terms> agree_on(const Value& hello, const Catalog& catalog, std::span<const std::string> server_only);

} // namespace keepsake::detail
