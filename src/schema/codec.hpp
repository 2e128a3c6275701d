#pragma once

#include "base/path.hpp"
#include "layout/layout.hpp"
#include "schema/spare_values.hpp"

#include <keepsake/detail/description.hpp>

#include <vector>

namespace keepsake::detail {

struct Codec;

/// A part of a struct: a run of bytes to copy if it has no codec, else a field that needs one.
struct Step {
    /// Of the part; with an accessor, of the struct that the accessor takes.
    std::size_t offset = 0;
    std::size_t size = 0;
    const Codec* codec = nullptr;
    const Accessor* accessor = nullptr;
    Path path = {};
    /// The nested structs that the path passes through.
    std::size_t opened = 0;
};

/// Ties a C++ type to its layout.
struct Codec {
    /// The binding's, unless the type is described.
    Shape shape = Shape::described;
    const Binding* binding = nullptr;
    const Layout* layout = nullptr;
    /// Of a struct; for a pointer, of its base class if it has one.
    const TypeDescription* type = nullptr;
    /// As Binding::parts; for a pointer to a base class, its classes as derived_classes.hpp counts them.
    std::vector<const Codec*> parts;
    /// Of a converted type, whose one part is the stored form. It has that one's layout.
    const Accessor* converter = nullptr;
    const Factories* factories = nullptr;
    /// A pointer that keeps its identity.
    bool is_shared = false;
    /// Of an open enum.
    SpareValues* spare_values = nullptr;

    /// A struct's fields, one step each.
    std::vector<Step> fields;
    /// The same with nested structs opened up and neighbouring numbers joined into runs.
    std::vector<Step> steps;
    /// All steps are runs, and no validator needs to see the value.
    bool only_runs = false;
    /// The value's bytes in memory are its bytes in a row.
    bool plain = false;
    /// A std::vector whose elements are plain or only runs.
    bool is_vector_of_runs = false;
    bool is_vector_of_strings = false;
};

/// Whether it holds for the type, or for one within it.
[[nodiscard]] bool any_within(const Codec& codec, bool (*holds)(const Codec&));

/// Default-made objects of a described type, side by side.
using Objects = std::unique_ptr<void, void (*)(void*)>;

[[nodiscard]] inline Objects make_objects(const TypeDescription& type, std::size_t count) {
    return {count != 0 ? type.arrays->make(count, type.factories) : nullptr, type.arrays->free};
}

/// Moves the described members of a struct, and leaves the others as they are. If a setter will not have that, it
/// moves the whole struct.
void move_described(const Codec& codec, void* to, void* from);
/// The same for one step of a struct.
void move_step(const Step& step, void* to, void* from);
/// The reverse: moves the members that are not saved, and leaves the described ones as they are.
void move_unsaved(const Codec& codec, void* to, void* from);

[[nodiscard]] inline const void* offset_by(const void* object, std::size_t bytes) noexcept {
    return static_cast<const std::byte*>(object) + bytes;
}
[[nodiscard]] inline void* offset_by(void* object, std::size_t bytes) noexcept {
    return static_cast<std::byte*>(object) + bytes;
}

} // namespace keepsake::detail
