#include "prefab/loading.hpp"

#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "migrate/open_components.hpp"
#include "prefab/library.hpp"
#include "snapshot/flat_fields.hpp"
#include "snapshot/references.hpp"
#include "snapshot/renumber.hpp"
#include "snapshot/row_value.hpp"

namespace keepsake::detail {
namespace {

/// Completing a link replaces these two fields, which must not hide what is wrong with them.
bool has_sound_overrides(const Value& link) {
    const Value& paths = link["overrides"];
    bool sound = paths.kind() == Value::Kind::set || paths.kind() == Value::Kind::array || !link.contains("overrides");
    for_each_child(paths, [&](const Value& path, const PathStepView&) { sound = sound && path.as<std::string>(); });
    return sound && (!link.contains("whole") || link["whole"] == false);
}

class Completer {
public:
    Completer(const SceneState& state, SnapshotData& world, FunctionRef<bool(std::string_view)> wants,
              MigrationLog& log, Problems& problems)
        : state_{state}, world_{world}, wants_{wants}, log_{log}, problems_{problems} {}

    bool run() {
        read_links();
        if (parts_.empty() || problems_.failed()) {
            return false;
        }
        // A new part must not take an id that something still refers to.
        drop_dangling(world_, IdIndex{world_.entities}, problems_);
        OpenComponents open{world_, state_.schema.catalog(),
                            [&](const Table&, const TableType&, Id id) { return parts_.contains(id); }, log_,
                            problems_};
        for (auto& [id, part] : parts_) {
            note_fields(part, open.entities[id]);
        }
        for (const Property property : prefab_properties) {
            note_property(property);
        }
        const std::set<Id> dropped = stale_parts(open);
        const bool added = add_new_parts();
        for (const auto& [id, part] : parts_) {
            if (!dropped.contains(id)) {
                complete(id, part, open.entities[id]);
            }
        }
        open.close();
        for (const Property property : prefab_properties) {
            complete_property(property);
        }
        keep_entities(world_, [&](Id id) { return !dropped.contains(id); });
        return added || !dropped.empty();
    }

private:
    struct Part {
        std::string prefab_name;
        std::string key;
        /// Its own id for a root, and for a part whose root is gone.
        Id root = no_id;
        std::set<std::string> overrides = {};
        std::shared_ptr<const PrefabRevision> prefab = {};
        const PrefabRevision::Part* source = nullptr;
    };

    /// What is amiss in a link is for fit_tables to report.
    void read_links() {
        for (const Table& table : world_.tables) {
            for (std::size_t row = 0;
                 table.type->role == Role::component && table.type->name == prefab_type && row < table.size(); ++row) {
                const Value link = row_value(table, row);
                const Result<std::string> name = link["name"].as<std::string>();
                if (link["whole"] == true || !name || !has_sound_overrides(link)) {
                    continue;
                }
                const Id id = table.ids[row];
                const Id root = link["root"].as<Id>().value_or(no_id);
                Part& part = parts_[id] = {*name,
                                           link["part"].as<std::string>().value_or(""),
                                           root != no_id ? root : id,
                                           {},
                                           find_prefab(state_, *name)};
                for_each_child(link["overrides"], [&](const Value& path, const PathStepView&) {
                    // Fields say for themselves that they are overridden, under whatever keys they have by now.
                    if (const std::string text = path.as<std::string>().value_or(""); text.find_first_of("-@/") == 0) {
                        part.overrides.insert(current_path(text));
                    }
                });
                part.source = part.prefab ? part.prefab->find(part.key) : nullptr;
                if (!part.prefab && state_.reports_missing_prefabs) {
                    problems_.warn_once(
                        concat("prefab ", *name),
                        {ErrorCode::not_found, concat("there is no prefab ", quote(*name),
                                                      ", so its instance has only what was saved, which is kept")},
                        {table.origin(row), id});
                }
            }
        }
        for (auto& [id, part] : parts_) {
            const auto root = parts_.find(part.root);
            if (part.key.empty() || root == parts_.end() || !root->second.key.empty() ||
                root->second.prefab_name != part.prefab_name) {
                part.root = id;
            }
            instances_[part.root].try_emplace(part.key, id);
        }
    }

