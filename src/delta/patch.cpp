#include "delta/patch.hpp"

#include "base/text.hpp"
#include "delta/loose_rows.hpp"
#include "snapshot/integrity.hpp"
#include "snapshot/references.hpp"
#include "snapshot/row_value.hpp"
#include "snapshot/value_to_row.hpp"

#include <list>

namespace keepsake {
namespace detail {
namespace {

/// The tables of one role and name, open for changes.
class OpenType {
public:
    /// Takes its tables out of the snapshot.
    OpenType(SnapshotData& world, Role role, std::string_view name) {
        for (Table& table : world.tables) {
            if (table.type && table.type->role == role && table.type->name == name) {
                tables_.push_back(std::exchange(table, {}));
            }
        }
        std::erase_if(world.tables, [](const Table& table) { return !table.type; });
        for (const Table& table : tables_) {
            indexes_.emplace_back(table.ids);
        }
    }

    /// Without a type if there is none.
    [[nodiscard]] LooseRow find(Id id) const {
        if (const auto edit = edits_.find(id); edit != edits_.end()) {
            return edit->second;
        }
        for (std::size_t i = 0; i < tables_.size(); ++i) {
            if (const IdIndex::Position row = indexes_[i].find(id); row != IdIndex::absent) {
                return loose_row(tables_[i], row);
            }
        }
        return {};
    }

    void set(Id id, LooseRow row) {
        if (edits_.insert_or_assign(id, std::move(row)).second) {
            order_.push_back(id);
        }
    }

    /// Rows keep their table, and their place in it, where its layout can hold them.
    void close(SnapshotData& world) {
        std::list<TableBuilder> builders;
        for (const Table& table : tables_) {
            TableBuilder& builder = builders.emplace_back(table.type);
            for (std::size_t row = 0; row < table.size(); ++row) {
                const auto edit = edits_.find(table.ids[row]);
                if (edit == edits_.end()) {
                    builder.copy_row(table, row);
                } else if (edit->second.type && write(edit->second, edit->first, builder)) {
                    edits_.erase(edit);
                }
            }
        }
        for (const Id id : order_) {
            const auto edit = edits_.find(id);
            if (edit != edits_.end() && edit->second.type && std::ranges::none_of(builders, [&](TableBuilder& builder) {
                    return write(edit->second, id, builder);
                })) {
                write(edit->second, id, builders.emplace_back(edit->second.type));
            }
        }
        std::size_t index = 0;
        for (TableBuilder& builder : builders) {
            Table table = builder.finish();
            table.stands_alone = world.is_plain_data;
            table.unknown_versions = index < tables_.size() && !table.unknown_fields.empty()
                                         ? tables_[index].unknown_versions
                                         : NestedVersions{};
            ++index;
            if (table.size() != 0) {
                world.tables.push_back(std::move(table));
            }
        }
    }

private:
    /// False unless the builder's rows can hold exactly that.
    bool write(const LooseRow& row, Id id, TableBuilder& builder) {
        const TableType& type = builder.type();
        const std::optional<Bytes> bytes = type.same_rows(*row.type) ? row.bytes
                                           : same_versions(type, *row.type)
                                               ? exact_row(*type.layout, mixer_.value_of(row))
                                               : std::nullopt;
        if (bytes) {
            builder.add_row(*bytes, id);
        }
        return bytes.has_value();
    }

    std::vector<Table> tables_;
    std::vector<IdIndex> indexes_;
    std::map<Id, LooseRow> edits_;
    std::vector<Id> order_;
    RowMixer mixer_;
};

class Patcher {
public:
    Patcher(SnapshotData& world, const DeltaData& delta, Problems& problems)
        : world_{world}, delta_{delta}, problems_{problems} {}

    void run() {
        for (const auto step :
             {&Patcher::entities, &Patcher::values, &Patcher::rows, &Patcher::links, &Patcher::finish}) {
            if (!problems_.failed()) {
                (this->*step)();
            }
        }
    }

private:
    void require_entity(Id id) {
        if (!index_.contains(id)) {
            problems_.fail(wrong_base("there is no such entity"), {nowhere, id});
        }
    }

    /// An entity that has been edited since, or is another one, must not go in silence.
    void check_removed(const RowChanges& changes) {
        if (changes.operation != RowOperation::removed || !changes.before.type) {
            return;
        }
        for (const Table& table : world_.tables) {
            if (table.type->role != changes.type().role || table.type->name != changes.type().name) {
                continue;
            }
            const IdIndex rows{table.ids};
            changes.after.ids.for_each([&](std::size_t row, Id id) {
                if (removed_.contains(id) && rows.contains(id) &&
                    !mixer_.agrees(loose_row(table, rows.find(id)), loose_change(changes, row))) {
                    problems_.fail(wrong_base("it has another old value"), changes.after.place(row));
                }
            });
        }
    }

    void entities() {
        for (const RowChanges& changes : delta_.rows) {
            check_removed(changes);
        }
        delta_.removed.for_each([&](std::size_t, Id id) { require_entity(id); });
        delta_.added.for_each([&](std::size_t, Id id) {
            if (index_.contains(id) && !removed_.contains(id)) {
                problems_.fail(wrong_base("it adds an entity that is there already"), {nowhere, id});
            }
        });
        if (problems_.failed()) {
            return;
        }
        // A document lists even an empty table among its types.
        std::erase_if(world_.tables, [&](const Table& table) {
            bool all_go = table.size() != 0;
            table.ids.for_each([&](std::size_t, Id id) { all_go = all_go && removed_.contains(id); });
            return all_go;
        });
        keep_entities(world_, [&](Id id) { return !removed_.contains(id); });
        delta_.added.for_each([&](std::size_t, Id id) {
            world_.entities.push_back(id);
            world_.handles = {};
        });
        index_ = IdIndex{world_.entities};
    }

