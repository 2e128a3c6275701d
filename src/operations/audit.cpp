// Scene::audit: what the world holds that no save would.

#include "base/text.hpp"
#include "clone/clone_components.hpp"
#include "schema/codec.hpp"
#include "schema/members.hpp"

#include <keepsake/text.hpp>

#include <algorithm>
#include <bit>

namespace keepsake {
namespace detail {
namespace {

class Audit {
public:
    explicit Audit(const SceneState& state) : state_{state}, schema_{state.schema.descriptions()} {}

    std::vector<Warning> run() && {
        for (const auto& [name, pool] : state_.registry().storage()) {
            check_pool(name, pool);
        }
        std::ranges::sort(found_, {}, &Warning::message);
        if (schema_.hierarchy && schema_.hierarchy->children) {
            check_families(*schema_.hierarchy);
        }
        for (const TypeDescription& type : schema_.types) {
            if (type.arrays != nullptr && !type.is_implied && !is_built_in(type.name)) {
                check_context(type);
                check_members(type);
            }
        }
        return std::move(found_);
    }

private:
    template <class... Parts>
    void report(const Parts&... parts) {
        found_.push_back({ErrorCode::not_saved, printable(concat(parts...))});
    }

    static bool is_librarys(entt::id_type name, const entt::sparse_set& pool) {
        return is_bookkeeping(name, pool) || name == entt::type_hash<Transient>::value() ||
               type_of(pool).name().find("keepsake::detail::") != std::string_view::npos;
    }

    [[nodiscard]] bool holds_no_more(entt::id_type pool) const {
        const auto is_it = [pool](const auto& engine) {
            return engine && engine->fallback.pool_id == pool && engine->holds_no_more;
        };
        return is_it(schema_.hierarchy) || is_it(schema_.identity);
    }

    /// A runtime type is so in all its pools. The engine's hierarchy and ids need no word while they hold nothing else.
    [[nodiscard]] bool is_accounted_for(entt::id_type name, const entt::sparse_set& pool) const {
        const ClonedType* known = state_.schema.clone_plans().find(name, type_of(pool).hash());
        if (known == nullptr) {
            return is_librarys(name, pool);
        }
        const TypeDescription& type = *known->description;
        return type.role == TypeRole::runtime ? !type.is_implied || holds_no_more(name) : type.pool_id == name;
    }

    void check_pool(entt::id_type name, const entt::sparse_set& pool) {
        if (pool.empty() || is_accounted_for(name, pool)) {
            return;
        }
        const auto is_saved = [&](entt::entity entity) {
            return entity != entt::tombstone && !transients_.contains(entity);
        };
        const auto count = std::ranges::count_if(handles_in(pool), is_saved);
        if (count == 0) {
            return;
        }
        const entt::id_type id = type_of(pool).hash();
        const auto described = std::ranges::find_if(
            schema_.types, [id](const TypeDescription& type) { return type.arrays != nullptr && type.type_id == id; });
        const std::string what = described != schema_.types.end() ? described->name : std::string{type_of(pool).name()};
        const std::string held = count_entities(static_cast<std::size_t>(count));
        if (name != id) {
            report(what, " is in the named pool ", name, " for ", held,
                   ", and is not saved there: list that pool with keepsake::named");
        } else if (described != schema_.types.end()) {
            report(what, " is a component of ", held,
                   ", and is described as something else, so it is not saved: use Schema::component");
        } else {
            report(what, " is a component of ", held,
                   ", and is not saved: use Schema::component, or Schema::runtime if that is meant");
        }
        found_.back().entity = state_.ids.id_of(*std::ranges::find_if(handles_in(pool), is_saved));
    }

