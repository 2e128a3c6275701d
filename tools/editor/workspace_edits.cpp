#include "clipboard.hpp"
#include "moving.hpp"
#include "newcomers.hpp"
#include "workspace.hpp"

#include <keepsake/text.hpp>

namespace editor {
namespace {

std::string entity_count(std::size_t count) {
    return std::to_string(count) + (count == 1 ? " entity" : " entities");
}

std::string title_of(std::span<const ks::Entity> entities) {
    return entities.size() == 1 && !entities[0].name().empty() ? ks::printable(entities[0].name())
                                                               : entity_count(entities.size());
}

} // namespace

std::optional<Point> Workspace::pointer() const {
    const std::optional<Point>& at = view.pointer();
    const double step = view.fine_step();
    return at ? std::optional{Point{round_to(at->x, step), round_to(at->y, step)}} : std::nullopt;
}

double Workspace::nudge_step() {
    map.update();
    const auto [first, end] = map.markers_of(inspector.selected().id());
    return first != end && map.takes_fractions(*map.markers()[first].looks->position) ? view.fine_step() : 1;
}

void Workspace::step(const char* refusal, const Edit& edit, bool goes_on) {
    if (read_only_) {
        news = "This world is only shown, and cannot be edited";
        return;
    }
    inspector.finish_edit();
    map.update();
    const ks::Result<ks::Snapshot> before = scene_.capture();
    const ks::Result<std::string> label = before ? edit() : before.error();
    ks::Result<void> done = !label                ? label.error()
                            : history_ != nullptr ? history_->commit(*label, {.merge = goes_on})
                                                  : ks::Result<void>{};
    if (!done) {
        failure = {refusal, done.error()};
        if (const ks::Result<ks::RestoreReport> back = before ? scene_.restore(*before) : ks::RestoreReport{}; !back) {
            failure->error.message += "\nA part of it was done, and could not be taken back: " + back.error().message;
        }
    }
    inspector.refresh();
    changed();
}

void Workspace::move_selection(Point by, bool goes_on) {
    const std::vector<ks::Entity> selection = inspector.selection();
    step(
        "Cannot move",
        [&]() -> ks::Result<std::string> {
            const ks::Result<void> moved = move_by(map, level, selection, by);
            return moved ? ks::Result<std::string>{"Move " + title_of(selection)} : moved.error();
        },
        goes_on);
}

void Workspace::place(const std::string& prefab, Point at) {
    step("Cannot place", [&]() -> ks::Result<std::string> {
        const ks::Result<ks::Entity> root = level.spawn(prefab);
        if (!root) {
            return root.error();
        }
        const std::array made{*root};
        ks::Result<void> done = history_ == nullptr ? level.make_whole(*root) : ks::Result<void>{};
        done = done ? settle(made, at) : done;
        return done ? ks::Result<std::string>{"Place " + title_of(made)} : done.error();
    });
}

void Workspace::paste(std::string_view text, const std::optional<Point>& at) {
    step("Cannot paste", [&]() -> ks::Result<std::string> {
        const ks::Result<std::vector<ks::Entity>> made = paste_entities(scene_, text);
        ks::Result<void> done = made ? ks::Result<void>{} : made.error();
        for (std::size_t index = 0; done && history_ == nullptr && index < made->size(); ++index) {
            done = level.make_whole((*made)[index]);
        }
        done = done ? settle(*made, at) : done;
        return done ? ks::Result<std::string>{"Paste " + title_of(*made)} : done.error();
    });
}

ks::Result<void> Workspace::settle(std::span<const ks::Entity> made, const std::optional<Point>& at) {
    if (ks::Result<void> named = give_identities(made, level.places_new_entities); !named) {
        return named;
    }
    map.invalidate();
    map.update();
    const std::size_t lone = made.size() == 1 ? map.index_of(made[0].id()) : Marker::none;
    const std::optional<Point> from = lone != Marker::none ? map.markers()[lone].world : middle_of(map, made);
    if (from && at) {
        const Point by = *at - *from;
        // A group keeps its layout exactly, and a lone entity lands exactly.
        const double step = lone != Marker::none ? 1e-6 : view.fine_step();
        if (ks::Result<void> moved = move_by(map, level, made, {round_to(by.x, step), round_to(by.y, step)}); !moved) {
            return moved;
        }
    }
    inspector.set_selection(made);
    return {};
}

void Workspace::add_parts() {
    const ks::Entity root = inspector.selected();
    step("Cannot list the parts", [&]() -> ks::Result<std::string> {
        const ks::Result<std::vector<ks::Entity>> parts = level.add_parts(root);
        if (!parts) {
            return parts.error();
        }
        news = parts->empty() ? "All its parts are in the tree already" : "";
        inspector.select(parts->empty() ? root : parts->front());
        return "List the parts of " + title_of({&root, 1});
    });
}

void Workspace::select_all() {
    inspector.set_selection(scene_.roots());
}

std::optional<std::string> Workspace::copy() {
    map.update();
    ks::Result<Clip> clip = copy_entities(level, map, inspector.selection());
    if (!clip) {
        failure = {"Cannot copy", clip.error()};
        return std::nullopt;
    }
    news = "Copied " + entity_count(clip->entity_count) +
           (clip->drops_references ? ". In the copy, references to other entities are null" : "");
    return std::move(clip->text);
}

} // namespace editor
