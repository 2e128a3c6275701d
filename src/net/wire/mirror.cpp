#include "net/wire/mirror.hpp"

#include "base/text.hpp"
#include "delta/diff.hpp"
#include "layout/value_codec.hpp"
#include "snapshot/integrity.hpp"
#include "snapshot/references.hpp"

namespace keepsake::detail {
namespace {

template <class Visit>
void for_each_child_in(ByteView children, Visit visit) {
    ByteReader in{children};
    for (std::size_t left = in.count(sizeof(Id)); left != 0; --left) {
        visit(in.get<Id>());
    }
}

} // namespace

/// Gathers rows into a snapshot.
class Mirror::Side {
public:
    explicit Side(const Mirror& mirror) : mirror_{mirror} { world_.scene_version = mirror.scene_version_; }

    void add_entity(Id id) { world_.entities.push_back(id); }

    void add_row(Id id, TypeIndex type, ByteView row) {
        if (type == children_type) {
            families_.emplace(id, row);
        } else if (type == scene_name_type) {
            world_.name = ByteReader{row}.string().text();
        } else if (type == scene_data_type) {
            world_.data = decode_value(row);
        } else {
            const auto& [wire, table, column] = mirror_.types_.at(type);
            wire.add_row(row, id, builders_.try_emplace(table, mirror_.types_.at(table).wire.table).first->second);
            if (wire.unknown) {
                unknown_versions_[table] = *wire.unknown;
            }
        }
    }

