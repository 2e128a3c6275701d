#include "base/text.hpp"
#include "format/schema_file/findings.hpp"
#include "format/schema_file/model.hpp"
#include "format/schema_file/type_check.hpp"

#include <keepsake/schema_file.hpp>

#include <algorithm>

namespace keepsake {
namespace {

using namespace detail;

using Types = std::vector<const TableType*>;

/// Each once, under its current name.
Types listed(const Catalog::ByName<TableTypePtr>& types) {
    Types all;
    for (const auto& [name, type] : types) {
        if (name == type->name) {
            all.push_back(type.get());
        }
    }
    return all;
}

Names names_of(const Catalog::ByName<TableTypePtr>& types, std::string_view noun, const Catalog& catalog) {
    Names names{noun, "schema.retired"};
    for (const TableType* type : listed(types)) {
        names.add(type->name, type->layout->former_names);
    }
    for (const auto& retired : catalog.retired) {
        names.add_retired(retired.first);
    }
    return names;
}

/// The types that are no component or resource. Any could be plain data; those that nothing holds can be nothing else.
struct LooseTypes {
    Types alone;
    Types held;
};

LooseTypes loose_types(const Catalog& catalog) {
    const auto is_in_scenes = [&](const TableType* type) {
        return catalog.components.contains(type->name) || catalog.resources.contains(type->name);
    };
    const Types all = listed(catalog.plain_data);
    const auto held_by = [&](const auto& counts) {
        std::set<const Layout*> held;
        for (const TableType* type : all) {
            if (counts(type)) {
                std::ranges::copy(structs_within(*type->layout), std::inserter(held, held.end()));
            }
        }
        return held;
    };
    // Twice, so that types which only hold each other are still checked.
    const std::set<const Layout*> used = held_by([](const TableType*) { return true; });
    const std::set<const Layout*> held =
        held_by([&](const TableType* type) { return is_in_scenes(type) || !used.contains(type->layout); });
    LooseTypes loose;
    for (const TableType* type : all) {
        if (!is_in_scenes(type)) {
            (held.contains(type->layout) ? loose.held : loose.alone).push_back(type);
        }
    }
    return loose;
}

bool has_archive(const Layout& layout) {
    return layout.kind == Kind::archive || std::ranges::any_of(layout.fields, [](const Field& part) {
               return part.layout->name.empty() && has_archive(*part.layout);
           });
}

class SchemaChecker {
public:
    SchemaChecker(const SchemaModel& before, const SchemaModel& after)
        : before_{before}, after_{after}, old_{before.catalog}, new_{after.catalog} {}

    ValidationReport check() && {
        const bool is_scene_migrated = check_scene_version();
        check_retired();
        const LooseTypes loose = loose_types(old_);
        check_plain_data(loose.alone);

        findings_.excuse_with(is_scene_migrated ? "the scene migration must see to that" : "");
        check_tables(Role::component, "component");
        check_tables(Role::resource, "resource");

        findings_.excuse_with(
            "that is safe if it is never saved as plain data and what holds it is migrated or retired");
        check_plain_data(loose.held);

        const bool has_archive_fields = std::ranges::any_of(
            listed(old_.plain_data), [](const TableType* type) { return has_archive(*type->layout); });
        findings_.excuse_with(
            has_archive_fields && !checker_.has_unmigrated_archive()
                ? "that is safe if no such archive is left after the migrations, or in a file of its own"
                : "");
        check_archives();
        return std::move(findings_).finish();
    }

private:
    /// Returns whether every old scene passes through a scene migration.
    bool check_scene_version() {
        constexpr std::string_view place = "the scene";
        const std::uint32_t was = old_.scene_version;
        if (new_.scene_version < was) {
            findings_.fail(place, concat("the version fell from ", was, " to ", new_.scene_version),
                           "restore the higher version");
            return false;
        }
        // Without any migration the version is a mere label, and every older one loads.
        if (new_.scene_migrations.empty() && old_.scene_migrations.empty()) {
            return false;
        }
        const std::set<std::uint32_t> loadable = loadable_versions(new_.scene_migrations, new_.scene_version);
        const auto lost = [&](std::uint32_t first, std::uint32_t last) {
            findings_.fail(place,
                           concat("no migration leads from version ", first,
                                  first == last ? "" : concat(" through ", last), " to version ", new_.scene_version),
                           concat("add schema.migrations().scene().from(", last, ").to(", *loadable.upper_bound(last),
                                  ").run(...)", first == last ? "" : ", and the like for the others"));
        };
        if (old_.scene_migrations.empty()) {
            std::uint32_t first = 1;
            for (auto next = loadable.begin(); next != loadable.end() && first != 0 && first <= was;
                 first = *next++ + 1) {
                if (first < *next) {
                    lost(first, std::min(*next - 1, was));
                }
            }
        } else {
            for (const std::uint32_t version : loadable_versions(old_.scene_migrations, was)) {
                if (!loadable.contains(version)) {
                    lost(version, version);
                }
            }
        }
        return was < new_.scene_version && loadable.contains(was);
    }

