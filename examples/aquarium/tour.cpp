#include "tour.hpp"

#include "network.hpp"
#include "view/hud.hpp"
#include "view/sea.hpp"

#include <keepsake/checksum.hpp>

#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <thread>

namespace aquarium {
namespace {

using std::to_string;

/// A failed check ends its step. Keepsake itself throws nothing.
void expect(bool holds, const std::string& otherwise) {
    if (!holds) {
        throw std::runtime_error{otherwise};
    }
}

template <class T>
T must(ks::Result<T>&& result) {
    expect(result.has_value(), result.has_value() ? "" : result.error().message);
    return std::move(result).value();
}

void expect_same(const ks::Snapshot& wanted, const ks::Scene& scene, const ks::CompareOptions& options = {}) {
    const std::optional<std::string> difference = ks::first_difference(wanted, must(scene.capture()), options);
    expect(!difference, difference.value_or(""));
}

bool differs(const ks::Snapshot& earlier, const ks::Scene& scene) {
    return ks::first_difference(earlier, must(scene.capture())).has_value();
}

/// Each step returns what it has shown.
class Tour {
public:
    Tour(gui::Window& window, Game& game, std::filesystem::path folder)
        : window_{window}, game_{game}, folder_{std::move(folder)} {}

    std::string play() {
        must(game_.new_game(7));
        const std::size_t pearls = count<Pearl>(scene_);
        cruise(250);
        expect(count<Pearl>(scene_) < pearls && score_of(scene_, host_player) > 0, "no pearl was found");
        return to_string(tick_of(scene_)) + " ticks with " + to_string(count<Fish>(scene_)) + " fish and " +
               to_string(count<Mine>(scene_)) + " mines; the score is " + to_string(score_of(scene_, host_player));
    }

    std::string save() {
        for (const char* slot : {"tour-quick", "tour-autosave"}) {
            if (must(game_.slots.contains(slot))) {
                must(game_.slots.remove(slot));
            }
        }
        const ks::Thumbnail picture = photograph();
        const std::size_t entities = must(scene_.capture()).entity_count();
        saved_ = must(scene_.capture());
        must(game_.save("tour-quick", "The tour", picture));
        must(scene_.save_file(folder_ / "tour-world.json", {.pretty = true}));
        const ks::PendingSave pending = game_.autosave("tour-autosave", picture);
        cruise(180);
        must(pending.wait());
        later_ = must(scene_.capture());
        for (const char* slot : {"tour-quick", "tour-autosave"}) {
            const ks::SlotInfo info = must(game_.slots.info(slot));
            expect(info.thumbnail == picture && info.entity_count == entities, "a slot's header differs");
        }
        return to_string(entities) + " entities and a thumbnail, at once and in the background";
    }

    std::string load() {
        const ks::Entity camera = scene_.find("Camera");
        const ks::Entity kelp = scene_.find("Kelp 1");
        for (const char* slot : {"tour-autosave", "tour-quick"}) {
            expect(differs(saved_, scene_), "the world has not moved on since the save");
            expect(must(game_.load(slot)).warnings.empty(), "the load warned");
            expect_same(saved_, scene_);
            cruise(180);
            expect_same(later_, scene_);
        }
        expect(camera.has<Camera>() && kelp.has<Scenery>(), "the camera or the scenery was replaced");
        return "both slots give the saved world, and the same 180 ticks after it";
    }

    std::string migrate() {
        const ks::SlotLoadReport report = must(game_.load(earlier_slot));
        expect(report.warnings.empty() && report.migrations.size() == 1, "expected one migration and no warning");
        const auto size_of = [&](const char* name) {
            const Fish* fish = scene_.find(name).try_get<Fish>();
            return fish != nullptr ? fish->size : 0;
        };
        expect(size_of("Old Bartholomew") == 3, "the fish that was worth 30 points is not of size 3");
        expect(size_of("Little Pip") == must(scene_.spawn("Clownfish")).get<Fish>().size,
               "a fish without points of its own lacks its prefab's size");
        const std::vector<ks::Entity> parts = submarine_of(scene_, host_player).children();
        expect(parts.size() == 1 && parts[0].name() == "Lamp", "the submarine lacks the lamp that its prefab has now");
        const std::size_t fish = count<Fish>(scene_) - 1;
        must(game_.load("tour-quick"));
        return to_string(fish) + " fish from an earlier version got a size";
    }

    std::string clone() {
        must(game_.history.reset());
        before_edit_ = must(scene_.capture());
        const ks::Entity original = scene_.find("Angelfish");
        expect(original.has<Fish>(), "there is no angelfish");
        const std::size_t fish = count<Fish>(scene_);
        for (const ks::Entity copy : must(original.clone_many(5))) {
            expect(must(copy.read("Fish")) == must(original.read("Fish")) && ks::prefab_of(copy) == "Angelfish",
                   "a copy differs from the original");
            copy.get<Fish>().size = 4;
        }
        expect(count<Fish>(scene_) == fish + 5 && original.get<Fish>().size != 4,
               "the copies are not fish of their own");
        must(game_.history.commit("Clone an angelfish"));
        return "5 equal and independent copies of an angelfish";
    }

    std::string undo() {
        const ks::Snapshot cloned = must(scene_.capture());
        scene_.find("Coral garden").destroy();
        must(game_.history.commit("Delete the coral garden"));
        const ks::Snapshot deleted = must(scene_.capture());
        for (const ks::Snapshot& wanted : {cloned, before_edit_}) {
            expect(differs(wanted, scene_), "there is nothing to undo");
            must(game_.history.undo());
            expect_same(wanted, scene_);
        }
        must(game_.history.redo());
        must(game_.history.redo());
        expect_same(deleted, scene_);
        return "the clones and a deletion of " + to_string(cloned.entity_count() - deleted.entity_count()) +
               " entities, undone and redone";
    }