    OpenType& open(Role role, const std::string& name) {
        return open_.try_emplace({role, name}, world_, role, name).first->second;
    }

    void values() {
        for (const ValueChange& change : delta_.values) {
            Value scene = Value::Object{{"name", world_.name}, {"version", world_.scene_version}};
            Value& section = *std::array{&world_.data, &world_.metadata, &world_.unknown_keys,
                                         &scene}[static_cast<std::size_t>(change.section)];
            // ESEngine does not know which of its scene data are resources.
            if (const LooseRow resource =
                    change.section == Section::data ? open(Role::resource, change.key).find(no_id) : LooseRow{};
                resource.type) {
                open(Role::resource, change.key)
                    .set(no_id, change.after ? dynamic_row(*resource.type, *change.after) : LooseRow{});
                continue;
            }
            if (!agrees(section.find(change.key), change, delta_)) {
                problems_.fail(wrong_base("it has another old value"),
                               {.subject = std::string{name_of(change.section)}, .path = {change.key}});
            }
            change.after ? static_cast<void>(section[change.key] = *change.after)
                         : static_cast<void>(section.erase(change.key));
            world_.name = scene["name"].as<std::string>().value_or("");
            world_.scene_version = scene["version"].as<std::uint32_t>().value_or(1);
        }
    }

    void row(const RowChanges& changes, std::size_t index) {
        const TableType& type = changes.type();
        const Id id = changes.after.ids[index];
        if (changes.operation == RowOperation::removed && removed_.contains(id)) {
            return;
        }
        if (type.role != Role::resource) {
            require_entity(id);
        }
        OpenType& rows = open(type.role, type.name);
        if (type.role == Role::resource && world_.data.contains(type.name)) {
            rows.set(no_id, dynamic_row(type.role, type.name, world_.data.take(type.name)));
        }
        const LooseRow present = rows.find(id);
        const LooseChange change = loose_change(changes, index);
        Result<LooseRow> row = change.operation == RowOperation::removed ? LooseRow{} : change.after;
        if (type.role != Role::property && (present.type != nullptr) == (change.operation == RowOperation::added)) {
            row = wrong_base(present.type ? "it is there already" : "it is not there");
        } else if (present.type && !mixer_.agrees(present, change)) {
            row = wrong_base("it has another old value");
        } else if (present.type && change.operation == RowOperation::updated) {
            row = mixer_.overlay(present, {}, change.after, change);
        }
        row ? rows.set(id, std::move(*row)) : problems_.fail(row.error(), changes.after.place(index));
    }

    void rows() {
        for (const RowChanges& changes : delta_.rows) {
            for (std::size_t index = 0; index < changes.after.size() && !problems_.failed(); ++index) {
                row(changes, index);
            }
        }
        for (auto& [key, type] : open_) {
            type.close(world_);
        }
    }

    void links() {
        std::vector<Link> links = delta_.links;
        std::erase_if(links, [&](const Link& link) {
            return !link.moved || (removed_.contains(link.child) && !index_.contains(link.child));
        });
        for (const Link& link : links) {
            require_entity(link.child);
            require_entity(link.after.parent != no_id ? link.after.parent : link.child);
        }
        if (links.empty()) {
            return;
        }
        Table parents = relink(world_.find(Property::parent), links);
        std::erase_if(world_.tables, [&](const Table& table) { return table.type == parents.type; });
        world_.tables.push_back(std::move(parents));
    }

    void finish() {
        std::erase_if(world_.tables, [](const Table& table) {
            return table.type->role == Role::property && table.size() == 0 && table.gaps.empty();
        });
        if (world_.is_plain_data && (world_.tables.size() != 1 || !world_.entities.empty() || !world_.data.empty())) {
            problems_.fail({ErrorCode::wrong_kind, "the delta is for a scene, and the base is plain data"});
            return;
        }
        Problems unheard{{}};
        world_.may_dangle = true;
        world_.distrust();
        drop_dangling(world_, index_, unheard);
        check_hierarchy(world_, problems_);
        check_guids(world_, problems_);
        if (world_.time) {
            world_.time = delta_.time;
            count_in_metadata(world_);
        }
    }

    SnapshotData& world_;
    const DeltaData& delta_;
    Problems& problems_;
    IdIndex index_{world_.entities};
    const IdIndex removed_{delta_.removed};
    std::map<std::pair<Role, std::string>, OpenType> open_;
    RowMixer mixer_;
};

} // namespace

void patch_snapshot(SnapshotData& world, const DeltaData& delta, Problems& problems) {
    Patcher{world, delta, problems}.run();
}

bool agrees(const Value* present, const ValueChange& change, const DeltaData& delta) {
    if (!delta.has_old_values || present == nullptr || !change.before) {
        return !delta.has_old_values || (present != nullptr) == change.before.has_value();
    }
    return *present == *change.before || has_reference(*present) || has_reference(*change.before);
}

} // namespace detail

Result<Snapshot> patch(const Snapshot& base, const Delta& delta, const PatchOptions& options) {
    using namespace detail;
    Problems problems{{.limits = options.limits}};
    Problems unheard{{}};
    Snapshot patched;
    SnapshotData& world = SnapshotAccess::overwrite(patched) = SnapshotAccess::stored(base);
    spell_out(world);
    drop_dangling(world, IdIndex{world.entities}, unheard);
    patch_snapshot(world, DeltaAccess::data(delta), problems);
    return problems.failed() ? Result<Snapshot>{word_problems(problems, SnapshotAccess::stored(base)).errors.front()}
                             : patched;
}

} // namespace keepsake
