#pragma once

#include "base/byte_io.hpp"

#include <keepsake/archive_versions.hpp>
#include <keepsake/detail/function_ref.hpp>
#include <keepsake/field_options.hpp>
#include <keepsake/migration.hpp>

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

// What files see of a type. A Layout says how its values lie in a row, a TableType gives that a name and versions, and
// the Catalog has today's of them all, with the migrations from earlier ones. None knows a C++ type.

namespace keepsake::detail {

/// The numbers are the packed format's.
enum class Kind : std::uint8_t {
    boolean,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
    float32,
    float64,
    string,
    bytes,
    guid,
    entity,
    value,
    none,
    duration,
    date,
    enumeration,
    structure,
    array,
    tuple,
    list,
    set,
    map,
    optional,
    variant,
    archive = 29,
};

[[nodiscard]] constexpr bool is_integer(Kind kind) noexcept {
    return kind >= Kind::int8 && kind <= Kind::uint64;
}
[[nodiscard]] constexpr bool is_number(Kind kind) noexcept {
    return kind >= Kind::int8 && kind <= Kind::float64;
}

/// Calls `visit` with a zero of the number kind's C++ type.
template <class Visit>
decltype(auto) with_number_type(Kind kind, Visit&& visit) {
    switch (kind) {
    case Kind::int8:
        return visit(std::int8_t{});
    case Kind::int16:
        return visit(std::int16_t{});
    case Kind::int32:
        return visit(std::int32_t{});
    case Kind::int64:
        return visit(std::int64_t{});
    case Kind::uint8:
        return visit(std::uint8_t{});
    case Kind::uint16:
        return visit(std::uint16_t{});
    case Kind::uint32:
        return visit(std::uint32_t{});
    case Kind::uint64:
        return visit(std::uint64_t{});
    case Kind::float32:
        return visit(float{});
    default:
        return visit(double{});
    }
}

[[nodiscard]] Value read_number(Kind kind, ByteReader& in);
/// Writes nothing if the value is no number of that kind.
Result<void> write_number(Kind kind, const Value& number, ByteWriter& out);

struct Layout;

/// A struct's field or a variant's alternative; without a key, a container's element or a tuple's member.
struct Field {
    std::string key;
    const Layout* layout = nullptr;
    std::optional<Range> range = {};
    /// is_plain_text(key), so that writers need not look for each row.
    bool has_plain_key = false;
    std::vector<std::string> former_keys = {};
    /// Replication rounds the floats in it to this; 0 if it does not. No file has it.
    double step = 0;
};

/// Replication sends a longer array as one field, in which nothing has a step.
inline constexpr std::size_t longest_opened_array = 16;

struct Enumerator {
    /// Sign-extended.
    std::uint64_t bits = 0;
    std::string name;
    std::vector<std::string> former_names = {};
};

/// What may occur anywhere inside a layout, so that a walk can pass over the parts that cannot concern it.
enum Content : unsigned {
    has_bools = 1U << 0,
    has_references = 1U << 1,
    has_guids = 1U << 2,
    has_values = 1U << 3,
    has_ranges = 1U << 4,
    has_structs = 1U << 5,
    /// Saved data may need more than matching by name: a migration, a rename, a retirement.
    has_past = 1U << 6,
    has_shared = 1U << 7,
    /// What was carried as unknown may be something that has since been renamed or retired.
    has_claims_on_unknown = 1U << 8,
};

/// How a type lies in a row, without any C++ type. docs/packed-format.md gives the bytes of each kind.
struct Layout {
    Kind kind = Kind::value;
    /// What an enum or a count of ticks is stored as.
    Kind number = Kind::int64;
    std::string name = {};
    std::uint32_t version = 1;
    std::vector<Field> fields = {};
    /// By value.
    std::vector<Enumerator> enumerators = {};
    /// See flags.hpp.
    bool is_flags = false;
    /// What a load drops without a word, because the game said so: keys, an enum's values or a variant's alternatives.
    std::vector<std::string> dropped_keys = {};
    std::vector<std::string> former_names = {};
    std::vector<Migration> migrations = {};
    /// For an archive: the versions that rows name by their index.
    std::vector<ArchiveVersion> archive_versions = {};
    std::size_t length = 0;
    std::int64_t tick_numerator = 1;
    std::int64_t tick_denominator = 1;

    /// 0 if values differ in size.
    std::size_t fixed_size = 0;
    /// Levels of nesting, for a layout of fixed size.
    std::size_t fixed_depth = 0;
    unsigned content = 0;

    [[nodiscard]] const Layout& element() const noexcept { return *fields.front().layout; }
    [[nodiscard]] const Layout& mapped() const noexcept { return *fields.back().layout; }
    [[nodiscard]] bool is_tag() const noexcept { return kind == Kind::structure && fields.empty(); }
    /// Whether a document may hold it as null.
    [[nodiscard]] bool is_nullable() const noexcept {
        return kind == Kind::optional || kind == Kind::entity || kind == Kind::value || kind == Kind::none;
    }
    /// Whether a document may spend a level of nesting on it.
    [[nodiscard]] bool nests() const noexcept {
        return kind == Kind::optional ? element().is_nullable() : kind >= Kind::structure;
    }

    [[nodiscard]] const Field* find_field(std::string_view key) const noexcept;
    [[nodiscard]] const Enumerator* find_enumerator(std::uint64_t bits) const noexcept;
};

/// Reads an enum's number, sign-extended.
[[nodiscard]] std::uint64_t read_enum_bits(const Layout& layout, ByteReader& in);

/// Such as `int32`, `Vec2` or `list<string>`.
[[nodiscard]] std::string type_name(const Layout& layout);

/// The structs at any depth inside a layout, each once.
[[nodiscard]] std::vector<const Layout*> structs_within(const Layout& root);

/// The layout of rows that are Values.
[[nodiscard]] const Layout& dynamic_layout();

/// Owns layouts, which may refer to each other in loops.
class LayoutSet {
public:
    [[nodiscard]] Layout& add() { return layouts_.emplace_back(); }
    /// Works out the size of a layout whose parts are in place. False if it is absurdly large.
    static bool measure(Layout& layout);
    /// Works out `content`, once all layouts are in place.
    void finish();

private:
    std::deque<Layout> layouts_;
};

} // namespace keepsake::detail
