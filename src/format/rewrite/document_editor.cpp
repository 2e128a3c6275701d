#include "format/rewrite/document_editor.hpp"

#include "base/text.hpp"
#include "format/rewrite/entity_plan.hpp"
#include "format/rewrite/matching.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace keepsake::detail {
namespace {

/// As we write them.
constexpr std::array<std::pair<std::string_view, std::string_view>, 7> entity_defaults{{{"name", R"("")"},
                                                                                        {"tag", "0"},
                                                                                        {"active", "true"},
                                                                                        {"enabled", "true"},
                                                                                        {"updateOrder", "0"},
                                                                                        {"components", "[]"},
                                                                                        {"children", "[]"}}};

const std::string& key_of_member(const Counterparts& member) {
    return (member.written != nullptr ? member.written : member.after)->key;
}

Counterparts member_of(const Counterparts& objects, std::string_view key) {
    const auto find = [&](const TextNode* object) { return object != nullptr ? object->find(key) : nullptr; };
    return {find(objects.written), find(objects.before), find(objects.after)};
}

std::vector<Counterparts> match_registry(const Counterparts& registries) {
    return match_by_key(registries, [](const TextNode& entry) {
        return concat(entry.number("version").value_or(1), " ", entry.string("typeName"));
    });
}

/// Whether all three are the same kind of container, so that they can be edited item by item.
bool have_one_form(const Counterparts& value) {
    const auto& [written, before, after] = value;
    if (written->shape != after->shape || before->shape != after->shape) {
        return false;
    }
    if (after->is_array()) {
        return written->items.size() == before->items.size();
    }
    const std::string mark = after->string("__type");
    return after->is_object() && written->string("__type") == mark && before->string("__type") == mark &&
           after->reference() == nullptr;
}

class DocumentEditor {
public:
    DocumentEditor(const EditRequest& request, const EntityPlan& plan, std::set<std::uint64_t> stated_ids)
        : request_{request}, plan_{plan}, stated_ids_{std::move(stated_ids)}, out_{request.written} {}

    EditedText edit() {
        const Counterparts documents{&request_.written.root, &request_.before.root, &request_.after.root};
        out_.copy(0, documents.written->begin);
        request_.is_plain_data ? write_value(documents) : write_scene(documents);
        out_.copy(documents.written->end, request_.written.text.size());
        return {out_.take_text(), out_.dropped_comments()};
    }

    /// In the order of the result.
    [[nodiscard]] std::span<const std::uint64_t> ids() const noexcept { return ids_; }

private:
    void write_container(const TextNode* written, bool is_object, std::span<const Counterparts> items,
                         bool one_to_a_line, TextWriter::WriteValue write_item) {
        if (written != nullptr && written->shape != TextNode::Shape::scalar) {
            out_.write_items(*written, items, one_to_a_line, write_item);
        } else if (written != nullptr && items.empty()) {
            out_.copy(*written);
        } else {
            out_.write_new_items(is_object, items, one_to_a_line, write_item);
        }
    }

    void write_value(const Counterparts& value) {
        const auto& [written, before, after] = value;
        const auto write_item = [&](const Counterparts& item) { write_value(item); };
        const bool is_in_all = written != nullptr && before != nullptr && after != nullptr;
        if (after == nullptr || (is_in_all && stays(value))) {
            out_.copy(*written);
        } else if (!is_in_all || written->reference() != nullptr || !have_one_form(value)) {
            out_.write_new(*after);
        } else if (after->is_array()) {
            out_.write_items(*written, match_elements(value), false, write_item);
        } else {
            std::vector<Counterparts> members = match_members(value);
            std::erase_if(members, is_left_out);
            out_.write_items(*written, members, false, write_item);
        }
    }

