#include "delta/map_ids.hpp"

#include "snapshot/references.hpp"

#include <algorithm>

namespace keepsake::detail {

void map_rows(Table& table, const RowChange& change, ReferenceMapper& mapper) {
    if (!table.type || !mapper.concerns(table)) {
        return;
    }
    const TableTypePtr type = table.type;
    const bool partial = std::exchange(table.partial, false);
    // A sparse row lies as a struct of its fields does.
    Layout chosen{.kind = Kind::structure, .content = type->layout->content};
    if (change.sparse && !type->is_dynamic()) {
        const FlatFields flat_fields{*type->layout};
        const FlatFields::Mask& mask = flat_fields.mask_of(change.fields);
        for (std::size_t i = 0; i < flat_fields.size(); ++i) {
            if (mask[i] != 0) {
                chosen.fields.push_back({flat_fields[i].path.back(), flat_fields[i].layout});
            }
        }
        table.type = std::make_shared<TableType>(TableType{type->role, type->name, type->version, {}, &chosen, {}, {}});
    }
    mapper.edit(table);
    table.type = type;
    table.partial = partial;
}

void map_references(DeltaData& delta, DeltaSide side, FunctionRef<Id(Id)> map) {
    Problems unheard{{}};
    ReferenceMapper mapper{map, unheard};
    for (RowChanges& changes : delta.rows) {
        map_rows(side == DeltaSide::after ? changes.after : changes.before, changes, mapper);
    }
    for (ValueChange& change : delta.values) {
        if (std::optional<Value>& value = side == DeltaSide::after ? change.after : change.before) {
            mapper.edit(*value, {});
        }
    }
}

void renumber(DeltaData& delta, const IdMap& new_ids) {
    const auto map = [&](Id id) { return id_after(new_ids, id); };
    const auto map_column = [&](IdColumn& ids) {
        for (std::size_t i = 0; i < ids.size(); ++i) {
            ids.set(i, map(ids[i]));
        }
    };
    map_references(delta, DeltaSide::after, map);
    map_references(delta, DeltaSide::before, map);
    map_column(delta.added);
    map_column(delta.removed);
    for (RowChanges& changes : delta.rows) {
        map_column(changes.after.ids);
        map_column(changes.before.ids);
    }
    for (Splice& splice : delta.splices) {
        splice.field.id = map(splice.field.id);
    }
    std::ranges::sort(delta.splices, {}, &Splice::field);
    for (Link& link : delta.links) {
        for (Id* id :
             {&link.child, &link.after.parent, &link.after.previous, &link.before.parent, &link.before.previous}) {
            *id = map(*id);
        }
    }
    for (const auto& [id, name] : std::exchange(delta.names, {})) {
        delta.names.emplace(map(id), name);
    }
}

} // namespace keepsake::detail