    SnapshotData finish() {
        for (auto& [table, builder] : builders_) {
            world_.tables.emplace_back(builder.finish()).unknown_versions = unknown_versions_[table];
        }
        TableBuilder parents{property_type(Property::parent)};
        for (const auto& family : families_) {
            for_each_child_in(family.second, [&](Id child) { parents.add_row({&family.first, sizeof(Id)}, child); });
        }
        if (!families_.empty()) {
            world_.tables.push_back(parents.finish());
        }
        return std::move(world_);
    }

private:
    const Mirror& mirror_;
    SnapshotData world_;
    std::map<TypeIndex, TableBuilder> builders_;
    std::map<TypeIndex, NestedVersions> unknown_versions_;
    std::map<Id, ByteView> families_;
};

bool Mirror::expect(bool condition, std::string_view what) {
    if (!condition && verdict_) {
        verdict_ = Error{ErrorCode::malformed, std::string{what}};
    }
    return static_cast<bool>(verdict_);
}

Result<void> Mirror::load(const UpdateHeader& header, ByteReader& in) {
    *this = Mirror{limits_};
    for (TypeIndex i = 0; i < agreed_type_count; ++i) {
        types_.emplace(i, Known{agreed_types()[i], i, i});
    }
    held_[0] = {};
    const std::uint64_t version = in.varint();
    expect(version != 0 && version <= UINT32_MAX, "the scene's version is not valid");
    scene_version_ = static_cast<std::uint32_t>(version);
    is_loading_ = true;
    read(header, in);
    is_loading_ = false;
    entered_ = {};
    return verdict_;
}

Result<DeltaData> Mirror::apply(const UpdateHeader& header, ByteReader& in) {
    read(header, in);
    return verdict_ ? changes() : verdict_.error();
}

void Mirror::read(const UpdateHeader& header, ByteReader& in) {
    former_.clear();
    left_.clear();
    entered_.clear();
    last_change_.reset();
    expansion_ = {};
    if (header.has(with_types)) {
        read_types(in);
    }
    for (std::uint64_t next = 0; in.left() != 0 && verdict_; ++next) {
        const std::uint64_t head = in.varint();
        if (next += head >> 2; expect(next < UINT32_MAX, "an entity's index is too large")) {
            read_entry(static_cast<EntityIndex>(next), static_cast<EntryKind>(head & 3), in);
        }
    }
    if (expect(in.ok(), "it ends too early")) {
        settle_ids();
        settle_families();
    }
}

void Mirror::read_types(ByteReader& in) {
    for (std::size_t left = in.count(); left != 0 && verdict_; --left) {
        const std::uint64_t number = in.varint();
        std::optional<WireType> type = read_wire_type(in, limits_.value_or(Limits{}));
        const auto index = static_cast<TypeIndex>(number);
        if (!expect(type && number < most_wire_types && !types_.contains(index), "a type is not valid") || !type) {
            return;
        }
        Known known{std::move(*type), index, index};
        for (const auto& [number_of_other, other] : types_) {
            if (const TableType& table = *other.wire.table;
                table.name == known.wire.table->name && table.role == known.wire.table->role) {
                known.column = other.column;
                known.table = table.same_rows(*known.wire.table) ? other.table : known.table;
            }
        }
        types_.emplace(index, std::move(known));
    }
}

void Mirror::read_entry(EntityIndex index, EntryKind kind, ByteReader& in) {
    const auto [entry, is_new] = held_.try_emplace(index);
    Held& held = entry->second;
    if (!expect(is_new == (kind == EntryKind::enter) && (index != 0 || kind != EntryKind::leave),
                "an entity is not in view, or enters it twice")) {
        return;
    }
    if (kind == EntryKind::leave) {
        size_ -= held.rows.memory();
        left_.push_back(std::move(held));
        return static_cast<void>(held_.erase(entry));
    }
    if (kind == EntryKind::repeat) {
        if (expect(last_change_.has_value(), "there is no change to repeat") && last_change_) {
            read_row(index, held, last_change_->first, RowCode::change, in);
        }
        return;
    }
    if (kind == EntryKind::enter) {
        held.id = Id{in.varint()};
        entered_.push_back(index);
    }
    read_rows(index, held, in);
    seen_.clear();
    held.rows.for_each([&](const RowList::Row& row) { seen_.push_back(types_.at(row.type).column); });
    std::ranges::sort(seen_);
    expect(std::ranges::adjacent_find(seen_) == seen_.end(), "an entity has a component twice");
}

void Mirror::read_rows(EntityIndex index, Held& held, ByteReader& in) {
    // Each comes once, or an entry could make the client copy a large row again and again.
    seen_.clear();
    for (std::uint64_t code = 1; (code & 1) != 0 && verdict_;) {
        code = in.varint();
        const auto what = static_cast<RowCode>(code >> 1 & 3);
        const auto type = static_cast<TypeIndex>(code >> 3);
        if (what == RowCode::clear) {
            expect(seen_.empty(), "an entity is cleared too late");
            seen_.push_back(most_wire_types);
            RowList{held.rows}.for_each([&](const RowList::Row& row) { put(index, held, row.type, std::nullopt); });
        } else if (expect(code >> 3 == type && types_.contains(type) && std::ranges::count(seen_, type) == 0,
                          "a type is not known, or comes twice")) {
            seen_.push_back(type);
            if (what == RowCode::change) {
                last_change_ = {type, in.bytes(types_.at(type).wire.mask_size())};
            }
            read_row(index, held, type, what, in);
        }
    }
}

void Mirror::read_row(EntityIndex index, Held& held, TypeIndex type, RowCode code, ByteReader& in) {
    const WireType& wire = types_.at(type).wire;
    const std::optional<RowList::Row> before = held.rows.find(type);
    const bool is_of_scene = type == scene_name_type || type == scene_data_type || wire.table->role == Role::resource;
    if (!expect(in.ok(), "it ends too early") ||
        !expect(is_of_scene == (index == 0) && (before || code == RowCode::set), "a row does not fit its entity")) {
        return;
    }
    if (code == RowCode::remove) {
        return put(index, held, type, std::nullopt);
    }
    if (ByteWriter out{row_}; code == RowCode::change && before && last_change_) {
        read_row_change(wire, before->bytes, last_change_->second, in, out);
    } else {
        read_whole_row(wire, in, out);
    }
    if (expect(in.ok(), "a row is not valid") && limits_) {
        const std::uint64_t most = std::max(limits_->max_input_bytes, limits_->max_decompressed_bytes);
        verdict_ =
            size_ + row_.size() <= most && row_.size() <= UINT32_MAX
                ? check_wire_row(wire, row_, *limits_, expansion_)
                : Error{ErrorCode::limit_exceeded, concat("the world has more than the limit of ", most, " bytes")};
    }
    if (verdict_) {
        put(index, held, type, row_);
    }
}

void Mirror::put(EntityIndex index, Held& held, TypeIndex type, std::optional<ByteView> row) {
    const std::optional<RowList::Row> before = held.rows.find(type);
    // After a clear, the first note has what the row was.
    const auto is_noted = [&] {
        const auto own = std::ranges::equal_range(former_, index, {}, &Former::index);
        return std::ranges::find(own, type, &Former::type) != own.end();
    };
    if ((!is_loading_ || type == children_type) && !is_noted()) {
        former_.push_back({index, type, before ? std::optional{to_bytes(before->bytes)} : std::nullopt});
    }
    size_ -= held.rows.memory();
    row ? held.rows.set({type, 0, *row}) : held.rows.erase(type);
    size_ += held.rows.memory();
}

void Mirror::settle_ids() {
    for (const Held& gone : left_) {
        index_of_.erase(bits_of(gone.id));
    }
    for (const EntityIndex index : entered_) {
        if (const Id id = held_.at(index).id;
            expect(id != no_id && !index_of_.contains(bits_of(id)), "an id comes twice")) {
            index_of_.set(bits_of(id), index);
        }
    }
}

void Mirror::settle_families() {
    const auto release = [&](Id child) { parent_of_.erase(bits_of(child)); };
    for (const Held& gone : left_) {
        for_each_child_in(gone.rows.find(children_type).value_or(RowList::Row{}).bytes, release);
    }
    for (const auto& [index, type, row] : former_) {
        for_each_child_in(type == children_type && row ? ByteView{*row} : ByteView{}, release);
    }
    for (const auto& [index, type, row] : former_) {
        if (type != children_type) {
            continue;
        }
        const Held& parent = held_.at(index);
        for_each_child_in(parent.rows.find(children_type).value_or(RowList::Row{}).bytes, [&](Id child) {
            if (expect(index_of_.contains(bits_of(child)) && !parent_of_.contains(bits_of(child)),
                       "a child is not in view, or has two parents")) {
                parent_of_.set(bits_of(child), bits_of(parent.id));
            }
        });
    }
    for (const Held& gone : left_) {
        expect(index_of_.contains(bits_of(gone.id)) || !parent_of_.contains(bits_of(gone.id)),
               "a child has left the view, and not its family");
    }
}

Result<DeltaData> Mirror::changes() const {
    Side before{*this};
    Side after{*this};
    std::set<Id> replaced;
    for (const Held& gone : left_) {
        before.add_entity(gone.id);
        if (const std::optional<RowList::Row> children = gone.rows.find(children_type)) {
            before.add_row(gone.id, children_type, children->bytes);
        }
        if (index_of_.contains(bits_of(gone.id))) {
            replaced.insert(gone.id);
        }
    }
    std::ranges::for_each(entered_, [&](EntityIndex index) { after.add_entity(held_.at(index).id); });
    std::set<Id> families;
    for (const auto& [index, type, row] : former_) {
        const auto& [id, rows] = held_.at(index);
        if (row) {
            before.add_row(id, type, *row);
        }
        if (const std::optional<RowList::Row> now = rows.find(type)) {
            after.add_row(id, type, now->bytes);
        }
        // ESEngine unparents an entity whose update does not name its parent.
        if (type < children_type && parent_of_.contains(bits_of(id))) {
            families.insert(Id{parent_of_.find(bits_of(id))});
        }
    }
    for (const Id parent : families) {
        const auto index = static_cast<EntityIndex>(index_of_.find(bits_of(parent)));
        const auto own = std::ranges::equal_range(former_, index, {}, &Former::index);
        if (std::ranges::find(own, children_type, &Former::type) == own.end()) {
            const ByteView children = held_.at(index).rows.find(children_type).value_or(RowList::Row{}).bytes;
            before.add_row(parent, children_type, children);
            after.add_row(parent, children_type, children);
        }
    }
    const SnapshotData old_rows = before.finish();
    const SnapshotData new_rows = after.finish();
    if (replaced.empty()) {
        return make_delta(old_rows, new_rows, compare_snapshots(old_rows, new_rows), {});
    }
    // An id has passed to another entity, so the former goes before the latter comes.
    SnapshotData between = old_rows;
    between.entities = {};
    for (Table& table : between.tables) {
        keep_rows(table, [&](std::size_t row) {
            return !table.type->is(Property::parent) ||
                   (!replaced.contains(table.ids[row]) && !replaced.contains(ByteReader{table.row(row)}.get<Id>()));
        });
    }
    return compose(make_delta(old_rows, between, compare_snapshots(old_rows, between), {}),
                   make_delta(between, new_rows, compare_snapshots(between, new_rows), {}));
}

Result<SnapshotData> Mirror::world() const {
    Side all{*this};
    for (const auto& [index, held] : held_) {
        if (index != 0) {
            all.add_entity(held.id);
        }
        held.rows.for_each([&, id = held.id](const RowList::Row& row) { all.add_row(id, row.type, row.bytes); });
    }
    SnapshotData world = all.finish();
    if (limits_) {
        Problems problems{{.source = "the server", .limits = *limits_}};
        const IdIndex index{world.entities};
        check_membership(world, index, problems);
        check_hierarchy(world, problems);
        check_guids(world, problems);
        if (problems.failed()) {
            return word_problems(problems, world).errors.front();
        }
        world.may_dangle = true;
        drop_dangling(world, index, problems);
    }
    return world;
}

std::optional<Table> Mirror::component(Id id, FunctionRef<bool(std::string_view)> is_named) const {
    std::optional<Table> found;
    if (const std::uint64_t index = index_of_.find(bits_of(id)); index != NumberMap::absent) {
        held_.at(static_cast<EntityIndex>(index)).rows.for_each([&](const RowList::Row& row) {
            if (const WireType& wire = types_.at(row.type).wire;
                wire.table->role == Role::component && is_named(wire.table->name)) {
                found = wire.table_of(row.bytes, id);
            }
        });
    }
    return found;
}

} // namespace keepsake::detail
