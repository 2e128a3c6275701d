#include "inspector/session.hpp"

#include "inspector/field_text.hpp"

#include <keepsake/history.hpp>

#include <algorithm>

namespace keepsake::detail::panels {

Session::Session(Scene& inspected, InspectorOptions given)
    : scene{inspected}, options{std::move(given)}, types{inspected.schema(), options.schema_file} {}

void Session::later(Action action) {
    waiting_.emplace_back(panel, std::move(action));
}

void Session::run_waiting() {
    const Panel drawn = panel;
    for (const auto& [source, action] : std::exchange(waiting_, {})) {
        panel = source;
        action();
    }
    panel = drawn;
}

Typing::Taker Session::deferred(Typing::Taker taker) {
    return [this, source = panel, taker = std::move(taker)](const std::string& text) {
        waiting_.emplace_back(source, [taker, text] { taker(text); });
    };
}

void Session::finish_typing() {
    typing.finish();
    typing.drop();
    run_waiting();
}

bool Session::edit(const Edit& what, const std::function<Result<void>()>& change) {
    if (options.read_only) {
        return report(reject("the inspector is read-only"));
    }
    if (open_step_ && !(what.merges && what.label == open_step_->label)) {
        finish_step();
    }
    if (options.history != nullptr && !what.merges) {
        // What the game did since the last step is no part of this one. If that cannot be saved, this edit may be the
        // remedy, and otherwise the commit below says so.
        static_cast<void>(options.history->commit({}));
    }
    report({});
    if (const Result<void> done = change(); !done) {
        return report(done);
    }
    if (!open_step_) {
        open_step_ = what;
    }
    if (!what.stays_open) {
        finish_step();
    }
    changed(what.reshapes);
    return true;
}

void Session::finish_step() {
    if (const std::optional<Edit> what = std::exchange(open_step_, {}); what && options.history != nullptr) {
        if (const Result<void> step = options.history->commit(what->label, {.merge = what->merges}); !step) {
            notice = "The change is made, but is no undo step: " + step.error().message;
        }
    }
}

void Session::travel(const std::function<Result<ApplyReport>(History&)>& move) {
    if (options.history == nullptr || options.read_only) {
        return;
    }
    finish_step();
    const std::size_t before = options.history->position();
    const Result<ApplyReport> moved = move(*options.history);
    if (report(moved ? Result<void>{} : moved.error())) {
        note(moved->warnings);
    }
    const std::size_t after = options.history->position();
    if (pause) {
        std::ptrdiff_t rewinds = 0;
        for (std::size_t step = std::min(before, after); step < std::max(before, after); ++step) {
            rewinds += options.history->label(step) == rewind_label ? 1 : 0;
        }
        pause->travel(after < before ? -rewinds : rewinds);
    }
    if (moved || after != before) {
        changed(true);
    }
}

bool Session::report(const Result<void>& result) {
    error = result ? std::nullopt : std::optional{result.error()};
    notice.clear();
    message_panel = panel;
    return result.has_value();
}

void Session::note(const std::vector<Warning>& warnings) {
    for (const Warning& warning : warnings) {
        if (notice.empty() && warning.code != ErrorCode::unknown_type && warning.code != ErrorCode::unknown_field) {
            notice = warning.message;
        }
    }
}

void Session::select(std::span<const Entity> entities, bool reveal) {
    std::vector<Id> list;
    std::unordered_set<Id> set;
    for (const Entity entity : entities) {
        if (entity && &entity.scene() == &scene && set.insert(entity.id()).second) {
            list.push_back(entity.id());
        }
    }
    const Id id = list.empty() ? no_id : list.back();
    if (id != selection) {
        // The same field is about to show another entity's value.
        finish_typing();
    }
    selection = id;
    selected_list_ = std::move(list);
    selected_set_ = std::move(set);
    wants_reveal = reveal;
}

std::vector<Entity> Session::selected_entities() const {
    std::vector<Entity> entities;
    for (const Id id : selected_list_) {
        if (const Entity entity = scene.find(id)) {
            entities.push_back(entity);
        }
    }
    return entities;
}

std::vector<Id> Session::selected_ids() const {
    std::vector<Id> ids = selected_list_;
    std::erase_if(ids, [&](Id id) { return !scene.find(id); });
    return ids;
}

std::vector<Id> Session::with_selection(Id id) const {
    return is_selected(id) && scene.find(id) ? selected_ids() : std::vector{id};
}

Result<Entity> Session::entity(Id id) const {
    if (const Entity found = scene.find(id)) {
        return found;
    }
    return Error{ErrorCode::not_found, "entity " + id_text(id) + " is no longer there", id};
}

void Session::changed(bool reshapes) {
    ++revision;
    shape_revision += reshapes ? 1 : 0;
    if (options.on_change) {
        options.on_change();
    }
}

std::string id_text(Id id) {
    return '#' + std::to_string(static_cast<std::uint64_t>(id));
}

std::string entity_title(Entity entity) {
    return entity.name().empty() ? "Entity " + id_text(entity.id()) : display_text(entity.name());
}

} // namespace keepsake::detail::panels
