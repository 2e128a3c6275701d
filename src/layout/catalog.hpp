#pragma once

#include "layout/table_type.hpp"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace keepsake::detail {

/// All that fitting a save takes, without the game's C++ types: today's layouts, and what became of yesterday's.
struct Catalog {
    template <class T>
    using ByName = std::map<std::string, T, std::less<>>;

    std::uint32_t scene_version = 1;
    std::vector<Migration> scene_migrations;
    /// Each under its name and its former ones. Any struct or dictionary can be plain data, whose role is `resource`.
    ByName<TableTypePtr> components;
    ByName<TableTypePtr> resources;
    ByName<TableTypePtr> plain_data;
    /// With the migrations that a scene migration may still ask for.
    ByName<std::vector<Migration>> retired;
    /// The types that hold one of EnTT's dense containers, whose order the first release did not keep.
    std::set<std::string, std::less<>> with_dense_containers;

    /// By its name or a former one; null if there is none.
    [[nodiscard]] static TableTypePtr find(const ByName<TableTypePtr>& types, std::string_view name) {
        const auto found = types.find(name);
        return found == types.end() ? nullptr : found->second;
    }
    [[nodiscard]] const ByName<TableTypePtr>& of(Role role) const noexcept {
        return role == Role::resource ? resources : components;
    }

    static void add(ByName<TableTypePtr>& types, const TableTypePtr& type) {
        types.emplace(type->name, type);
        for (const std::string& name : type->layout->former_names) {
            types.emplace(name, type);
        }
    }
};

} // namespace keepsake::detail
