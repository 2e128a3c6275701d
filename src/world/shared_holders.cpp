#include "world/shared_holders.hpp"

#include "schema/changed_fields.hpp"
#include "schema/object_references.hpp"
#include "snapshot/references.hpp"

namespace keepsake::detail {

SharedHolders::SharedHolders(SceneState& state) : state_{state} {
    for (SharedObject& object : state.shared.all()) {
        if ((object.codec->layout->content & (has_references | has_values)) != 0) {
            classes_[object.codec].objects.push_back(std::move(object));
        }
    }
    for (auto& [codec, found] : classes_) {
        TableBuilder rows{make_table_type(Role::component, codec->layout->name, 1, *codec->layout, nullptr)};
        for (SharedObject& object : std::exchange(found.objects, {})) {
            if (write_row(object, rows.out())) {
                rows.end_row(Id{found.objects.size()});
                found.objects.push_back(std::move(object));
            } else {
                rows.abandon_row();
            }
        }
        found.rows = rows.finish();
    }
}

bool SharedHolders::write_row(const Pointee& object, ByteWriter& out) const {
    const auto id_of = [this](entt::entity handle) { return state_.ids.id_of(handle); };
    // What is too deep for this cannot be committed either.
    const Limits limits{.max_nesting = 4 * Limits{}.max_nesting};
    ObjectWriter writer{out, id_of, state_.shared, limits};
    writer.write_only_keys();
    return writer.write(*object.codec, object.object);
}

void SharedHolders::for_each_reference(FunctionRef<void(Id)> visit) const {
    const auto note = [visit](Id id) {
        visit(id);
        return id;
    };
    Problems unheard{{}};
    for (const auto& [codec, found] : classes_) {
        Table rows = found.rows;
        ReferenceMapper{note, unheard}.edit(rows);
    }
}

bool SharedHolders::bring_to(const Pointee& object, ByteView wanted) const {
    Bytes bytes;
    ByteWriter present{bytes};
    if (!write_row(object, present)) {
        return false;
    }
    if (same_bytes(present.since(0), wanted)) {
        return true;
    }
    const auto handle_of = [this](Id id) { return state_.ids.handle_of(id); };
    SharedArrival others{&state_.shared};
    ObjectReader reader{handle_of, others, {.run_validators = false}};
    if (!has_fields_to_change(*object.codec)) {
        return reader.read_row(*object.codec, wanted, object.object);
    }
    std::vector<FieldChange> changes;
    find_changed_fields(*object.codec, present.since(0), wanted, changes);
    return std::ranges::all_of(changes, [&](const FieldChange& change) {
        return reader.read_step(*change.step, change.bytes, offset_by(object.object, change.owner));
    });
}

bool SharedHolders::rewrite(const ReferenceFinder& finder, FunctionRef<Id(Id)> new_id) const {
    const auto new_target = [&](entt::entity target) {
        const Id id = target != entt::null ? new_id(state_.ids.id_of(target)) : no_id;
        return id != no_id ? state_.ids.handle_of(id) : target;
    };
    bool are_all_written = true;
    for (const auto& [codec, found] : classes_) {
        TableBuilder picked{found.rows.type};
        for (const std::size_t row : finder.in(found.rows)) {
            picked.copy_row(found.rows, row);
        }
        Table wanted = picked.finish();
        Problems unheard{{}};
        ReferenceMapper{new_id, unheard}.edit(wanted);
        for (std::size_t row = 0; row < wanted.size(); ++row) {
            const SharedObject& object = found.objects[static_cast<std::size_t>(wanted.ids[row])];
            // In place where that can be done, which keeps what is unsaved.
            retarget_references(*codec, object.object, state_.shared.scenes, new_target);
            are_all_written = bring_to(object, wanted.row(row)) && are_all_written;
        }
    }
    return are_all_written;
}

} // namespace keepsake::detail
