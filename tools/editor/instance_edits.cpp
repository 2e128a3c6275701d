// Edits of an instance, each written as the fewest overrides.

#include "instances.hpp"
#include "subtrees.hpp"
#include "values.hpp"

#include <keepsake/text.hpp>

#include <algorithm>
#include <set>

namespace editor {
namespace {

using Paths = std::set<std::string>;

/// Changes the list `overrides` of the entity's ks.Prefab.
ks::Result<void> edit_listed(ks::Entity entity, const std::function<void(Paths&)>& change) {
    ks::Result<ks::Value> link = entity.read(prefab_type);
    if (!link) {
        return link.error();
    }
    Paths before;
    for (const ks::Value& entry : elements_of(std::as_const(*link)["overrides"])) {
        before.insert(text_of(entry));
    }
    Paths after = before;
    change(after);
    if (after == before) {
        return {};
    }
    ks::Value::Set listed;
    listed.elements.assign(after.begin(), after.end());
    if (after.empty() && !link->contains("whole")) {
        link->erase("overrides");
    } else {
        (*link)["overrides"] = std::move(listed);
    }
    const ks::Result<ks::EditReport> written = entity.write(prefab_type, *link);
    return written ? ks::Result<void>{} : written.error();
}

/// A game's save lists each override, so that one stays even if it equals the prefab's value. A level need not.
bool lists_everything(const Instances::Link& link) {
    return link.fields.contains("whole");
}

Properties without_property(Properties own, const std::string& path) {
    return {own.active || path == "@inactive", own.enabled || path == "@disabled", path == "@tag" ? 0 : own.tag,
            path == "@updateOrder" ? 0 : own.update_order};
}

} // namespace

ks::Result<ks::EditReport> Instances::write(ks::Entity entity, const std::string& type, const ks::Value& fields,
                                            const ks::EditOptions& options) {
    const std::optional<Link> link = type.starts_with("ks.") ? std::nullopt : link_of(entity);
    if (!link || fields.kind() != ks::Value::Kind::object) {
        return entity.write(type, fields, options);
    }
    const Component* base = inherited(entity, *link, type);
    const std::uint32_t shown = version(entity, type);
    ks::Value own = ks::Value::Object{};
    if (shown == 0) {
        // A new component: what was removed comes back as the prefab has it, and defaults need no saying.
        const bool comes_back = link->base != nullptr && link->base->components.contains(type);
        if (ks::Result<void> listed = edit_listed(entity, [&](Paths& paths) { paths.erase('-' + type); });
            !listed || comes_back) {
            return listed ? ks::Result<ks::EditReport>{ks::EditReport{}} : listed.error();
        }
        const ks::Value defaults = schema_ ? schema_->defaults(type) : ks::Value{};
        for (const auto& [key, member] : members_of(fields)) {
            if (const ks::Value* usual = defaults.find(key); usual == nullptr || *usual != member) {
                own[key] = member;
            }
        }
    } else {
        own = entity.read(type).value_or({});
        const ks::Result<ks::Value> before = read(entity, type);
        if (ks::Result<void> added =
                before ? add_differences(own, *before, fields, {schema_, type, shown}) : before.error();
            !added) {
            return added.error();
        }
        if (own.empty() && !entity.has(type)) {
            return ks::EditReport{};
        }
    }
    ks::Result<ks::EditReport> written =
        base != nullptr ? write_component(entity, type, {own, base->version, base->nested_versions})
                        : entity.write(type, own, options);
    if (written && lists_everything(*link)) {
        std::vector<std::string> added;
        list_paths(own, {schema_, type, entity.version(type)}, type, added);
        if (ks::Result<void> listed =
                edit_listed(entity, [&](Paths& paths) { paths.insert(added.begin(), added.end()); });
            !listed) {
            return listed.error();
        }
    }
    return written;
}

bool Instances::remove(ks::Entity entity, const std::string& type) {
    const std::optional<Link> link = type.starts_with("ks.") ? std::nullopt : link_of(entity);
    const bool is_inherited =
        link && link->base != nullptr && link->base->components.contains(type) && !link->lists('-' + type);
    if (link && !edit_listed(entity, [&](Paths& paths) {
            std::erase_if(paths, [&](const std::string& path) { return is_within(path, type); });
            if (is_inherited) {
                paths.insert('-' + type);
            }
        })) {
        return false;
    }
    return entity.remove(type) || is_inherited;
}

void Instances::destroy(ks::Entity entity) {
    // Unless its root says that a part is gone, the game makes it again.
    for (const ks::Entity gone : with_all_below(entity)) {
        const std::optional<Link> link = link_of(gone);
        const ks::Entity root = link && !link->path.empty() ? root_of(gone) : ks::Entity{};
        if (root.has(prefab_type)) {
            static_cast<void>(edit_listed(root, [&](Paths& paths) {
                const std::string path = '/' + link->path;
                if (std::ranges::none_of(paths,
                                         [&](const std::string& above) { return is_within(path, above, '/'); })) {
                    paths.insert(path);
                }
            }));
        }
    }
    entity.destroy();
}

ks::Result<void> Instances::set_properties(ks::Entity entity, const Properties& wanted) {
    const std::optional<Link> link = link_of(entity);
    if (!link) {
        return InspectorHost::set_properties(entity, wanted);
    }
    const Properties shown = properties(entity);
    Properties own = InspectorHost::properties(entity);
    const ks::Result<void> listed = edit_listed(entity, [&](Paths& paths) {
        const auto set = [&](auto member, const char* path) {
            if (wanted.*member == shown.*member) {
                return;
            }
            own.*member = wanted.*member;
            const bool is_default = wanted.*member == Properties{}.*member;
            if (is_default ? link->base == nullptr || link->base->properties.*member != wanted.*member
                           : lists_everything(*link)) {
                paths.insert(path);
            } else {
                paths.erase(path);
            }
        };
        set(&Properties::active, "@inactive");
        set(&Properties::enabled, "@disabled");
        set(&Properties::tag, "@tag");
        set(&Properties::update_order, "@updateOrder");
    });
    return listed ? InspectorHost::set_properties(entity, own) : listed;
}

ks::Result<void> Instances::revert(ks::Entity entity, const std::string& path) {
    const std::optional<Link> link = link_of(entity);
    const std::string type = type_in(entity, path);
    if (!link || (type.empty() && !path.starts_with('@') && !link->lists(path))) {
        return InspectorHost::revert(entity, ks::printable(path));
    }
    if (path.starts_with('@')) {
        static_cast<void>(
            InspectorHost::set_properties(entity, without_property(InspectorHost::properties(entity), path)));
    } else if (!type.empty()) {
        ks::Value own = entity.read(type).value_or({});
        if (path != type && take_path(own, std::string_view{path}.substr(type.size() + 1)).is_null()) {
            return InspectorHost::revert(entity, ks::printable(path));
        }
        if (path == type || (own.empty() && inherited(entity, *link, type) != nullptr)) {
            entity.remove(type);
        } else if (const ks::Result<ks::EditReport> written = entity.write(type, own); !written) {
            return written.error();
        }
    }
    ks::Result<void> listed = edit_listed(entity, [&](Paths& paths) {
        std::erase_if(
            paths, [&](const std::string& entry) { return is_within(entry, path, path.starts_with('/') ? '/' : '.'); });
    });
    if (!listed || !path.starts_with('/')) {
        return listed;
    }
    const ks::Result<std::vector<ks::Entity>> parts = add_parts(entity);
    return parts ? ks::Result<void>{} : parts.error();
}

} // namespace editor
