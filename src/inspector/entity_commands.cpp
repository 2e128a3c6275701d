#include "inspector/entity_commands.hpp"

#include "inspector/field_text.hpp"

#include <keepsake/limits.hpp>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace keepsake::detail::panels {
namespace {

using Entities = std::vector<Entity>;

/// Calls `visit` with the entity and all below it, and returns the count of levels.
std::size_t visit_subtree(Entity top, const std::function<void(Entity)>& visit) {
    std::size_t levels = 0;
    for (Entities level{top}; !level.empty(); ++levels) {
        for (const Entity entity : std::exchange(level, {})) {
            visit(entity);
            const Entities children = entity.children();
            level.insert(level.end(), children.begin(), children.end());
        }
    }
    return levels;
}

Result<void> check_depth(Entity parent, std::size_t levels_below) {
    std::size_t depth = levels_below;
    for (Entity above = parent; above; above = above.parent()) {
        ++depth;
    }
    if (const std::size_t limit = Limits{}.max_hierarchy_depth; parent && depth > limit) {
        return Error{ErrorCode::limit_exceeded,
                     "a save holds at most " + std::to_string(limit) + " entities below each other", parent.id()};
    }
    return {};
}

void destroy_all(const Entities& entities) {
    std::ranges::for_each(entities, &Entity::destroy);
}

Result<void> adopt(Session& session, const Entities& made) {
    if (Result<void> adopted = session.host->adopt(made); !adopted) {
        destroy_all(made);
        return adopted;
    }
    for (const Entity top : session.options.assign_guids ? made : Entities{}) {
        visit_subtree(top, [](Entity entity) { entity.set_guid(entity.guid() ? entity.guid() : Guid::random()); });
    }
    session.select(made, true);
    return {};
}

/// Whether it changed anything.
bool redirect_references(Value& value, const std::unordered_map<Id, Id>& copies) {
    bool is_changed = false;
    const auto redirect = [&](Value& part) { is_changed = redirect_references(part, copies) || is_changed; };
    if (const Id* id = value.get_if<Id>(); id != nullptr && copies.contains(*id)) {
        value = copies.at(*id);
        return true;
    }
    if (auto* object = value.get_if<Value::Object>()) {
        std::ranges::for_each(*object, redirect, &Value::Object::Member::second);
    } else if (auto* map = value.get_if<Value::Map>()) {
        for (auto& [key, entry] : map->entries) {
            redirect(key);
            redirect(entry);
        }
    } else if (auto* set = value.get_if<Value::Set>()) {
        std::ranges::for_each(set->elements, redirect);
    } else if (auto* array = value.get_if<Value::Array>()) {
        std::ranges::for_each(*array, redirect);
    }
    return is_changed;
}

/// A clone has followed the references within its own subtree. This does it for those between the subtrees.
Result<void> link_copies(const Entities& made, const Entities& originals) {
    Entities all_made;
    Entities all_originals;
    for (std::size_t top = 0; top < made.size(); ++top) {
        visit_subtree(made[top], [&](Entity entity) { all_made.push_back(entity); });
        visit_subtree(originals[top], [&](Entity entity) { all_originals.push_back(entity); });
        // The game's listeners may have added children, and then only the tops are known to match.
        if (all_made.size() != all_originals.size()) {
            all_made = made;
            all_originals = originals;
            break;
        }
    }
    std::unordered_map<Id, Id> copies;
    for (std::size_t index = 0; index < all_made.size(); ++index) {
        copies.emplace(all_originals[index].id(), all_made[index].id());
    }
    for (const Entity entity : all_made) {
        for (const std::string& type : entity.components()) {
            if (Result<Value> fields = entity.read(type); fields && redirect_references(*fields, copies)) {
                if (const Result<EditReport> written = entity.write(type, *fields); !written) {
                    return written.error();
                }
            }
        }
    }
    return {};
}

/// A step such as "Delete Hero". `change` gets those of the entities that are not below another of them.
void edit_entities(Session& session, const std::vector<Id>& ids, const std::string& verb,
                   const std::function<Result<void>(const Entities&)>& change) {
    const std::unordered_set<Id> all{ids.begin(), ids.end()};
    Entities tops;
    for (const Id id : ids) {
        const Result<Entity> entity = session.entity(id);
        if (!entity) {
            session.report(entity.error());
            return;
        }
        Entity above = entity->parent();
        while (above && !all.contains(above.id())) {
            above = above.parent();
        }
        if (!above) {
            tops.push_back(*entity);
        }
    }
    if (!tops.empty()) {
        const std::string what = tops.size() == 1 ? entity_title(tops[0]) : counted(tops.size(), "entity", "entities");
        session.edit({.label = verb + ' ' + what, .reshapes = true}, [&] { return change(tops); });
    }
}

Result<void> check_move(Entity entity, Entity parent) {
    for (Entity above = parent; above; above = above.parent()) {
        if (above == entity) {
            return Error{ErrorCode::cycle, entity_title(entity) + " cannot go below itself", entity.id()};
        }
    }
    return check_depth(parent, visit_subtree(entity, [](Entity) {}));
}

} // namespace