    /// Whether the written text reads as the new value.
    [[nodiscard]] bool stays(const Counterparts& value) const {
        const TextNode* written = value.written->reference();
        if (written == nullptr) {
            return is_unchanged(value) && (!value.written->has_references || !have_one_form(value));
        }
        const TextNode* before = value.before->reference();
        const TextNode* after = value.after->reference();
        if (before == nullptr || after == nullptr) {
            // One that dangles must not catch a new entity.
            const std::optional<std::uint64_t> id = written->number("id");
            return is_unchanged(value) && !request_.clear_dangling && !(id && plan_.has(*id));
        }
        return is_unchanged(value) || (id_in(*before) == id_in(*after) && written->find("guid") == nullptr);
    }

    void write_scene(const Counterparts& documents) {
        const std::vector<TextNode>& entities = documents.written->list("entities");
        model_entity_ = entities.empty() ? nullptr : &entities.front();
        note_types(documents.after->list("entities"));
        note_written_versions(entities);
        const std::vector<Counterparts> types = plan_registry(member_of(documents, "componentTypeRegistry"));
        std::vector<Counterparts> resources = match_registry(member_of(documents, "resourceTypeRegistry"));
        std::erase_if(resources, is_removed);

        std::vector<Counterparts> members = match_members(documents);
        std::erase_if(members, [&](const Counterparts& member) {
            return key_of_member(member) == "componentTypeRegistry" ? member.written == nullptr && types.empty()
                                                                    : is_left_out(member);
        });
        out_.write_items(*documents.written, members, true, [&](const Counterparts& member) {
            const std::string& key = key_of_member(member);
            if (key == "entities") {
                write_entities(member.written, plan_.top_level());
            } else if (key == "componentTypeRegistry" || key == "resourceTypeRegistry") {
                write_container(member.written, false, key == "componentTypeRegistry" ? types : resources, true,
                                [&](const Counterparts& entry) { write_value(entry); });
            } else {
                write_value(member);
            }
        });
    }

    void note_types(const std::vector<TextNode>& entities) {
        for (const TextNode& entity : entities) {
            for (const TextNode& component : entity.list("components")) {
                used_types_.insert(component.string("type"));
            }
            note_types(entity.list("children"));
        }
    }

    void note_written_versions(const std::vector<TextNode>& entities) {
        for (const TextNode& entity : entities) {
            for (const TextNode& component : entity.list("components")) {
                omits_versions_ = omits_versions_ || component.find("version") == nullptr;
            }
            note_written_versions(entity.list("children"));
        }
    }

    /// A registry that lists every type goes on doing so. Another gains only what the components cannot say.
    std::vector<Counterparts> plan_registry(const Counterparts& registries) {
        std::vector<Counterparts> entries = match_registry(registries);
        const auto is_listed = [](const Counterparts& entry) {
            return entry.written != nullptr && entry.before != nullptr;
        };
        const bool is_complete =
            registries.written != nullptr &&
            std::cmp_equal(std::ranges::count_if(entries, is_listed), registries.before->items.size());
        std::erase_if(entries, [&](const Counterparts& entry) {
            const TextNode& known = entry.written != nullptr ? *entry.written : *entry.after;
            const bool is_used = used_types_.contains(known.string("typeName"));
            if (entry.written == nullptr) {
                return !is_complete && is_used && known.find("types") == nullptr;
            }
            return entry.after == nullptr && (entry.before != nullptr || !is_used);
        });
        for (const Counterparts& entry : entries) {
            const TextNode& known = entry.written != nullptr ? *entry.written : *entry.after;
            listed_versions_.try_emplace(known.string("typeName"), known.number("version").value_or(1));
        }
        return entries;
    }

    void write_entities(const TextNode* written, std::span<const Counterparts> entities) {
        write_container(written, false, entities, true, [&](const Counterparts& entity) { write_entity(entity); });
    }

