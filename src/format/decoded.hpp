#pragma once

#include "format/packed/frame.hpp"
#include "layout/catalog.hpp"
#include "snapshot/snapshot_data.hpp"

#include <keepsake/executor.hpp>
#include <keepsake/format.hpp>

#include <functional>
#include <memory>

// Snapshots as bytes. decode.hpp and encode.hpp choose the format. `packed/` copies tables as they are; `document/` is
// one scene document over the readers and writers of `json/` and `msgpack/`. `delta/` and `schema_file/` are the other
// files.

namespace keepsake::detail {

class KnownTypes;

struct ReadRequest {
    /// Lets documents be read straight into rows of its types. May be null.
    const Catalog* catalog = nullptr;
    /// Component types for which this is false are passed over. May be empty.
    std::function<bool(std::string_view)> wants = {};
    /// Else only a scene will do.
    bool accepts_plain_data = false;
    /// What messages say was expected.
    FileKind expected = FileKind::scene;
    Executor executor = {};
    /// For packed saves. May be null.
    KnownTypes* known_types = nullptr;
};

/// A save that has been read. It borrows from the input. After an error it is good only for wording the messages,
/// unless the Problems have not stopped.
struct Decoded {
    Format format = Format::packed;
    SnapshotData world;
    /// Of `world.entities`.
    IdIndex index;
    /// Null for packed.
    std::unique_ptr<Locator> locator;

    [[nodiscard]] Problems::Messages messages(const Problems& problems) const {
        return word_problems(problems, world, locator.get());
    }
};

} // namespace keepsake::detail