void create_entity(Session& session, Id parent) {
    session.edit({.label = "Create entity", .reshapes = true}, [&]() -> Result<void> {
        const Result<Entity> above = parent == no_id ? Entity{} : session.entity(parent);
        if (Result<void> allowed = above ? check_depth(*above, 1) : above.error(); !allowed) {
            return allowed;
        }
        const Entity made = session.scene.create("Entity");
        made.set_parent(*above);
        return adopt(session, {made});
    });
}

void clone_entities(Session& session, const std::vector<Id>& ids) {
    edit_entities(session, ids, "Clone", [&](const Entities& originals) -> Result<void> {
        std::vector<Warning> warnings;
        Entities made;
        for (const Entity original : originals) {
            const Result<Entity> copy = original.clone({.warnings = &warnings});
            if (!copy) {
                destroy_all(made);
                return copy.error();
            }
            made.push_back(*copy);
        }
        if (Result<void> linked = made.size() > 1 ? link_copies(made, originals) : Result<void>{}; !linked) {
            destroy_all(made);
            return linked;
        }
        session.note(warnings);
        return adopt(session, made);
    });
}

void destroy_entities(Session& session, const std::vector<Id>& ids) {
    edit_entities(session, ids, "Delete", [&](const Entities& tops) -> Result<void> {
        for (const Entity entity : tops) {
            // The game's listeners may have destroyed it with an earlier one.
            if (entity) {
                session.host->destroy(entity);
            }
        }
        return {};
    });
}

void move_entities(Session& session, const std::vector<Id>& ids, Landing landing, Id target) {
    edit_entities(session, ids, "Move", [&](const Entities& tops) -> Result<void> {
        const Result<Entity> other = target == no_id ? Entity{} : session.entity(target);
        if (!other) {
            return other.error();
        }
        const Entity parent = *other && landing != Landing::inside ? other->parent() : *other;
        for (const Entity entity : tops) {
            if (Result<void> allowed = check_move(entity, parent); !allowed) {
                return allowed;
            }
        }
        // Each of the later ones goes after the one before it.
        Entity beside = *other;
        for (const Entity entity : tops) {
            std::size_t index = SIZE_MAX;
            if (parent && landing != Landing::inside) {
                Entities siblings = parent.children();
                const bool is_after = landing == Landing::after || entity != tops.front();
                if (entity != beside) {
                    std::erase(siblings, entity);
                }
                index = static_cast<std::size_t>(std::ranges::find(siblings, beside) - siblings.begin()) +
                        (is_after && entity != beside ? 1 : 0);
            }
            if (!entity.set_parent(parent, index)) {
                return Error{ErrorCode::cycle, entity_title(entity) + " cannot go there", entity.id()};
            }
            beside = entity;
        }
        session.select(tops, true);
        return {};
    });
}

} // namespace keepsake::detail::panels
