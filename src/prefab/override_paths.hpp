#pragma once

#include "layout/table_type.hpp"
#include "snapshot/flat_fields.hpp"

#include <set>
#include <string>

// The strings that name what an instance has of its own. No other file takes them apart.

namespace keepsake::detail {

using Overrides = std::set<std::string, std::less<>>;

enum class OverrideKind : std::uint8_t {
    /// `Fish.hp`, or a whole component: `Shy`.
    data,
    /// `-Shy`
    removal,
    /// `@tag`
    property,
    /// On the root, a part that was destroyed: `/Body/Fin`.
    destroyed_part,
    /// In files only, which of a prefab's states the instance has, if not the first: `=2`.
    revision,
};

struct OverridePath {
    OverrideKind kind = OverrideKind::data;
    /// Without the mark of its kind.
    std::string_view subject;

    [[nodiscard]] static OverridePath parse(std::string_view text) noexcept;
    [[nodiscard]] std::string text() const;
};

/// Whether the set has this path of data, or one below it.
[[nodiscard]] bool has_path(const Overrides& overrides, std::string_view path);
/// Whether the override is `path`, or lies below it. All lie below an empty one.
[[nodiscard]] bool is_within(std::string_view text, std::string_view path) noexcept;
/// Whether the override is about the type, its fields or its removal.
[[nodiscard]] bool names_type(std::string_view text, std::string_view type) noexcept;

/// The pieces that a type's rows are overridden in: the flat fields of a struct, or else the row as a whole.
class OverridePieces {
public:
    explicit OverridePieces(const TableType& type);

    [[nodiscard]] std::size_t size() const noexcept { return paths_.size(); }
    /// What Overrides call it.
    [[nodiscard]] const std::string& path(std::size_t piece) const noexcept { return paths_[piece]; }
    /// What they call a row that the prefab has and the instance lacks.
    [[nodiscard]] const std::string& absence() const noexcept { return absence_; }
    /// Empty if the row is one piece.
    [[nodiscard]] const FlatFields& fields() const noexcept { return fields_; }

    /// A character for each piece: 1 if it is overridden.
    [[nodiscard]] FlatFields::Mask overridden(const Overrides& overrides) const;
    void split(ByteView row, std::vector<ByteView>& pieces) const;

private:
    FlatFields fields_;
    std::string whole_;
    std::string absence_;
    std::vector<std::string> paths_;
};

[[nodiscard]] Error no_such_override(std::string_view path);
[[nodiscard]] std::string absence_of(const TableType& type);

[[nodiscard]] inline bool any_set(const FlatFields::Mask& mask) noexcept {
    return mask.find('\1') != std::string::npos;
}

} // namespace keepsake::detail