    [[nodiscard]] std::string current_path(const std::string& path) const {
        const TableTypePtr type =
            path.front() == '-' ? Catalog::find(state_.schema.catalog().components, path.substr(1)) : nullptr;
        return type ? concat("-", type->name) : path;
    }

    void note_fields(Part& part, const OpenComponents::ByType& components) {
        for (const auto& [name, component] : components) {
            if (is_built_in(name)) {
                continue;
            }
            const FlatFields& flat_fields = flat_fields_.of(component.type);
            part.overrides.erase(concat("-", name));
            if (flat_fields.size() == 0) {
                part.overrides.insert(name);
            }
            for (std::size_t i = 0; i < flat_fields.size(); ++i) {
                std::string path = name;
                for (const std::string& key : flat_fields[i].path) {
                    path += concat(".", key);
                }
                if (find_field(component.fields, flat_fields[i].path) != nullptr) {
                    part.overrides.insert(std::move(path));
                }
            }
        }
    }

    void note_property(Property property) {
        const PropertyLookup rows{world_, property};
        for (auto& [id, part] : parts_) {
            if (rows.has(id)) {
                part.overrides.insert(concat("@", property_type(property)->name));
            }
        }
    }

    /// Parts that today's prefab no longer has go too, unless they or anything below them have something of their own.
    std::set<Id> stale_parts(OpenComponents& open) {
        std::set<Id> stale;
        for (const auto& [id, part] : parts_) {
            if (part.prefab && part.source == nullptr && part.overrides.empty() && open.entities[id].size() == 1) {
                stale.insert(id);
            }
        }

        for (const Table& table : world_.tables) {
            if (table.type->role == Role::component && !stale.empty()) {
                table.ids.for_each([&](std::size_t, Id id) { stale.erase(id); });
            }
        }
        const PropertyLookup parents{world_, Property::parent};
        world_.entities.for_each([&](std::size_t, Id id) {
            while (!stale.empty() && !stale.contains(id) && parents.has(id) &&
                   stale.erase(parents.row(id).get<Id>()) != 0) {
                id = parents.row(id).get<Id>();
            }
        });
        for (const auto& [id, part] : parts_) {
            if (part.prefab && part.source == nullptr && !stale.contains(id)) {
                problems_.warn(
                    {ErrorCode::not_found, concat("the prefab ", quote(part.prefab_name), " no longer has the part ",
                                                  quote(part.key), ", which is kept with only what was saved")},
                    {nowhere, id});
            }
        }
        return stale;
    }

    [[nodiscard]] static Table rows_of(Property property, const std::vector<std::pair<Id, Bytes>>& rows,
                                       const Table* before = nullptr) {
        TableBuilder builder{property_type(property)};
        for (std::size_t row = 0; before != nullptr && row < before->size(); ++row) {
            builder.copy_row(*before, row);
        }
        for (const auto& [id, bytes] : rows) {
            builder.out().put_bytes(bytes);
            builder.end_row(id);
        }
        return builder.finish();
    }

    /// For the properties that are looked up in one table.
    void append(Property property, const std::vector<std::pair<Id, Bytes>>& rows) {
        if (rows.empty()) {
            return;
        }
        Table longer = rows_of(property, rows, world_.find(property));
        std::erase_if(world_.tables, [&](const Table& table) { return table.type == longer.type; });
        world_.tables.push_back(std::move(longer));
    }

