#pragma once

#include "snapshot/table.hpp"

#include <keepsake/limits.hpp>

#include <optional>
#include <vector>

// Protocol 2 sends rows of types that each connection has been told once. A WireType says how such a row falls into
// fields, row_codec.hpp writes rows and their changes, and update.hpp puts those into messages. A client's Mirror has
// the rows that the next changes will be relative to.

namespace keepsake::detail {

using TypeIndex = std::uint32_t;

enum class Coding : std::uint8_t { raw, integer, stepped, blob };

/// The grain of changes.
struct WireField {
    /// Null for a whole row with unknown fields.
    const Layout* layout = nullptr;
    /// 0 if it varies.
    std::size_t size = 0;
    Coding coding = Coding::blob;
    /// Of a stepped one.
    double step = 0;
    const Range* range = nullptr;
};

struct WireType {
    TableTypePtr table;
    /// If rows have unknown fields, the versions in those. Such a row is a string of its bytes, and then those fields.
    std::optional<NestedVersions> unknown;
    std::vector<WireField> fields;
    bool has_steps = false;
    /// Whether rows may hold references.
    bool refers = false;

    /// The steps are those of the layout's quantised fields.
    explicit WireType(TableTypePtr type, std::optional<NestedVersions> unknown_versions = {});

    [[nodiscard]] std::size_t mask_size() const noexcept { return fields.size() > 1 ? (fields.size() + 7) / 8 : 0; }
    /// Gives the builder, whose type must have the same rows, one more.
    void add_row(ByteView row, Id id, TableBuilder& to) const;
    [[nodiscard]] Table table_of(ByteView row, Id id) const;
    /// The other way. It may use `storage`.
    [[nodiscard]] ByteView row_of(const Table& from, std::size_t row, Bytes& storage) const;
};

/// Both sides know these from the start: the properties by their numbers, but for a list of children in the place of
/// the parent, and then the scene's name and data.
inline constexpr TypeIndex children_type = 8;
inline constexpr TypeIndex scene_name_type = 9;
inline constexpr TypeIndex scene_data_type = 10;
inline constexpr TypeIndex agreed_type_count = 11;
/// An entity's rows are searched one by one, and each new type is compared with the others.
inline constexpr TypeIndex most_wire_types = 4096;

[[nodiscard]] const std::vector<WireType>& agreed_types();

void write_wire_type(const WireType& type, ByteWriter& out);
/// Nothing if it is not a sound component or resource.
[[nodiscard]] std::optional<WireType> read_wire_type(ByteReader& in, const Limits& limits);

/// The row without the references that `keeps` refuses: they are null, or their entries are gone.
[[nodiscard]] Bytes with_references(const WireType& type, ByteView row, FunctionRef<bool(Id)> keeps);
void add_targets(const WireType& type, ByteView row, std::vector<Id>& targets);

} // namespace keepsake::detail
