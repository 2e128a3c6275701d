#pragma once

#include "delta/links.hpp"
#include "snapshot/flat_fields.hpp"
#include "snapshot/shared_keys.hpp"
#include "snapshot/table.hpp"

#include <keepsake/delta.hpp>

#include <map>
#include <optional>
#include <vector>

// What differs between two snapshots. compare.hpp finds the positions, diff.hpp makes a DeltaData of them, and
// patch.hpp applies one to a snapshot, as far as preconditions.hpp allows.

namespace keepsake::detail {

/// The numbers are the packed format's.
enum class RowOperation : std::uint8_t { added, updated, removed };

/// What the rows of a RowChanges have in common.
struct RowChange {
    RowOperation operation = RowOperation::added;
    /// What an update changes. Empty means all.
    FieldPaths fields = {};
    /// The rows hold only `fields`: their leaves side by side, or for dynamic rows an object of them.
    bool sparse = false;
    /// No change of content. The row refers to an entity that comes or goes, and must find it on the receiver too.
    bool implied = false;
    /// Of a removal, in memory only: the keys under which the row had unknown fields. An update that a later addition
    /// makes of it must name them, or a receiver would keep them.
    std::vector<std::string> unknown_keys = {};

    friend auto operator<=>(const RowChange&, const RowChange&) = default;
};

/// Components, properties or resources of one type that change in the same way. Rows with unknown fields are dynamic.
struct RowChanges : RowChange {
    /// A removal's has only ids.
    Table after;
    /// Row for row, if old values are kept and it is no addition.
    Table before;

    [[nodiscard]] const TableType& type() const noexcept { return *after.type; }
};

/// The numbers are the packed format's. The keys of `scene` are `name` and `version`.
enum class Section : std::uint8_t { data, metadata, unknown_keys, scene };

struct ValueChange {
    Section section = Section::data;
    std::string key;
    /// Nothing where the key is absent.
    std::optional<Value> after = {};
    std::optional<Value> before = {};
    /// As in RowChange.
    bool implied = false;
};

/// Which field of which row, or which key of the scene data.
struct FieldKey {
    /// Nothing for the scene data.
    std::optional<Role> role;
    std::string name;
    Id id = no_id;
    FieldPath path = {};

    friend auto operator<=>(const FieldKey&, const FieldKey&) = default;
};

enum class DeltaSide : std::uint8_t { after, before };

/// A small change of a large field, as edits of its bytes. Nothing else in its delta changes that field.
struct Splice {
    /// How to get to one side from the other.
    struct Way {
        /// Of the field's bytes on that side.
        std::uint64_t checksum = 0;
        /// Those that lead back are there only with old values.
        Bytes edits = {};
    };

    FieldKey field;
    /// Of the row. If it is dynamic, the field's bytes are those of its Value.
    TableTypePtr type;
    Way after = {};
    Way before = {};
    /// On either side.
    bool has_references = false;
    /// If it came from a file: those that the edited field is held to.
    std::optional<Limits> limits = {};

    [[nodiscard]] const Way& to(DeltaSide side) const noexcept { return side == DeltaSide::after ? after : before; }
    /// As in RowChange.
    [[nodiscard]] bool implied() const noexcept { return after.edits.empty(); }
};

/// A state in a tracker's line of deltas. The mark sums up the way there, so two branches from one base differ.
struct StreamPosition {
    std::uint64_t version = 0;
    std::uint32_t mark = 0;

    friend bool operator==(const StreamPosition&, const StreamPosition&) = default;
};

/// What a Delta holds, open to the library.
struct DeltaData {
    /// 0 if no tracker of ours made it, so that its base cannot be told by its position.
    std::uint64_t stream = 0;
    StreamPosition from = {};
    StreamPosition to = {};
    Date time = {};
    std::string scene_name = {};
    /// 0 if it is not known.
    std::uint32_t scene_version = 0;
    bool has_old_values = false;

    /// Removals come first, so an id can be in both.
    IdColumn removed = {};
    IdColumn added = {};
    /// Only with old values are there removals for the rows of removed entities.
    std::vector<RowChanges> rows = {};
    std::vector<Link> links = {};
    std::vector<ValueChange> values = {};
    /// By field. Whoever writes a delta into a world first resolves them; see splices.hpp.
    std::vector<Splice> splices = {};

    /// Of a client's changes, in memory only. A row has all of a shared object, and these fields are not to be written.
    SharedFields unchanged_shared = {};

    /// For messages.
    std::map<Id, std::string> names = {};
    std::vector<Warning> warnings = {};

    [[nodiscard]] bool empty() const noexcept;
    /// Whether it is the inverse of a tracker's delta.
    [[nodiscard]] bool goes_back() const noexcept { return to.version < from.version; }
    [[nodiscard]] std::size_t memory() const;
    /// Calls `visit` for each entity that it adds, removes or changes, perhaps more than once.
    void for_each_entity(FunctionRef<void(Id)> visit) const;
    [[nodiscard]] Problems::Messages word(const Problems& problems) const;
};

struct DeltaAccess {
    [[nodiscard]] static const DeltaData& data(const Delta& delta) noexcept;
    [[nodiscard]] static Delta make(DeltaData data);
};

[[nodiscard]] Result<DeltaData> compose(const DeltaData& first, const DeltaData& second);
/// The part of that which is not about splices. The result has none.
[[nodiscard]] Result<DeltaData> compose_rows(const DeltaData& first, const DeltaData& second);
/// It must have old values.
[[nodiscard]] DeltaData invert(const DeltaData& delta);
void drop_old_values(DeltaData& delta);

/// The type of a removal's rows, which have no content.
[[nodiscard]] TableTypePtr removal_type(Role role, std::string_view name);

[[nodiscard]] Error wrong_base(std::string_view finding);

/// As messages and documents call it.
[[nodiscard]] std::string_view name_of(Section section) noexcept;

} // namespace keepsake::detail