    bool add_new_parts() {
        FreshIds fresh;
        fresh.avoid(world_);
        const PropertyLookup named{world_, Property::name};
        std::vector<std::pair<Id, Bytes>> names;
        std::vector<std::pair<Id, Bytes>> parents;
        const auto give_name = [&](Id id, const PrefabRevision::Part& source) {
            if (!source.entity.name().empty()) {
                ByteWriter{names.emplace_back(id, Bytes{}).second}.put_string(source.entity.name());
            }
        };
        for (auto& [root, instance] : instances_) {
            const auto top = parts_.find(root);
            if (top == parts_.end() || !top->second.prefab || !top->second.key.empty()) {
                continue;
            }
            const Part& whole = top->second;
            // A level may say no more of an instance than its prefab.
            if (!named.has(root) && !whole.overrides.contains("@name")) {
                give_name(root, *whole.source);
            }
            for (const PrefabRevision::Part& source : whole.prefab->parts()) {
                if (instance.contains(source.key) || whole.overrides.contains(concat("/", source.key)) ||
                    !instance.contains(source.parent->key)) {
                    continue;
                }
                if (world_.entities.size() >= slot_count) {
                    problems_.stop(
                        {ErrorCode::limit_exceeded, concat("its prefabs make more entities than the ", slot_count,
                                                           " that EnTT's handles hold (KEEPSAKE_ENTT_ID_TYPE)")});
                    return false;
                }
                const Id id = instance[source.key] = fresh.next();
                world_.entities.push_back(id);
                parts_[id] = {whole.prefab_name, source.key, root, {}, whole.prefab, &source};
                give_name(id, source);
                parents.emplace_back(id, to_bytes({&instance[source.parent->key], sizeof(Id)}));
            }
        }
        append(Property::name, names);
        append(Property::parent, parents);
        world_.handles = parents.empty() ? std::move(world_.handles) : HandleState{};
        return !parents.empty();
    }

    void complete(Id id, const Part& part, OpenComponents::ByType& components) const {
        const Catalog& catalog = state_.schema.catalog();
        const auto component = [&](std::string_view name) -> OpenComponents::Component& {
            return components
                .try_emplace(std::string{name},
                             OpenComponents::Component{Catalog::find(catalog.components, name), Value::Object{}})
                .first->second;
        };
        Value& link = component(prefab_type).fields;
        merge_missing(link, Value::Object{{"name", part.prefab_name},
                                          {"part", part.key},
                                          {"root", part.root != id ? part.root : no_id}});
        link["overrides"] = Value::Array{part.overrides.begin(), part.overrides.end()};
        link["whole"] = true;
        if (part.source == nullptr) {
            return;
        }
        for (const auto& [name, fields] : part.source->components) {
            if (wants_(name) && !part.overrides.contains(concat("-", name))) {
                OpenComponents::Component& own = component(name);
                lay_under(*own.type->layout, own.fields, part.prefab->for_instance(fields, instances_.at(part.root)));
            }
        }
    }

    void complete_property(Property property) {
        const std::string path = concat("@", property_type(property)->name);
        std::vector<std::pair<Id, Bytes>> rows;
        for (const auto& [id, part] : parts_) {
            if (part.source != nullptr && part.source->properties.contains(property) &&
                !part.overrides.contains(path)) {
                rows.emplace_back(id, part.source->properties.at(property));
            }
        }
        if (!rows.empty()) {
            world_.tables.push_back(rows_of(property, rows));
        }
    }

    const SceneState& state_;
    SnapshotData& world_;
    FunctionRef<bool(std::string_view)> wants_;
    MigrationLog& log_;
    Problems& problems_;
    std::map<Id, Part> parts_;
    /// By the id of the root.
    std::map<Id, PrefabRevision::Instance> instances_;
    FlatFieldsCache flat_fields_;
};

} // namespace

bool complete_instances(const SceneState& state, SnapshotData& world, FunctionRef<bool(std::string_view)> wants,
                        MigrationLog& log, Problems& problems) {
    return Completer{state, world, wants, log, problems}.run();
}

} // namespace keepsake::detail