    void check_families(const EngineHierarchy& engine) {
        const entt::sparse_set* pool = state_.registry().storage(engine.fallback.pool_id);
        if (pool == nullptr) {
            return;
        }
        entt::sparse_set listed;
        std::vector<entt::entity> children;
        std::vector<entt::entity> with_parent;
        std::vector<entt::entity> alone;
        for (const entt::entity entity : handles_in(*pool)) {
            if (entity == entt::tombstone) {
                continue;
            }
            children.clear();
            engine.children(state_.scene.entity(entity), pool->value(entity), children);
            for (const entt::entity child : children) {
                if (const Entity below = state_.scene.entity(child);
                    below && below.parent().handle() == entity && !listed.contains(child)) {
                    listed.push(child);
                }
            }
            if (state_.scene.entity(entity).parent()) {
                with_parent.push_back(entity);
            } else if (children.empty() && !transients_.contains(entity)) {
                alone.push_back(entity);
            }
        }
        std::erase_if(with_parent, [&](entt::entity entity) { return listed.contains(entity); });
        const TypeDescription& type =
            *state_.schema.clone_plans().find(engine.fallback.pool_id, engine.fallback.type_id)->description;
        report_of(with_parent, type.name,
                  ", whose parent does not list it as a child, so a clone or a prefab of the parent may lack it");
        if (type.is_implied && engine.holds_no_more) {
            report_of(alone, type.name,
                      " with neither parent nor children, and is not saved there: use Schema::component, or "
                      "Schema::runtime if that is meant");
        }
    }

    static std::string count_entities(std::size_t count) { return concat(count, count == 1 ? " entity" : " entities"); }

    void report_of(Handles entities, std::string_view type, std::string_view finding) {
        if (!entities.empty()) {
            report(type, " is a component of ", count_entities(entities.size()), finding);
            found_.back().entity = state_.ids.id_of(entities.front());
        }
    }

    void check_context(const TypeDescription& type) {
        const auto is_of_type = [&](const TypeDescription& other) {
            return other.is_in_context != nullptr && other.type_id == type.type_id;
        };
        const auto saves_it = [&](const TypeDescription& other) {
            return other.resource != nullptr && other.pool_id == type.type_id;
        };
        if (type.is_in_context(state_.registry()) && &*std::ranges::find_if(schema_.types, is_of_type) == &type &&
            std::ranges::none_of(schema_.types, saves_it)) {
            report(type.name, " is in the registry's context, and is not saved there: use Schema::resource");
        }
    }

    void check_members(const TypeDescription& type) {
        if (type.member_check == MemberCheck::none || (!type.defines_type && type.fields.empty()) ||
            std::ranges::any_of(type.fields, &FieldDescription::is_whole)) {
            return;
        }
        const Objects sample = make_objects(type, 1);
        const std::vector<MemberPlace> listed = listed_members(schema_, type, sample.get());
        for (const MemberDescription* member : members_left(type, type.members, listed, sample.get())) {
            report(type.name, ".", name_of(*member),
                   " is not saved: list it as a field, with keepsake::unsaved if that is meant");
        }
        const auto is_member = [](const FieldDescription& field) { return field.cloning.locate != nullptr; };
        if (type.member_check != MemberCheck::by_name && std::ranges::all_of(type.fields, is_member)) {
            check_gaps(type, listed);
        }
    }

    /// Without names, bytes that no field covers tell of a member, unless they could be padding.
    void check_gaps(const TypeDescription& type, std::vector<MemberPlace> listed) {
        listed.push_back({type.binding->size, 0});
        std::size_t end = 0;
        bool has_padding = false;
        for (const auto [offset, size] : listed) {
            if (offset > end && offset - end >= std::min(type.alignment, std::size_t{1} << std::countr_zero(offset))) {
                report(type.name, " has a member in bytes ", end, " to ", offset - 1,
                       " that is not saved: list it as a field, with keepsake::unsaved if that is meant",
                       type.member_check == MemberCheck::needs_header
                           ? "; include <keepsake/reflect.hpp> where it is described to get the name"
                           : "");
                return;
            }
            has_padding = has_padding || offset > end;
            end = std::max(end, offset + size);
        }
        if (has_padding && type.member_check == MemberCheck::needs_header) {
            report(type.name, " may have a member that is not saved: include <keepsake/reflect.hpp> where it is "
                              "described to be sure");
        }
    }

    const SceneState& state_;
    const SchemaState& schema_;
    const entt::sparse_set transients_ = state_.transients();
    std::vector<Warning> found_;
};

} // namespace
} // namespace detail

std::vector<Warning> Scene::audit() const {
    return detail::Audit{*state_}.run();
}

} // namespace keepsake
