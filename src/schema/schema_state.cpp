#include "schema/schema_state.hpp"

#include "base/text.hpp"
#include "layout/table_type.hpp"
#include "schema/same_type.hpp"

#include <keepsake/text.hpp>

#include <algorithm>

namespace keepsake::detail {

const TypeDescription* SchemaState::find(std::string_view name) const {
    const auto found = std::ranges::find_if(types, [&](const TypeDescription& type) {
        return type.role != TypeRole::runtime && type.role != TypeRole::converted &&
               (type.name == name || contains(type.former_names, name));
    });
    return found == types.end() ? nullptr : &*found;
}

std::vector<Migration> SchemaState::migrations_of(std::string_view name) const {
    const TypeDescription* type = find(name);
    std::vector<Migration> found;
    for (const auto& [declared, migration] : migrations) {
        if (type != nullptr ? declared == type->name || contains(type->former_names, declared) : declared == name) {
            found.push_back(migration);
        }
    }
    return found;
}

const TypeDescription* SchemaState::definition_of(const Binding* binding) const {
    const auto found = find_same_type(
        types, binding, [](const TypeDescription& type) { return type.defines_type ? type.binding : nullptr; });
    return found != types.end() ? &*found : nullptr;
}

bool SchemaState::expect(bool condition, std::string_view what, std::string_view subject) {
    if (!condition) {
        if (std::string line = concat(what, subject.empty() ? "" : ": ", subject); !contains(mistakes, line)) {
            mistakes.push_back(std::move(line));
        }
    }
    return condition;
}

bool SchemaState::expect_name(std::string_view name) {
    return expect(is_name(name), "a name must be UTF-8 and not empty, and have at most 255 bytes", printable(name)) &&
           expect(name != "__type" && name != "__entityRef" && name != "__version", "documents reserve this name",
                  name);
}

void SchemaState::expect_unused_type_name(std::string_view name) {
    require_open();
    if (expect_name(name)) {
        expect(!has_built_in || !is_built_in(name), "names that start with ks. are the library's", name);
        expect(find(name) == nullptr && !contains(retired, name), "a type's name is used twice", name);
    }
}

void SchemaState::require_open() const {
    require(compiled == nullptr, "a Schema is fixed once a scene has used it");
}

TypeDescription& SchemaState::add(TypeDescription type) {
    type.factories = &factories;
    return types.emplace_back(std::move(type));
}

void SchemaState::check_migrations() {
    for (const auto& [name, migration] : migrations) {
        const std::string which =
            concat(name.empty() ? "the scene" : name, " from version ", migration.from, " to ", migration.to);
        const TypeDescription* type = find(name);
        expect(type != nullptr || name.empty() || contains(retired, name),
               "a migration is for a type that is neither described nor retired", which);
        expect(type == nullptr || (type->role != TypeRole::enumeration && type->role != TypeRole::base),
               "only structs and dictionaries have versions; migrate the type that holds it", which);
        expect(migration.to <= (type != nullptr ? type->version
                                : name.empty()  ? scene_version
                                                : UINT32_MAX),
               "a migration leads past the current version; raise that", which);
        const auto is_twin = [&, &step = migration](const Migration& other) {
            return other.from == step.from && other.to == step.to;
        };
        expect(std::ranges::count_if(migrations_of(name), is_twin) == 1, "a migration is declared twice", which);
    }
}

} // namespace keepsake::detail
