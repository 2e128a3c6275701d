#include "prefab/saving.hpp"

#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "layout/value_codec.hpp"
#include "prefab/library.hpp"
#include "scene/capture/capture.hpp"
#include "schema/object_writer.hpp"
#include "snapshot/flat_fields.hpp"
#include "snapshot/ranges.hpp"
#include "snapshot/row_value.hpp"

namespace keepsake::detail {
namespace {

class OverrideFinder {
public:
    OverrideFinder(SceneState& state, SnapshotData& world, const SaveOptions& options, Problems& problems)
        : state_{state}, world_{world}, options_{options}, problems_{problems} {}

    void run() {
        gather();
        for (const Property property : prefab_properties) {
            thin_property(property);
        }
        const PropertyLookup names{world_, Property::name};
        for (auto& [id, saved] : saved_) {
            if (saved.part != nullptr && !names.has(id) && !saved.part->entity.name().empty()) {
                note(saved, "@name");
            }
        }
        std::vector<Table> thin;
        for (Table& table : world_.tables) {
            const StoredType* type =
                table.type->role == Role::component ? state_.schema.find(Role::component, table.type->name) : nullptr;
            if (type != nullptr && !is_built_in(table.type->name)) {
                thin_component(*type, table, thin);
            }
        }
        std::ranges::move(thin, std::back_inserter(world_.tables));
        write_links();
    }

private:
    struct Saved {
        PrefabLink* link = nullptr;
        /// Null if the prefab is missing, or no longer has the part.
        const PrefabRevision::Part* part = nullptr;
        const PrefabRevision::Instance* instance = nullptr;
        std::set<std::string> overrides;
        std::set<std::string_view> components = {};
    };

    /// As a load will see it: a part whose root is not in the save stands alone.
    [[nodiscard]] Id root_of(Id id, const PrefabLink& link, const IdIndex& in_world) const {
        const auto* root = link.part.empty() ? nullptr : state_.registry.try_get<PrefabLink>(link.root);
        const bool belongs = root != nullptr && root->part.empty() && root->name == link.name &&
                             in_world.contains(state_.ids.id_of(link.root));
        return belongs ? state_.ids.id_of(link.root) : id;
    }

    void gather() {
        const IdIndex in_world{world_.entities};
        for (const auto [handle, link] : state_.registry.storage<PrefabLink>().reach()) {
            const Id id = state_.ids.id_of(handle);
            if (!in_world.contains(id)) {
                continue;
            }
            const bool has_revision = link.revision && link.revision->name() == link.name;
            PrefabRevision::Instance& instance = instances_[root_of(id, link, in_world)];
            Id& first = instance.try_emplace(link.part, id).first->second;
            first = std::min(first, id);
            Saved& saved = saved_
                               .emplace(id, Saved{&link, has_revision ? link.revision->find(link.part) : nullptr,
                                                  &instance, link.overrides})
                               .first->second;
            saved.overrides.insert(link.found.begin(), link.found.end());
        }
    }

    static void note(Saved& saved, const std::string& path) {
        if (saved.overrides.insert(path).second) {
            saved.link->found.insert(path);
        }
    }

    void thin_property(Property property) {
        const std::string path = concat("@", property_type(property)->name);
        const PropertyLookup rows{world_, property};
        for (auto& [id, saved] : saved_) {
            const bool in_prefab = saved.part != nullptr && saved.part->properties.contains(property);
            ByteReader row = rows.row(id);
            if (rows.has(id) != in_prefab ||
                (in_prefab && !same_bytes(row.bytes(row.left()), saved.part->properties.at(property)))) {
                note(saved, path);
            }
        }
        const auto table = std::ranges::find(world_.tables, property_type(property), &Table::type);
        if (table != world_.tables.end()) {
            static_cast<void>(take_rows(
                *table, [&](Id id) { return saved_.contains(id) && !saved_.at(id).overrides.contains(path); }));
        }
    }

    /// They leave gaps, so that a load can put them back in their places.
    Table take_rows(Table& table, FunctionRef<bool(Id)> wanted) const {
        TableBuilder taken{table.type};
        std::vector<Gap> gaps;
        auto next_gap = table.gaps.begin();
        std::size_t position = 0;
        for (std::size_t row = 0; row < table.size(); ++row, ++position) {
            for (; next_gap != table.gaps.end() && next_gap->position == position; ++position) {
                gaps.push_back(*next_gap++);
            }
            if (wanted(table.ids[row])) {
                taken.copy_row(table, row);
                gaps.push_back({position, bits_of(state_.ids.handle_of(table.ids[row]))});
            }
        }
        gaps.insert(gaps.end(), next_gap, table.gaps.end());
        Table rows = taken.finish();
        if (rows.size() != 0) {
            rows.unknown_versions = table.unknown_versions;
            keep_rows(table, [&](std::size_t row) { return !wanted(table.ids[row]); });
            table.gaps = world_.handles.slot_bits != 0 ? std::move(gaps) : std::vector<Gap>{};
        }
        return rows;
    }

    /// Of a struct as it is made. Without its prefab, that is what an instance has been given.
    Value default_fields(const StoredType& type) const {
        const Objects fresh = make_objects(*type.description, 1);
        Bytes bytes;
        ByteWriter out{bytes};
        const auto id_of = [](entt::entity) { return no_id; };
        if (!ObjectWriter{out, id_of, problems_.limits()}.write(*type.codec, fresh.get())) {
            return {};
        }
        ByteReader in{out.since(0)};
        return read_as_value(*type.table->layout, in);
    }

