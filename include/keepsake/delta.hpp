#pragma once

/// @file
/// Deltas: what changed between two states of a world, to list, join, invert, send and apply. A Tracker or diff() makes
/// one, and Scene::apply or patch() applies it. See docs/deltas.md.

#include <keepsake/date.hpp>
#include <keepsake/format.hpp>
#include <keepsake/id.hpp>
#include <keepsake/result.hpp>
#include <keepsake/snapshot.hpp>
#include <keepsake/value.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace keepsake {

namespace detail {
struct DeltaAccess;
struct DeltaData;
} // namespace detail

/// What a Change does. Later releases may add operations.
enum class Operation : std::uint8_t {
    /// Its components are changes of their own.
    entity_added,
    /// Its components go with it, and are not listed.
    entity_removed,
    /// A property, the parent, or the place among its siblings.
    entity_updated,
    /// To a new entity or to one that was there.
    component_added,
    /// From an entity that stays.
    component_removed,
    /// Fields of a component that stays.
    component_updated,
    /// A key of the scene data, or a resource, is new or has another value.
    scene_data_set,
    /// A key of the scene data, or a resource, is gone.
    scene_data_deleted,
    /// The scene's name or version, or a key of its metadata.
    scene_updated,
};

/// The operation's name as spelled above.
[[nodiscard]] std::string_view to_string(Operation operation) noexcept;

/// One field of a Change, with its values as far as the delta has them.
struct FieldChange {
    /// Such as `position.x`. Empty for the whole value.
    std::string path;
    /// Nothing if it was absent, or if the delta has no old values.
    std::optional<Value> before;
    /// Nothing if it is gone.
    std::optional<Value> after;
    /// The delta has only a part of it, and so neither value. See TrackerOptions::splices.
    bool is_splice = false;

    friend bool operator==(const FieldChange&, const FieldChange&) = default;
};

/// One entry of Delta::changes(), for logs, editors and a server's checks.
struct Change {
    /// Says which of the other members apply.
    Operation operation = Operation::entity_added;
    /// `no_id` for what belongs to the scene.
    Id entity = no_id;
    /// Empty if it has none, or the delta does not know it.
    std::string entity_name;
    /// The component's type, or the key.
    std::string subject;
    /// Empty where the operation says it all.
    std::vector<FieldChange> fields;
};

/// One line for each field, safe for a terminal: `~ entity 7 "Hero", Health.current: 80 -> 50`.
[[nodiscard]] std::string to_string(const Change& change);

/// A delta's changes, counted by Operation. A component that goes with its entity is not counted; one that comes with
/// its entity is.
struct DeltaStats {
    std::size_t entities_added = 0;     ///< Children included.
    std::size_t entities_removed = 0;   ///< Children included.
    std::size_t entities_updated = 0;   ///< With another property, parent or place among siblings.
    std::size_t components_added = 0;   ///< Those of new entities included.
    std::size_t components_removed = 0; ///< From entities that stay.
    std::size_t components_updated = 0; ///< One for each component, however many fields changed.
    std::size_t scene_data_set = 0;     ///< Keys and resources that are new or changed.
    std::size_t scene_data_deleted = 0; ///< Keys and resources that are gone.
    std::size_t scene_updated = 0;      ///< The scene's name, its version, and keys of its metadata.

    /// The length of Delta::changes().
    [[nodiscard]] std::size_t total() const noexcept {
        return entities_added + entities_removed + entities_updated + components_added + components_removed +
               components_updated + scene_data_set + scene_data_deleted + scene_updated;
    }
    friend bool operator==(const DeltaStats&, const DeltaStats&) = default;
};

/// The changes between two states of a world. It is immutable and needs neither scene nor schema; copies share their
/// memory, and any threads may read it. A default one is empty.
class Delta {
public:
    Delta() noexcept = default;

    /// Whether it holds no change, so that there is nothing to send.
    [[nodiscard]] bool empty() const noexcept;
    /// The state that it leads to. A tracker numbers its states from 1.
    [[nodiscard]] std::uint64_t version() const noexcept;
    /// The state that it starts from. In an empty delta it equals version().
    [[nodiscard]] std::uint64_t base_version() const noexcept;
    /// When it was made, to the millisecond.
    [[nodiscard]] Date time() const noexcept;
    /// Of the scene that it was made from. The view lasts as long as the delta.
    [[nodiscard]] std::string_view scene_name() const noexcept;
    /// References that became null, because their target is dead or is not tracked.
    [[nodiscard]] std::span<const Warning> warnings() const noexcept;

    /// Counts the changes by operation.
    [[nodiscard]] DeltaStats stats() const;
    /// What stats() counts: by entity, then by type, and the scene's own last.
    [[nodiscard]] std::vector<Change> changes() const;

    /// One delta that does what this one and then `next` do. `next` must follow this one.
    Result<Delta> then(const Delta& next) const;

    /// Whether it has the values from before, as `keep_old_values` asks. inverse() needs them.
    [[nodiscard]] bool has_old_values() const noexcept;
    /// The delta that takes this one back. It needs old values.
    Result<Delta> inverse() const;
    /// For the wire.
    [[nodiscard]] Delta without_old_values() const;

private:
    friend struct detail::DeltaAccess;

    std::shared_ptr<const detail::DeltaData> data_;
};

/// What diff() puts in its delta.
struct DiffOptions {
    /// For Delta::inverse, and for checking the base. They are encoded too.
    bool keep_old_values = false;
};

/// The changes from one snapshot to another, whatever formats they came from. Entities match by guid, then by
/// Placed key, then by an id that both spell and that nothing contradicts, then by name and place. The time of a save,
/// and the counts in its metadata, are no content.
Result<Delta> diff(const Snapshot& before, const Snapshot& after, const DiffOptions& options = {});

/// How patch() checks a delta.
struct PatchOptions {
    /// Bounds on the delta, and on the world that it leaves.
    Limits limits = {};
};

/// A snapshot with the delta applied, without the game's types. It is checked change by change.
Result<Snapshot> patch(const Snapshot& base, const Delta& delta, const PatchOptions& options = {});

/// How encode() writes a delta. See docs/delta-formats.md.
struct DeltaEncodeOptions {
    /// Readers tell the format by the content.
    Format format = Format::packed;
    /// Indents JSON.
    bool pretty = false;
    /// zstd, for packed only.
    bool compress = false;
    /// Packed leaves out the unchanged fields of a type once they come to 256 bytes. True keeps them, so that a program
    /// with a later version of the type can migrate the delta. The other formats always keep them.
    bool whole_components = false;
    /// Fails on any warning.
    bool strict = false;
    /// Checked on writing too, so that a reader with the same limits accepts the result.
    Limits limits = {};
};

/// Replaces the content of `out` with the delta. On failure `out` is empty.
Result<SaveReport> encode(const Delta& delta, Bytes& out, const DeltaEncodeOptions& options = {});

/// Reads a delta in any format, ESEngine's too. On failure `out` is unchanged.
Result<DecodeReport> decode(ByteView bytes, Delta& out, const DecodeOptions& options = {});

} // namespace keepsake