    void write_entity(const Counterparts& entity) {
        const std::uint64_t id = ids_.emplace_back(id_in(*entity.after));
        const std::vector<Counterparts> children = plan_.nested_in(*entity.after);
        std::vector<Counterparts> members = match_members(entity);
        std::erase_if(members,
                      [&](const Counterparts& member) { return !has_member(entity, member, !children.empty()); });
        write_container(entity.written, true, members, is_spread(model_entity_), [&](const Counterparts& member) {
            const std::string& key = key_of_member(member);
            if (key == "children") {
                write_entities(member.written, children);
            } else if (key == "components") {
                write_components(member);
            } else if (key == "id" && stated_ids_.contains(id)) {
                out_.write_new(*member.after);
            } else {
                write_value(member);
            }
        });
    }

    /// Whether an object's first member starts a line.
    [[nodiscard]] static bool is_spread(const TextNode* object) {
        return object != nullptr && !object->items.empty() &&
               has_line_break(object->text.substr(0, object->items.front().start - object->begin));
    }

    [[nodiscard]] bool has_member(const Counterparts& entity, const Counterparts& member, bool has_children) const {
        const std::string& key = key_of_member(member);
        if (member.written != nullptr) {
            // The parent that a root names is not in the file, and must not turn up.
            const bool is_stale = key == "parentId" && member.after == nullptr && entity.written->number(key) &&
                                  (request_.clear_dangling || plan_.has(*entity.written->number(key)));
            return !is_removed(member) && !is_stale;
        }
        if (key == "id") {
            return entity.written == nullptr || stated_ids_.contains(id_in(*entity.after));
        }
        if (key == "parentId") {
            return plan_.states_parents() && !is_unchanged(member);
        }
        if (entity.written != nullptr) {
            return key == "children" ? has_children : !is_unchanged(member);
        }
        const bool is_default =
            std::ranges::count(entity_defaults, std::pair{std::string_view{key}, member.after->text}) != 0;
        return !is_default || (model_entity_ != nullptr && model_entity_->find(key) != nullptr && key != "children");
    }

    void write_components(const Counterparts& arrays) {
        std::vector<Counterparts> components =
            match_by_key(arrays, [](const TextNode& component) { return component.string("type"); });
        // One that is written but no content is ESEngine's Hierarchy.
        std::erase_if(components, [&](const Counterparts& component) {
            return component.after == nullptr && (component.before != nullptr || plan_.changes_hierarchy());
        });
        write_container(arrays.written, false, components, true, [&](const Counterparts& component) {
            component.after != nullptr ? write_component(component) : out_.copy(*component.written);
        });
    }

    void write_component(const Counterparts& component) {
        const auto listed = listed_versions_.find(component.after->string("type"));
        const bool needs_version =
            component.after->number("version") != (listed != listed_versions_.end() ? listed->second : 1);
        std::vector<Counterparts> members = match_members(component);
        std::erase_if(members, [&](const Counterparts& member) {
            return member.written == nullptr && member.after->key == "version"
                       ? !needs_version && (component.written != nullptr || omits_versions_)
                       : is_left_out(member);
        });
        write_container(component.written, true, members, false,
                        [&](const Counterparts& member) { write_value(member); });
    }

    const EditRequest& request_;
    const EntityPlan& plan_;
    std::set<std::uint64_t> stated_ids_;
    TextWriter out_;
    std::vector<std::uint64_t> ids_;
    /// New entities spell out the defaults that this one does.
    const TextNode* model_entity_ = nullptr;
    bool omits_versions_ = false;
    std::set<std::string> used_types_;
    /// What a component without a version is read as.
    std::map<std::string, std::uint64_t> listed_versions_;
};

} // namespace

EditedText edit_document(const EditRequest& request) {
    const EntityPlan plan{{&request.written.root, &request.before.root, &request.after.root}, request.written_ids};
    DocumentEditor draft{request, plan, {}};
    EditedText edited = draft.edit();
    // Which ids may stay unwritten depends on all of the text.
    const std::optional<TextTree> tree = TextTree::parse(edited.text);
    std::set<std::uint64_t> stated = tree ? ids_to_state(tree->root, draft.ids()) : std::set<std::uint64_t>{};
    return stated.empty() ? std::move(edited) : DocumentEditor{request, plan, std::move(stated)}.edit();
}

} // namespace keepsake::detail
