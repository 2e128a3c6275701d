#include "model/game.hpp"

#include <algorithm>
#include <set>

namespace keepsake::test::model {

namespace {

using std::to_string;

class Painter {
public:
    Painter(const Scene& scene, const PictureOptions& options) : scene_{scene}, options_{options} {
        for (const auto [handle, serial] : registry_.view<Serial>().each()) {
            if (!options.shows || options.shows(scene.entity(handle))) {
                serials_.emplace(handle, serial.number);
                handles_.emplace(serial.number, handle);
            }
        }
    }

    Picture paint() {
        Picture picture;
        for (const auto& [serial, handle] : handles_) {
            picture[serial] += properties(scene_.entity(handle)) + plain_components(handle) + references(handle) +
                               unknown(scene_.entity(handle));
        }
        if (const auto* clock = registry_.ctx().find<Clock>(); options_.has_scene) {
            picture[0] = "hour " + to_string(clock != nullptr ? clock->hour : -1) + " data " + text_of(scene_.data());
        }
        return picture;
    }

private:
    [[nodiscard]] std::string name_of(entt::entity handle) const {
        const auto found = serials_.find(handle);
        return found != serials_.end() ? "#" + to_string(found->second) : "null";
    }

    [[nodiscard]] std::string names_of(const std::vector<entt::entity>& handles) const {
        std::string text;
        for (const entt::entity handle : handles) {
            text += name_of(handle) + ",";
        }
        return text;
    }

    [[nodiscard]] std::string text_of(const Value& value) const {
        if (const auto* id = value.get_if<Id>()) {
            return name_of(scene_.find(*id).handle());
        }
        const auto* members = value.get_if<Value::Object>();
        if (members == nullptr) {
            return to_json(value, false);
        }
        std::set<std::string> sorted;
        for (const auto& [key, member] : *members) {
            sorted.insert(key + ":" + text_of(member) + ",");
        }
        std::string text = "{";
        for (const std::string& member : sorted) {
            text += member;
        }
        return text + "}";
    }

    [[nodiscard]] std::string properties(Entity entity) const {
        std::string text = std::string{entity.name()} + " tag " + to_string(entity.tag()) +
                           (entity.active() ? "" : " inactive") + " of " + std::string{prefab_of(entity)} + " under " +
                           name_of(entity.parent().handle()) + " over ";
        for (const Entity child : entity.children()) {
            text += serials_.contains(child.handle()) ? name_of(child.handle()) : "";
        }
        if (const auto* placed = entity.try_get<Placed>()) {
            text += " key " + placed->key;
        }
        return options_.has_guids && entity.guid() ? text + " guid " + entity.guid().to_string() : text;
    }

    [[nodiscard]] std::string plain_components(entt::entity handle) const {
        std::string text = registry_.all_of<Shy>(handle) ? " shy" : "";
        if (const auto* place = registry_.try_get<Place>(handle)) {
            text += " at " + to_string(place->x) + "," + to_string(place->y) +
                    (registry_.all_of<Shadow>(handle) ? "" : " without a shadow");
        }
        if (const auto* pace = registry_.try_get<Pace>(handle)) {
            text += " pace " + to_string(pace->speed);
        }
        if (const auto* pinned = registry_.try_get<Pinned>(handle)) {
            text += " nail " + to_string(pinned->nail);
        }
        if (const auto* stats = registry_.try_get<Stats>(handle)) {
            const std::size_t sum =
                std::hash<std::string_view>{}(ByteView{stats->cells.data(), stats->cells.size() * sizeof(int)}.text());
            text += " hp " + to_string(stats->hp) + " '" + stats->label + "' cells " + to_string(stats->cells.size()) +
                    "/" + to_string(sum % 100'000) + " spell " + to_string(static_cast<int>(stats->spell)) + " tint " +
                    to_string(stats->tint);
            for (const auto& [item, count] : stats->bag) {
                text += " " + item + "=" + to_string(count);
            }
        }
        return text;
    }

    [[nodiscard]] std::string references(entt::entity handle) {
        std::string text;
        if (const auto* link = registry_.try_get<Link>(handle)) {
            text += " target " + name_of(link->target) + " friends " + names_of(link->friends);
            std::set<std::string> grudges;
            for (const auto& [other, depth] : link->grudges) {
                grudges.insert(serials_.contains(other) ? name_of(other) + "=" + to_string(depth) : "");
            }
            for (const std::string& grudge : grudges) {
                text += grudge;
            }
        }
        if (const auto* owner = registry_.try_get<Owner>(handle)) {
            text += " owns " + names_of(owner->owned);
        }
        if (const auto* note = registry_.try_get<Note>(handle)) {
            text += " note " + text_of(note->any);
        }
        if (const auto* member = registry_.try_get<Member>(handle); member != nullptr && member->chest) {
            text += " chest of " + name_of(chests_.emplace(member->chest.get(), handle).first->second) + " with " +
                    to_string(member->chest->gold);
        }
        return text;
    }

    /// Only the library can say what it carries.
    [[nodiscard]] std::string unknown(Entity entity) const {
        std::string text = entity.has("Mod") ? " mod " + text_of(entity.read("Mod").value()) : "";
        if (entity.has<Pace>()) {
            const Value pace = entity.read("Pace").value();
            text += pace.contains("extra") ? " extra " + text_of(pace["extra"]) : "";
        }
        return text;
    }

    const Scene& scene_;
    const entt::registry& registry_ = scene_.registry();
    const PictureOptions& options_;
    std::map<entt::entity, int> serials_;
    std::multimap<int, entt::entity> handles_;
    /// The first holder of each.
    std::map<const Chest*, entt::entity> chests_;
};

} // namespace

Picture picture_of(const Scene& scene, const PictureOptions& options) {
    return Painter{scene, options}.paint();
}

std::string difference(const Picture& expected, const Picture& found) {
    Picture both = expected;
    both.insert(found.begin(), found.end());
    for (const auto& [serial, any] : both) {
        const auto in = [number = serial](const Picture& picture) {
            return picture.contains(number) ? picture.at(number) : "nothing";
        };
        if (in(expected) != in(found)) {
            return "#" + to_string(serial) + "\n  expected " + in(expected) + "\n  found    " + in(found);
        }
    }
    return {};
}

} // namespace keepsake::test::model