    std::string rewind() {
        must(game_.load("tour-quick"));
        const ks::Snapshot start = must(scene_.capture());
        const std::uint64_t dice = scene_.registry().ctx().get<Random>().state;
        cruise(180);
        expect(scene_.registry().ctx().get<Random>().state != dice, "nothing random happened");
        const ks::Snapshot end = must(scene_.capture());
        must(game_.rewind(180));
        expect_same(start, scene_, {.order = true});
        cruise(180);
        expect_same(end, scene_, {.order = true});
        return "180 ticks back; played again, chance included, they end the same";
    }

    std::string replicate() {
        const std::unique_ptr<Game> other = must(Game::open(folder_));
        ks::Scene& replica = other->scene;
        Network host{scene_};
        Network guest{replica};
        must(host.host("0"));
        must(guest.join(host.address()));
        const auto until = [&](const std::string& what, const std::function<bool()>& done) {
            const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds{30};
            while (!done()) {
                expect(std::chrono::steady_clock::now() < deadline, what + " never happened. " + guest.trouble());
                std::this_thread::sleep_for(std::chrono::milliseconds{2});
                host.poll();
                guest.poll();
            }
        };
        const auto equal = [&] { return guest.in_step() && !differs(must(scene_.capture()), replica); };

        until("The join", equal);
        seat_players(scene_, host.players());
        until("The launch", equal);
        const ks::Entity boat = submarine_of(scene_, guest.own_player());
        expect(count<Submarine>(replica) == 2 && boat, "the guest has no submarine");
        guest.send_keys({1, 0});
        until("The steering", [&] { return boat.get<Helm>().thrust.x == 1; });
        cruise(60);
        until("The update", equal);

        guest.send_keys({9, 0});
        until("The refusal", [&] { return !guest.refusal().empty(); });
        expect(boat.get<Helm>().thrust.x == 1, "the guest could give itself a faster boat");
        must(game_.rewind(30));
        until("The rewind", equal);
        return "over a WebSocket, a guest steers, follows a rewind and cannot cheat";
    }

    std::string draw() {
        must(game_.load("tour-quick"));
        cruise(150);
        photograph();
        const auto [darkest, brightest] = std::ranges::minmax(screenshot_.pixels);
        expect(darkest != brightest && screenshot_.width == 1280, "the picture is blank");
        must(gui::save_png(screenshot_, folder_ / "tour-screenshot.png"));
        return "tour-screenshot.png, drawn in software";
    }

private:
    /// The pilot makes for the leftmost pearl, so its keys depend on the world alone.
    void cruise(int ticks) {
        for (int tick = 0; tick < ticks; ++tick) {
            Vec2 goal = tank;
            for (auto [entity, pearl, place] : scene_.with<Pearl, Transform>()) {
                goal = place.position.x < goal.x ? place.position : goal;
            }
            const Transform* own = submarine_of(scene_, host_player).try_get<Transform>();
            expect(own != nullptr, "there is no submarine");
            const Vec2 way = goal - own->position;
            // It keeps to open water until it is near.
            const float dive = way.x > 200 ? 330 - own->position.y : way.y;
            steer(scene_, host_player, {std::clamp(way.x / 100, -0.6F, 0.6F), std::clamp(dive / 100, -1.0F, 1.0F)});
            must(game_.step());
        }
    }

    /// Draws a frame, and gives its thumbnail.
    ks::Thumbnail photograph() {
        const ks::Entity boat = submarine_of(scene_, host_player);
        window_.begin_frame();
        sea_.follow(scene_, boat, 1);
        sea_.draw(scene_);
        ks::Thumbnail thumbnail = sea_.thumbnail();
        draw_hud(window_, scene_, {.boat = boat, .status = minutes_and_seconds(tick_of(scene_) / ticks_per_second)});
        window_.end_frame([this] { screenshot_ = window_.read_pixels(); });
        expect(!screenshot_.pixels.empty(), "the renderer gave no pixels");
        return thumbnail;
    }

    gui::Window& window_;
    Game& game_;
    ks::Scene& scene_ = game_.scene;
    std::filesystem::path folder_;
    Sea sea_{window_, true};
    ks::Thumbnail screenshot_;
    ks::Snapshot saved_;
    ks::Snapshot later_;
    ks::Snapshot before_edit_;
};

constexpr std::pair<const char*, std::string (Tour::*)()> tour_steps[] = {
    {"play", &Tour::play},       {"save", &Tour::save},           {"load", &Tour::load},
    {"migrate", &Tour::migrate}, {"clone", &Tour::clone},         {"undo", &Tour::undo},
    {"rewind", &Tour::rewind},   {"replicate", &Tour::replicate}, {"draw", &Tour::draw}};

} // namespace

ks::Result<bool> tour(const std::filesystem::path& folder) {
    const auto window = gui::Window::open({.title = "Aquarium", .headless = true});
    if (!window) {
        return window.error();
    }
    const auto game = Game::open(folder);
    if (!game) {
        return game.error();
    }
    Tour script{**window, **game, folder};
    bool passed = true;
    std::printf("%-10s %-7s %s\n", "Step", "Result", "What was checked");
    for (const auto& [name, step] : tour_steps) {
        try {
            std::printf("%-10s %-7s %s\n", name, "ok", (script.*step)().c_str());
        } catch (const std::runtime_error& failure) {
            std::printf("%-10s %-7s %s\n", name, "FAILED", failure.what());
            passed = false;
        }
    }
    std::printf("\nThe saves and the screenshot are in %s\n", std::filesystem::absolute(folder).string().c_str());
    return passed;
}

} // namespace aquarium
