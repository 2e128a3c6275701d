#include "clone/clone_map.hpp"

#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "layout/value_codec.hpp"
#include "snapshot/shared_keys.hpp"

namespace keepsake::detail {

CloneMap::CloneMap(const ClonePairs& pairs, Problems& problems)
    : RowEditor{has_references | has_shared | (pairs.guids.empty() ? 0U : has_guids)}, pairs_{pairs},
      problems_{problems} {
    for (std::size_t source = 0; !pairs.guids.empty() && source < pairs.sources.size(); ++source) {
        if (const Guid guid = pairs.from.scene.entity(pairs.sources[source]).guid()) {
            sources_by_guid_.emplace(guid, source);
        }
    }
}

Place CloneMap::subject_place(Path path) const {
    return {.entity = pairs_.from.ids.id_of(pairs_.sources[source_]),
            .subject = std::string{subject_},
            .path = std::move(path)};
}

void CloneMap::warn_of_outsider(Id id) {
    ++tally_.changed;
    ++tally_.lost;
    // Every round would say the same.
    if (first_ == 0) {
        problems_.warn(
            {ErrorCode::dangling_reference,
             concat("refers to entity ", id, ", which is not copied to the other scene, so the copy does not")},
            subject_place(fields_ != nullptr ? fields_->path() : place().path));
    }
}

entt::entity CloneMap::target_of(entt::entity handle) {
    if (const std::size_t source = pairs_.sources.position_of(handle); source != pairs_.sources.size()) {
        const entt::entity target = pairs_.targets[first_ + source];
        ++tally_.changed;
        tally_.lost += target == entt::null ? 1 : 0;
        return target;
    }
    if (handle == entt::null || !pairs_.crosses_scenes()) {
        return handle;
    }
    warn_of_outsider(pairs_.from.ids.id_of(handle));
    return entt::null;
}

Id CloneMap::edit_reference(Id id) {
    if (stays_shared()) {
        return id;
    }
    const entt::entity handle = pairs_.from.ids.handle_of(id);
    if (pairs_.sources.position_of(handle) != pairs_.sources.size()) {
        const entt::entity target = target_of(handle);
        return target != entt::null ? pairs_.to.ids.id_of(target) : no_id;
    }
    if (!pairs_.crosses_scenes()) {
        return id;
    }
    warn_of_outsider(id);
    return no_id;
}

Guid CloneMap::edit_guid(const Guid& guid) {
    const auto found = sources_by_guid_.find(guid);
    if (stays_shared() || found == sources_by_guid_.end() || !pairs_.guids[first_ + found->second]) {
        return guid;
    }
    ++tally_.changed;
    return pairs_.guids[first_ + found->second];
}

std::uint64_t CloneMap::edit_shared_key(std::uint64_t key) {
    if (!pairs_.crosses_scenes()) {
        return key;
    }
    ++tally_.changed;
    salt_ = salt_ != 0 ? salt_ : new_shared_key();
    return key_of_copy(key, salt_, first_);
}

/// What is carried may hold the same object, and knows it by its key.
void CloneMap::note_copy(const void* original, void* copy, const std::shared_ptr<void>& owner) {
    if (const std::uint64_t key = pairs_.crosses_scenes() ? pairs_.from.shared.key_at(original) : 0; key != 0) {
        pairs_.to.shared.bind(edit_shared_key(key), {{nullptr, copy}, owner});
    }
}

void CloneMap::redirect(CloneShape shape, void* object, const Trail& trail, Tally& tally) {
    fields_ = &trail;
    tally_ = tally;
    if (shape == CloneShape::handle) {
        as<entt::entity>(object) = target_of(as<entt::entity>(object));
    } else if (shape == CloneShape::guid) {
        as<Guid>(object) = edit_guid(as<Guid>(object));
    } else if (shape == CloneShape::value) {
        edit(as<Value>(object), {});
    } else if (shape == CloneShape::carried_value) {
        edit_carried(as<Value>(object));
    } else if (shape == CloneShape::handle_value) {
        map_references(as<HandleValue>(object).value, [this](Id handle) {
            const entt::entity target = target_of(as_handle(bits_of(handle)));
            return target != entt::null ? Id{bits_of(target)} : no_id;
        });
    } else if (auto& entity = as<Entity>(object); entity != Entity{} && &entity.scene() == &pairs_.from.scene) {
        entity = pairs_.to.scene.entity(target_of(entity.handle()));
    }
    tally = tally_;
}

void CloneMap::redirect(UnknownData::UnknownPart& part) {
    fields_ = nullptr;
    if (part.known == nullptr) {
        edit(part.table);
        return;
    }
    Bytes& encoded = part.table.unknown_fields.front().fields;
    Value fields = decode_value(encoded);
    edit_carried(fields);
    encoded = encode_value(fields);
}

} // namespace keepsake::detail
