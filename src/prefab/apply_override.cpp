// Moves overrides from an instance into its prefab.

#include "base/text.hpp"
#include "prefab/instance_capture.hpp"
#include "prefab/part_matching.hpp"
#include "prefab/scene_prefabs.hpp"
#include "snapshot/row_editor.hpp"

#include <keepsake/prefabs.hpp>

namespace keepsake {

using namespace detail;

namespace {

/// Carries overrides from an instance to a copy of its prefab.
class OverrideCarrier final : private RowEditor {
public:
    OverrideCarrier(Entity entity, const PrefabRevision& prefab, const PrefabSource& copy)
        : RowEditor{has_references | has_guids}, entity_{entity}, base_{*prefab.base()}, copies_(base_.parts().size()) {
        for (const auto& [handle, part] : copy.former_parts) {
            copies_[static_cast<std::size_t>(part - base_.parts().data())] = copy.root.scene().entity(handle);
        }
        for (const entt::entity handle : parts_of_instance(state_, entity.handle())) {
            const Entity part = entity.scene().entity(handle);
            if (const Entity twin = copy_of(part, part.get<PrefabLink>().part())) {
                twins_.emplace(part.id(), twin);
                guids_.emplace(part.guid(), twin.guid());
            }
        }
        guids_.erase(Guid{});
    }

    Result<void> carry(std::span<const std::string> paths) {
        const auto twin = twins_.find(entity_.id());
        if (twin == twins_.end()) {
            return Error{ErrorCode::not_found, "the prefab no longer has this part"};
        }
        const Overrides wanted(paths.begin(), paths.end());
        for (const StoredType& type : state_.schema.types()) {
            if (type.table->role == Role::component && has_path(wanted, type.table->name)) {
                if (Result<void> carried = carry_fields(*type.table, wanted, twin->second); !carried) {
                    return carried;
                }
            }
        }
        for (const std::string& text : paths) {
            const auto [kind, subject] = OverridePath::parse(text);
            if (kind == OverrideKind::removal) {
                twin->second.remove(subject);
            } else if (kind == OverrideKind::destroyed_part) {
                copy_of(entity_, subject).destroy();
            } else if (kind == OverrideKind::property) {
                carry_property(subject, twin->second);
            }
        }
        return {};
    }

private:
    /// The copy of the part that has this path in the entity's own state of the prefab.
    Entity copy_of(Entity entity, std::string_view path) {
        auto& link = entity.get<PrefabLink>();
        state_.feature<ScenePrefabs>().number_of(link);
        const PrefabBase& then = *link.kind->base;
        std::size_t index = base_.find(path);
        if (&then != &base_ && then.origin() != PrefabBase::Origin::guess) {
            const auto [known, is_new] = matches_.try_emplace(&then);
            const PartMatches& matches = is_new ? known->second = match_parts(then, base_) : known->second;
            index = then.find(path) != nowhere ? matches[then.find(path)].index : nowhere;
        }
        return index != nowhere ? copies_[index] : Entity{};
    }

    Result<void> carry_fields(const TableType& type, const Overrides& wanted, Entity twin) {
        const Result<Value> own = entity_.read(type.name);
        Result<Value> fields = twin.has(type.name) ? twin.read(type.name) : Value{Value::Object{}};
        if (!own || !fields) {
            return !own ? own.error() : fields.error();
        }
        const OverridePieces pieces{type};
        const FlatFields::Mask chosen = pieces.overridden(wanted);
        for (std::size_t piece = 0; piece < pieces.fields().size(); ++piece) {
            if (chosen[piece] == 0) {
                continue;
            }
            Value field = *find_field(*own, pieces.fields()[piece].path);
            if (edit(field, {}); outsider_ != no_id) {
                return Error{ErrorCode::dangling_reference, concat(pieces.path(piece), " refers to entity ", outsider_,
                                                                   ", which is no part of the prefab")};
            }
            set_field(*fields, pieces.fields()[piece].path, &field);
        }
        const Result<EditReport> written = twin.write(type.name, *fields);
        return written ? Result<void>{} : written.error();
    }

    void carry_property(std::string_view name, Entity twin) const {
        const auto is = [&](Property property) { return property_type(property)->name == name; };
        is(Property::tag)            ? twin.set_tag(entity_.tag())
        : is(Property::update_order) ? twin.set_update_order(entity_.update_order())
        : is(Property::inactive)     ? twin.set_active(entity_.active())
        : is(Property::disabled)     ? twin.set_enabled(entity_.enabled())
                                     : twin.set_name(entity_.name());
    }

    Id edit_reference(Id id) override {
        const auto twin = twins_.find(id);
        outsider_ = twin == twins_.end() && entity_.scene().find(id) ? id : outsider_;
        return twin != twins_.end() ? twin->second.id() : no_id;
    }
    Guid edit_guid(const Guid& guid) override {
        const auto twin = guids_.find(guid);
        return twin != guids_.end() && twin->second ? twin->second : guid;
    }

    Entity entity_;
    SceneState& state_ = SceneState::of(entity_.scene());
    const PrefabBase& base_;
    /// By part.
    std::vector<Entity> copies_;
    std::map<const PrefabBase*, PartMatches> matches_;
    std::map<Id, Entity> twins_;
    std::map<Guid, Guid> guids_;
    Id outsider_ = no_id;
};

} // namespace

Result<void> Prefabs::apply(Entity entity, std::string_view path) {
    const RevisionPtr prefab = library_->find(prefab_of(entity));
    if (!prefab || SceneState::of(entity.scene()).feature<ScenePrefabs>().library != library_) {
        return Error{ErrorCode::invalid_argument, "the entity is no instance of a prefab of this library"};
    }
    std::vector<std::string> paths = overrides(entity);
    std::erase_if(paths, [&](const std::string& text) { return !is_within(text, path); });
    if (paths.empty()) {
        return path.empty() ? Result<void>{} : no_such_override(path);
    }
    // A prefab has all of a component or nothing of it.
    for (const StoredType& type : SceneState::of(entity.scene()).schema.types()) {
        if (const std::string& name = type.table->name;
            path != name && is_within(path, name) &&
            entity.get<PrefabLink>().kind->base_part().find(*type.table) == nowhere) {
            return apply(entity, name);
        }
    }

    Scene workshop{library_->schema};
    set_home(workshop, SceneState::of(entity.scene()).shared.scenes.home);
    const Result<PrefabSource> copy = library_->open(*prefab, workshop);
    const Result<void> carried = copy ? OverrideCarrier{entity, *prefab, *copy}.carry(paths) : copy.error();
    const Result<RevisionPtr> edited =
        carried ? PrefabRevision::make(library_->schema, prefab->name(), *copy) : carried.error();
    const Result<std::vector<Warning>> put = edited ? library_->put({&*edited, 1}) : edited.error();
    if (!put) {
        return put.error();
    }
    // The instance now gets from its prefab what it had of its own.
    Result<void> reverted = revert(entity, path);
    if (!reverted) {
        static_cast<void>(library_->put({&prefab, 1}));
    }
    return reverted;
}

} // namespace keepsake