    static bool came_with_fields(const Saved& saved, const std::string& type) {
        const std::string prefix = concat(type, ".");
        const auto first = saved.link->overrides.lower_bound(prefix);
        return first != saved.link->overrides.end() && first->starts_with(prefix);
    }

    /// What the entity's component is held against; null if all of it is the entity's own.
    Value base_of(const StoredType& type, const Saved& saved) const {
        const std::string& name = type.table->name;
        if (saved.part == nullptr) {
            return came_with_fields(saved, name) ? default_fields(type) : Value{};
        }
        const auto given = saved.part->components.find(name);
        if (given == saved.part->components.end() || saved.overrides.contains(concat("-", name))) {
            return {};
        }
        const bool refers = (type.table->layout->content & (has_references | has_values)) != 0;
        return refers ? saved.link->revision->for_instance(given->second, *saved.instance) : given->second;
    }

    void thin_component(const StoredType& type, Table& table, std::vector<Table>& thin) {
        Table rows = take_rows(table, [&](Id id) { return saved_.contains(id); });
        warn_of_ranges(rows, problems_);
        const std::string& name = type.table->name;
        const FlatFields flat_fields{*type.table->layout};
        TableBuilder builder{dynamic_twin(rows)};
        rows.ids.for_each([&](std::size_t row, Id id) {
            Saved& saved = saved_.at(id);
            saved.components.insert(name);
            const Value base = base_of(type, saved);
            const Value whole = row_value(rows, row);
            if (base.is_null() && flat_fields.size() == 0) {
                note(saved, name);
            }
            Value own = Value::Object{};
            for (std::size_t i = 0; i < flat_fields.size(); ++i) {
                std::string path = name;
                for (const std::string& key : flat_fields[i].path) {
                    path += concat(".", key);
                }
                // By bytes, since -0 is not 0 and a NaN is itself.
                if (const Value* given = find_field(base, flat_fields[i].path);
                    given == nullptr ||
                    !same_bytes(encode_value(*given), encode_value(*find_field(whole, flat_fields[i].path)))) {
                    note(saved, path);
                }
                if (saved.overrides.contains(path)) {
                    copy_field(whole, flat_fields[i].path, own);
                }
            }
            merge_missing(own, decode_value(rows.unknown_fields_of(row)));
            if (!own.empty() || saved.overrides.contains(name)) {
                encode_value(own, builder.out());
                builder.end_row(id);
            }
        });
        if (Table overrides = builder.finish(); overrides.size() != 0) {
            thin.push_back(std::move(overrides));
        }
    }

    /// Of the prefab's components, the entity has had only those with overrides.
    void note_absences_without_prefab(Saved& saved) const {
        for (const StoredType& type : state_.schema.types()) {
            const std::string& name = type.table->name;
            if (type.table->role == Role::component && !saved.components.contains(name) &&
                is_listed(options_.components, name) &&
                (saved.link->overrides.contains(name) || came_with_fields(saved, name))) {
                note(saved, concat("-", name));
            }
        }
    }

    void note_absences(Saved& saved) const {
        for (const std::string_view name : saved.components) {
            saved.overrides.erase(concat("-", name));
        }
        for (const auto& [key, id] : *saved.instance) {
            saved.overrides.erase(concat("/", key));
        }
        if (saved.part == nullptr) {
            return note_absences_without_prefab(saved);
        }
        for (const auto& [name, fields] : saved.part->components) {
            if (!saved.components.contains(name) && is_listed(options_.components, name)) {
                note(saved, concat("-", name));
            }
        }
        // Not noted for good: a filter or a hook may have left the part out of this save only.
        for (const PrefabRevision::Part& part : saved.link->revision->parts()) {
            if (saved.link->part.empty() && !saved.instance->contains(part.key)) {
                saved.overrides.insert(concat("/", part.key));
            }
        }
    }

    void write_links() {
        const StoredType& type = *state_.schema.find(Role::component, prefab_type);
        const auto table = std::ranges::find(world_.tables, type.table, &Table::type);
        if (table == world_.tables.end()) {
            return;
        }
        TableBuilder builder{type.table};
        const auto id_of = [&](entt::entity handle) {
            return saved_.contains(state_.ids.id_of(handle)) ? state_.ids.id_of(handle) : no_id;
        };
        ObjectWriter writer{builder.out(), id_of, problems_.limits()};
        table->ids.for_each([&](std::size_t, Id id) {
            Saved& saved = saved_.at(id);
            note_absences(saved);
            const PrefabLink link{
                saved.link->name, saved.link->part, saved.link->root, std::move(saved.overrides), false, {}, {}};
            if (!writer.write(*type.codec, &link)) {
                problems_.fail(writer.fault().error, {nowhere, id});
            }
            builder.end_row(id);
        });
        std::vector<Gap> gaps = std::move(table->gaps);
        *table = builder.finish();
        table->gaps = std::move(gaps);
    }

    SceneState& state_;
    SnapshotData& world_;
    const SaveOptions& options_;
    Problems& problems_;
    std::map<Id, Saved> saved_;
    /// By the id of the root.
    std::map<Id, PrefabRevision::Instance> instances_;
};

} // namespace

bool has_instances(const SceneState& state) {
    const auto* links = std::as_const(state.registry).storage<PrefabLink>();
    return links != nullptr && !links->empty();
}

void keep_only_overrides(SceneState& state, SnapshotData& world, const SaveOptions& options, Problems& problems) {
    OverrideFinder{state, world, options, problems}.run();
}

} // namespace keepsake::detail
