#include "delta/patch.hpp"

#include "base/text.hpp"
#include "delta/loose_rows.hpp"
#include "delta/preconditions.hpp"
#include "delta/splices.hpp"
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
    void take(Table table) {
        indexes_.emplace_back(table.ids);
        tables_.push_back(std::move(table));
    }

    /// Without a type if there is none. Only a resource can change twice in one delta, so only its edit is looked at.
    [[nodiscard]] LooseRow find(Id id) const {
        if (id == no_id && !edits_.empty()) {
            return {edits_.back().type, to_bytes(bytes_of(edits_.size() - 1))};
        }
        for (std::size_t i = 0; i < tables_.size(); ++i) {
            if (const IdIndex::Position row = indexes_[i].find(id); row != IdIndex::absent) {
                return loose_row(tables_[i], row);
            }
        }
        return {};
    }

    void set(Id id, const LooseRow& row) {
        if (id == no_id) {
            edits_.clear();
            edited_.clear();
            rows_.clear();
        }
        rows_.insert(rows_.end(), row.bytes.begin(), row.bytes.end());
        edits_.push_back({row.type, rows_.size()});
        edited_.push_back(id);
    }

    /// Rows keep their table, and their place in it, where its layout can hold them.
    void close(SnapshotData& world) {
        const IdIndex edited{edited_};
        std::list<TableBuilder> builders;
        for (const Table& table : tables_) {
            TableBuilder& builder = builders.emplace_back(table.type);
            for (std::size_t row = 0; row < table.size(); ++row) {
                const IdIndex::Position edit = edited.find(table.ids[row]);
                if (edit == IdIndex::absent) {
                    builder.copy_row(table, row);
                } else if (edits_[edit].type && write(edit, builder)) {
                    edits_[edit].type = nullptr;
                }
            }
        }
        for (std::size_t edit = 0; edit < edits_.size(); ++edit) {
            if (edits_[edit].type &&
                std::ranges::none_of(builders, [&](TableBuilder& builder) { return write(edit, builder); })) {
                write(edit, builders.emplace_back(edits_[edit].type));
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
    struct Edit {
        /// Null for a removal, and once it is written.
        TableTypePtr type;
        /// Of its bytes in `rows_`.
        std::size_t end = 0;
    };

    [[nodiscard]] ByteView bytes_of(std::size_t edit) const {
        const std::size_t start = edit == 0 ? 0 : edits_[edit - 1].end;
        return ByteView{rows_}.subspan(start).first(edits_[edit].end - start);
    }

    /// False unless the builder's rows can hold exactly that.
    bool write(std::size_t edit, TableBuilder& builder) {
        const TableType& type = builder.type();
        const TableTypePtr& given = edits_[edit].type;
        if (type.same_rows(*given)) {
            builder.add_row(bytes_of(edit), edited_[edit]);
            return true;
        }
        const std::optional<Bytes> bytes =
            same_versions(type, *given) ? exact_row(*type.layout, mixer_.value_of({given, to_bytes(bytes_of(edit))}))
                                        : std::nullopt;
        if (bytes) {
            builder.add_row(*bytes, edited_[edit]);
        }
        return bytes.has_value();
    }

    std::vector<Table> tables_;
    std::vector<IdIndex> indexes_;
    std::vector<Edit> edits_;
    IdColumn edited_;
    Bytes rows_;
    RowMixer mixer_;
};

using TypeKey = std::pair<Role, std::string>;
using TablePositions = std::multimap<TypeKey, std::size_t>;

TablePositions positions_of_tables(const SnapshotData& world) {
    TablePositions positions;
    for (std::size_t i = 0; i < world.tables.size(); ++i) {
        positions.emplace(TypeKey{world.tables[i].type->role, world.tables[i].type->name}, i);
    }
    return positions;
}

class Patcher {
public:
    Patcher(SnapshotData& world, const DeltaData& delta, Problems& problems)
        : world_{world}, delta_{delta}, problems_{problems} {}

    void run() {
        for (const auto step : {&Patcher::entities, &Patcher::values, &Patcher::rows}) {
            if (!problems_.failed()) {
                (this->*step)();
            }
        }
        close_types();
        for (const auto step : {&Patcher::links, &Patcher::finish}) {
            if (!problems_.failed()) {
                (this->*step)();
            }
        }
    }

private:
    void require_entity(Id id) {
        if (!index_.contains(id)) {
            expected_.report_missing(id);
        }
    }

    /// An entity that has been edited since, or is another one, must not go in silence.
    void check_removed() {
        const TablePositions positions = positions_of_tables(world_);
        for (const RowChanges& changes : delta_.rows) {
            if (changes.operation != RowOperation::removed || !changes.before.type) {
                continue;
            }
            for (auto [at, end] = positions.equal_range({changes.type().role, changes.type().name}); at != end; ++at) {
                const Table& table = world_.tables[at->second];
                const IdIndex rows{table.ids};
                changes.after.ids.for_each([&](std::size_t row, Id id) {
                    if (removed_.contains(id) && rows.contains(id)) {
                        expected_.check_row(changes, row, true, [&] { return loose_row(table, rows.find(id)); });
                    }
                });
            }
        }
    }

    void entities() {
        check_removed();
        delta_.removed.for_each([&](std::size_t, Id id) { require_entity(id); });
        delta_.added.for_each([&](std::size_t, Id id) {
            if (index_.contains(id) && !removed_.contains(id)) {
                expected_.report_added_again(id);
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
        positions_ = positions_of_tables(world_);
    }

    /// Takes its tables out of the snapshot, and leaves their places without a type until all rows are done.
    OpenType& open(const TypeKey& key) {
        const auto [entry, is_new] = open_.try_emplace(key);
        for (auto [at, end] = positions_.equal_range(key); is_new && at != end; ++at) {
            entry->second.take(std::exchange(world_.tables[at->second], {}));
        }
        return entry->second;
    }

    void values() {
        for (const ValueChange& change : delta_.values) {
            Value scene = Value::Object{{"name", world_.name}, {"version", world_.scene_version}};
            Value& section = *std::array{&world_.data, &world_.metadata, &world_.unknown_keys,
                                         &scene}[static_cast<std::size_t>(change.section)];
            // ESEngine does not know which of its scene data are resources.
            const TypeKey key{Role::resource, change.key};
            if (const LooseRow resource =
                    change.section == Section::data && positions_.contains(key) ? open(key).find(no_id) : LooseRow{};
                resource.type) {
                open(key).set(no_id, change.after ? dynamic_row(*resource.type, *change.after) : LooseRow{});
                continue;
            }
            expected_.check_value(section.find(change.key), change);
            change.after ? static_cast<void>(section[change.key] = *change.after)
                         : static_cast<void>(section.erase(change.key));
            world_.name = scene["name"].as<std::string>().value_or("");
            world_.scene_version = scene["version"].as<std::uint32_t>().value_or(1);
        }
    }

    void row(const RowChanges& changes, std::size_t index, OpenType& rows) {
        const TableType& type = changes.type();
        const Id id = changes.after.ids[index];
        if (type.role != Role::resource) {
            require_entity(id);
        }
        if (type.role == Role::resource && world_.data.contains(type.name)) {
            rows.set(no_id, dynamic_row(type.role, type.name, world_.data.take(type.name)));
        }
        const LooseRow present = rows.find(id);
        if (!expected_.check_row(changes, index, present.type != nullptr, [&] { return LooseRow{present}; })) {
            return;
        }
        const LooseChange change = loose_change(changes, index);
        Result<LooseRow> row = change.operation == RowOperation::removed ? LooseRow{} : change.after;
        if (present.type && change.operation == RowOperation::updated) {
            row = mixer_.overlay(present, {}, change.after, change);
        }
        row ? rows.set(id, *row) : problems_.fail(row.error(), changes.after.place(index));
    }

    void rows() {
        for (const RowChanges& changes : delta_.rows) {
            OpenType* rows = nullptr;
            for (std::size_t index = 0; index < changes.after.size() && !problems_.failed(); ++index) {
                if (changes.operation != RowOperation::removed || !removed_.contains(changes.after.ids[index])) {
                    rows = rows != nullptr ? rows : &open({changes.type().role, changes.type().name});
                    row(changes, index, *rows);
                }
            }
        }
    }

    void close_types() {
        std::erase_if(world_.tables, [](const Table& table) { return !table.type; });
        for (; !open_.empty(); open_.erase(open_.begin())) {
            open_.begin()->second.close(world_);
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
    Preconditions expected_{delta_, true, problems_};
    IdIndex index_{world_.entities};
    const IdIndex removed_{delta_.removed};
    TablePositions positions_;
    std::map<TypeKey, OpenType> open_;
    RowMixer mixer_;
};

} // namespace

void patch_snapshot(SnapshotData& world, const DeltaData& delta, Problems& problems) {
    if (delta.splices.empty()) {
        return Patcher{world, delta, problems}.run();
    }
    DeltaData whole = delta;
    SnapshotFields fields{world};
    const Result<void> resolved = resolve_all_splices(whole, [&](const Splice& splice) { return fields.find(splice); });
    resolved ? Patcher{world, whole, problems}.run() : problems.stop(resolved.error());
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
    if (const DeltaData& data = DeltaAccess::data(delta); world.record && !data.goes_back()) {
        world.record = world.record->after_removing(world, data.removed);
    }
    patch_snapshot(world, DeltaAccess::data(delta), problems);
    return problems.failed() ? Result<Snapshot>{word_problems(problems, SnapshotAccess::stored(base)).errors.front()}
                             : patched;
}

} // namespace keepsake
