#include "operations/carried_shared.hpp"

#include "layout/forms.hpp"
#include "schema/object_writer.hpp"
#include "snapshot/rewrite_rows.hpp"
#include "snapshot/row_editor.hpp"

#include <set>

namespace keepsake::detail {

namespace {

struct HeldObjects {
    std::map<std::uint64_t, std::shared_ptr<void>> owners;
    /// The fields in which a copy differed from the start, as after a migration of the object alone.
    std::set<std::pair<std::uint64_t, std::string>> foreign_fields;
};

/// Visits each field that a carried copy and the live object both have.
class CarriedCopies final : private RowEditor {
public:
    using Visit = FunctionRef<void(std::uint64_t key, const std::string& field, Value& carried, const Value& live)>;

    CarriedCopies(const SceneState& state, Visit visit) : RowEditor{has_shared}, state_{state}, visit_{visit} {}

    void visit_all(SnapshotData& world) {
        for (Table& table : world.tables) {
            if ((table.type->layout->content & has_shared) != 0 &&
                state_.schema.find(table.type->role, table.type->name) == nullptr) {
                visit_as_values(table);
            } else if (may_have_shared_values(table)) {
                edit(table);
            }
        }
    }

private:
    void visit_as_values(Table& table) {
        has_visited_ = false;
        std::optional<Table> edited = rewrite_rows(table, table.type, [this](Value& row) { edit_carried(row); });
        if (edited && has_visited_) {
            table = std::move(*edited);
        }
    }

    /// Null if the object cannot be written.
    const Value& value_of(std::uint64_t key, const Pointee& object) {
        const auto [known, is_new] = values_.try_emplace(key);
        if (is_new) {
            Bytes bytes;
            ByteWriter out{bytes};
            const auto id_of = [&](entt::entity handle) { return state_.ids.id_of(handle); };
            const Limits limits;
            ObjectWriter writer{out, id_of, state_.shared, limits};
            writer.write_only_keys();
            if (writer.write(*object.codec, object.object)) {
                ByteReader in{out.since(0)};
                known->second = read_as_value(*object.codec->layout, in);
            }
        }
        return known->second;
    }

    void edit_shared_value(Value& copy, std::uint64_t key) override {
        const SharedObject object = state_.shared.find(key);
        if (!object.owner || object.codec == nullptr || object.base_type != nullptr) {
            return;
        }
        const Layout& layout = *object.codec->layout;
        const Value& live = value_of(key, object);
        const auto visit = [&](const std::string& field, const Layout& part, Value* carried, const Value* own) {
            if (carried != nullptr && own != nullptr && (part.content & has_shared) == 0) {
                has_visited_ = true;
                visit_(key, field, *carried, *own);
            }
        };
        if (layout.kind != Kind::structure) {
            return visit({}, layout, copy.find(shared_content_key), live.is_null() ? nullptr : &live);
        }
        const bool is_derived = copy.contains("value") && std::as_const(copy)["type"] == layout.name;
        Value& members = is_derived ? copy["value"] : copy;
        for (const Field& field : layout.fields) {
            visit(field.key, *field.layout, members.find(field.key), live.find(field.key));
        }
    }

    const SceneState& state_;
    Visit visit_;
    std::map<std::uint64_t, Value> values_;
    bool has_visited_ = false;
};

} // namespace

void hold_carried_objects(SceneState& state, SnapshotData& world, bool forgets_earlier) {
    if (state.shared.empty()) {
        return;
    }
    HeldObjects& held = state.feature<HeldObjects>();
    if (forgets_earlier) {
        held = {};
    }
    const auto hold = [&](std::uint64_t key, const std::string& field, const Value& carried, const Value& live) {
        held.owners.emplace(key, state.shared.find(key).owner);
        if (carried != live) {
            held.foreign_fields.emplace(key, field);
        }
    };
    CarriedCopies{state, hold}.visit_all(world);
}

void refresh_carried_objects(const SceneState& state, SnapshotData& world) {
    if (state.shared.empty()) {
        return;
    }
    const auto* held = state.find_feature<HeldObjects>();
    const auto refresh = [&](std::uint64_t key, const std::string& field, Value& carried, const Value& live) {
        if (held == nullptr || !held->foreign_fields.contains({key, field})) {
            carried = live;
            world.may_dangle = true;
        }
    };
    CarriedCopies{state, refresh}.visit_all(world);
}

} // namespace keepsake::detail
