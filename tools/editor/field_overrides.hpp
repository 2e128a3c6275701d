#pragma once

// An instance's component holds only the fields that it overrides. Nested structs count field by field, and anything
// else as a whole.

#include <keepsake/schema_file.hpp>
#include <keepsake/value.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ks = keepsake;

namespace editor {

/// What a schema file, which must outlive it, says of a component or one of its fields.
class Shape {
public:
    /// Nothing is known of it.
    Shape() = default;
    Shape(const std::optional<ks::SchemaFile>& schema, const std::string& type, std::uint32_t version);

    [[nodiscard]] Shape member(const std::string& key) const;
    [[nodiscard]] bool is_described() const { return types_ != nullptr; }
    /// Whether a value of this shape is overridden member by member.
    [[nodiscard]] bool opens(const ks::Value& value) const;

private:
    const ks::Value* types_ = nullptr;
    /// Null for what is no struct.
    const ks::Value* fields_ = nullptr;
};

/// Puts the overrides `own` into `base`.
void lay_over(ks::Value& base, const ks::Value& own, const Shape& shape);

/// Makes overrides in `own` of what differs between two whole values. It fails if an inherited member is gone.
ks::Result<void> add_differences(ks::Value& own, const ks::Value& before, const ks::Value& after, const Shape& shape);

/// Such as `Fish.goal.x`, where `path` is `Fish`.
void list_paths(const ks::Value& own, const Shape& shape, const std::string& path, std::vector<std::string>& paths);

/// Takes the overrides at a path such as `goal.x` out of `own`, and returns them in their place in an object. Null if
/// there are none.
ks::Value take_path(ks::Value& own, std::string_view path);

/// Whether `inner` is `outer`, or goes on from it after the separator.
bool is_within(std::string_view inner, std::string_view outer, char separator = '.');

} // namespace editor