    void check_retired() {
        for (const auto& [name, migrations] : old_.retired) {
            types_.keep_retired(name, name, findings_);
            const auto kept = new_.retired.find(name);
            for (const Migration& step : migrations) {
                if (kept != new_.retired.end() && !new_.scene_migrations.empty() &&
                    !loadable_versions(kept->second, step.to).contains(step.from)) {
                    findings_.warn(name, concat("the migration from version ", step.from, " to ", step.to, " is gone"),
                                   "keep it if a scene migration asks for it");
                }
            }
        }
    }

    void check_plain_data(const Types& types) {
        for (const TableType* type : types) {
            // The library describes these while a field has one, and that field is checked.
            if (type->name.starts_with("glm.") && types_.find(type->name).empty()) {
                continue;
            }
            if (const std::string_view name =
                    types_.follow(type->name, type->name, type->layout->former_names, findings_);
                !name.empty()) {
                checker_.check(*type, *Catalog::find(new_.plain_data, name)->layout);
            }
        }
    }

    void check_tables(Role role, std::string_view noun) {
        constexpr std::string_view scene_remedy = "raise the scene version and add a scene migration";
        const Names names = names_of(new_.of(role), noun, new_);
        std::map<std::string_view, std::string_view> sources;
        for (const TableType* type : listed(old_.of(role))) {
            if (names.find(type->name).empty() && !types_.find(type->name).empty()) {
                findings_.fail(type->name, concat("it is no longer a ", noun),
                               concat(scene_remedy, " that moves its data"));
                continue;
            }
            const std::string_view name = names.follow(type->name, type->name, type->layout->former_names, findings_);
            if (name.empty()) {
                continue;
            }
            if (const auto [source, is_first] = sources.emplace(name, type->name); !is_first) {
                findings_.fail(type->name,
                               concat("it and ", source->second, " both became ", name,
                                      ", so where a save has both, one is dropped"),
                               concat(scene_remedy, " that merges them"));
            }
            checker_.check(*type, *Catalog::find(new_.of(role), name)->layout);
        }
    }

    void check_archives() {
        for (const auto& [guid, name, version] : before_.archives.all()) {
            const std::string place = concat("archive subsystem ", quote(name));
            if (const ArchiveVersion* today = after_.archives.find(guid); today == nullptr) {
                findings_.fail(place, concat("its guid ", guid.to_string(), " is gone"),
                               "keep it in schema.archive_versions()");
            } else if (today->version < version) {
                findings_.fail(place, concat("the version fell from ", version, " to ", today->version),
                               "restore the higher version");
            }
        }
    }

    const SchemaModel& before_;
    const SchemaModel& after_;
    const Catalog& old_;
    const Catalog& new_;
    const Names types_ = names_of(new_.plain_data, "type", new_);
    Findings findings_;
    TypeChecker checker_{before_, types_, findings_};
};

} // namespace

ValidationReport check_schema(const SchemaFile& before, const SchemaFile& after) {
    return SchemaChecker{SchemaModel::of(before), SchemaModel::of(after)}.check();
}

} // namespace keepsake
