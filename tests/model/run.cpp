#include "model/run.hpp"

#include <random>
#include <stdexcept>

namespace keepsake::test::model {

namespace {

void expect(const Picture& expected, const Picture& found, const std::string& of) {
    if (expected != found) {
        throw std::logic_error{of + ": " + difference(expected, found)};
    }
}

template <class T>
T ok(Result<T>&& result) {
    if (!result.has_value()) {
        throw std::logic_error{result.error().message};
    }
    return std::move(result).value();
}

SaveOptions format_of(std::uint32_t number) {
    return {.format = std::array{Format::packed, Format::json, Format::msgpack, Format::packed}[number % 4],
            .compress = number % 4 == 3};
}

Bytes saved(const Scene& scene, std::uint32_t format) {
    Bytes bytes;
    ok(scene.save(bytes, format_of(format)));
    return bytes;
}

bool is_in_the_east(Entity entity) {
    return !entity.has<Place>() || entity.get<Place>().x >= 0;
}

bool is_replicated(Entity entity) {
    return entity.has<Replicated>();
}

/// An entity of a receiver's own, which refers to itself in each way. Ids come and go around it.
class Bystander {
public:
    explicit Bystander(Scene& scene) : entity_{scene.create("Bystander")} {
        entity_.add<Note>(entity_.id());
        entity_.add<Link>().target = entity_.handle();
    }

    void check() const {
        if (!entity_ || entity_.get<Note>().any != entity_.id() || entity_.get<Link>().target != entity_.handle()) {
            throw std::logic_error{"a receiver's own entity has lost itself"};
        }
    }

private:
    Entity entity_;
};

struct Replica {
    Replica(const Scene& served, ReplicationServer& host, const ClientView& view, ReplicationClientOptions options)
        : world{served}, server{host}, id{host.connect(view)} {
        options.on_resync = options.on_refused = [this, view](const Error& cause) {
            throw std::logic_error{"a replica: " + cause.message + " (" +
                                   difference(picture_of(world, {[&](Entity entity) { return view.sees(entity); }}),
                                              picture_of(game, {is_replicated})) +
                                   ")"};
        };
        client.emplace(game, std::move(options));
    }

    void talk() {
        for (bool has_spoken = true; std::exchange(has_spoken, false);) {
            ok(client->flush());
            while (const std::optional<NetworkMessage> message = client->next_message()) {
                ok(server.receive(id, message->bytes()));
                has_spoken = true;
            }
            ok(server.flush());
            while (const std::optional<NetworkMessage> message = server.next_message(id)) {
                ok(client->receive(message->bytes()));
                has_spoken = true;
            }
        }
    }

    const Scene& world;
    ReplicationServer& server;
    ClientId id;
    Game game;
    std::optional<ReplicationClient> client;
};

class Run {
public:
    Run() {
        game_.build_level();
        ok(history_.reset());
        undone_to_.push_back(now());
    }

    void save(const Step& step) {
        Game other{step.b % 3 == 0 ? Build::later : Build::current};
        if (step.c % 2 == 0) {
            other.build_level();
        }
        saves_.emplace_back(saved(game_, step.a), now());
        ok(other.load(saves_.back().first));
        expect(saves_.back().second, picture_of(other), "a load elsewhere");
    }

    void load(const Step& step) {
        if (!saves_.empty()) {
            const auto& [bytes, picture] = saves_[step.a % saves_.size()];
            ok(game_.load(bytes));
            expect(picture, now(), "a load");
        }
    }

    void pass_through_earlier_build(const Step& step) {
        Game earlier{Build::earlier};
        ok(earlier.load(saved(game_, step.a)));
        Game again;
        ok(again.load(saved(earlier, step.b)));
        expect(now(), picture_of(again), "what an earlier build saved");
    }

    void merge(const Step& step) {
        if (game_.entity_count() > 12) {
            return;
        }
        const Picture before = now();
        const Picture copy = picture_of(game_, {.has_guids = false, .has_scene = false});
        const std::vector<Entity> added = ok(game_.load(saved(game_, step.a), {.strategy = Strategy::merge})).entities;
        const auto is_added = [&](Entity entity) { return std::ranges::count(added, entity) != 0; };
        expect(before, picture_of(game_, {[&](Entity entity) { return !is_added(entity); }}),
               "what was there before a merge");
        expect(copy, picture_of(game_, {is_added, false, false}), "what a merge brought");
        for (const Entity entity : added) {
            entity.add<Serial>(player_.next_serial());
            entity.remove<Placed>();
        }
    }

    void capture(const Step& step) {
        Snapshot snapshot = ok(game_.capture());
        if (Bytes bytes; step.a % 3 == 0) {
            ok(encode(snapshot, bytes, {.format = *format_of(step.b).format}));
            ok(decode(bytes, snapshot));
        }
        captures_.emplace_back(std::move(snapshot), now());
    }

    void restore(const Step& step) {
        if (!captures_.empty()) {
            const auto& [snapshot, picture] = captures_[step.a % captures_.size()];
            ok(game_.restore(snapshot));
            expect(picture, now(), "a restore");
        }
    }

    void commit(const Step& step) {
        ok(history_.commit("step", {.merge = step.a % 3 == 0}));
        undone_to_.resize(history_.size() + 1);
        undone_to_[history_.position()] = now();
    }

    void undo_or_redo(const Step& step) {
        commit({.a = 1});
        const std::size_t last = history_.size();
        const std::size_t target = step.a % 4 == 0   ? step.b % (last + 1)
                                   : step.a % 4 == 1 ? std::min(history_.position() + 1, last)
                                                     : history_.position() - (history_.can_undo() ? 1 : 0);
        while (history_.position() != target) {
            ok(history_.position() > target ? history_.undo() : history_.redo());
            expect(undone_to_[history_.position()], now(),
                   "step " + std::to_string(history_.position()) + " of the history");
        }
    }

    void record(const Step& /*step*/) {
        ok(timeline_.record(tick_));
        ticks_.resize(tick_++);
        ticks_.push_back(now());
    }

    void seek(const Step& step) {
        if (ticks_.empty()) {
            return;
        }
        const std::size_t tick = step.a % ticks_.size();
        if (step.b % 4 != 0) {
            ok(timeline_.seek(tick));
            tick_ = step.c % 2 == 0 ? tick + 1 : tick_;
            return expect(ticks_[tick], now(), "a seek");
        }
        Bytes replay;
        ok(timeline_.save(replay));
        Game theatre{step.c % 3 == 0 ? Build::later : Build::current};
        Timeline reel{theatre};
        ok(reel.load(replay));
        for (const std::size_t shown : {tick, step.c % ticks_.size()}) {
            ok(reel.seek(shown));
            expect(ticks_[shown], picture_of(theatre), "a replay");
        }
    }

    void track(const Step& step) {
        if (!tracker_) {
            tracker_.emplace(game_, TrackerOptions{.keep_old_values = step.a % 2 == 0, .splices = step.b % 2 == 0});
            ok(mirror_.restore(ok(tracker_->baseline())));
            bystander_.emplace(mirror_);
        }
        const Delta latest = ok(tracker_->commit());
        unsent_ = ok(unsent_.then(latest));
        if (step.c % 3 == 0) {
            return;
        }
        Bytes bytes;
        ok(encode(unsent_, bytes, {.format = *format_of(step.a).format}));
        ok(step.b % 3 == 0 ? mirror_.apply(unsent_) : mirror_.apply(bytes));
        unsent_ = {};
        expect(now(), picture_of(mirror_), "a tracker's receiver");
        bystander_->check();
    }

    void follow(const Step& step) {
        if (!follower_) {
            follower_.emplace(game_, server_, ClientView{is_in_the_east},
                              ReplicationClientOptions{.format = *format_of(step.a).format});
            if (step.b % 2 == 0) {
                follower_->game.build_level();
            }
            onlooker_.emplace(follower_->game);
        }
        follower_->talk();
        expect(picture_of(game_, {is_in_the_east}), picture_of(follower_->game, {is_replicated}), "a replica");
        onlooker_->check();
    }

    void edit_replica(const Step& step) {
        if (!editor_) {
            editor_.emplace(game_, server_, ClientView{},
                            ReplicationClientOptions{.send_changes = true, .share = [](Entity) { return true; }});
        }
        editor_->talk();
        expect(now(), picture_of(editor_->game), "a replica that edits");
        player_.edit(editor_->game, {step.a, step.b, step.c, step.a + step.b}, true);
        const Picture edited = picture_of(editor_->game);
        editor_->talk();
        expect(edited, now(), "the server of a replica that edits");
        expect(edited, picture_of(editor_->game), "a replica that has edited");
    }

    void edit(const Step& step) { player_.edit(game_, step); }

private:
    [[nodiscard]] Picture now() const { return picture_of(game_); }

    Game game_;
    Player player_;
    std::vector<std::pair<Bytes, Picture>> saves_;
    std::vector<std::pair<Snapshot, Picture>> captures_;

    History history_{game_, {.max_steps = SIZE_MAX}};
    /// By position.
    std::vector<Picture> undone_to_;
    Timeline timeline_{game_, {.keyframe_interval = 4}};
    std::vector<Picture> ticks_;
    std::size_t tick_ = 0;

    std::optional<Tracker> tracker_;
    Delta unsent_;
    Game mirror_;
    std::optional<Bystander> bystander_;

    ReplicationServer server_{
        game_, {.checksum_interval = {}, .accept = [](ClientId, const Delta&) { return Result<void>{}; }}};
    std::optional<Replica> follower_;
    std::optional<Bystander> onlooker_;
    std::optional<Replica> editor_;
};

struct Feature {
    std::string_view name;
    void (Run::*take)(const Step&);
};

constexpr std::array<Feature, 13> features{{
    {"save", &Run::save},
    {"load", &Run::load},
    {"earlier build", &Run::pass_through_earlier_build},
    {"merge", &Run::merge},
    {"capture", &Run::capture},
    {"restore", &Run::restore},
    {"commit", &Run::commit},
    {"undo or redo", &Run::undo_or_redo},
    {"record", &Run::record},
    {"seek", &Run::seek},
    {"track", &Run::track},
    {"follow", &Run::follow},
    {"edit a replica", &Run::edit_replica},
}};

} // namespace

std::vector<Step> steps_of(std::uint32_t seed) {
    std::mt19937 engine{seed};
    const auto below = [&](std::size_t end) { return static_cast<std::uint32_t>(engine() % end); };
    // Each run does without some kinds, so that the others meet more often.
    std::vector<std::uint32_t> kinds;
    for (std::uint32_t kind = 0; kind < Player::kinds + features.size(); ++kind) {
        kinds.insert(kinds.end(), below(3), kind);
    }
    std::vector<Step> steps(80 + below(221));
    for (Step& step : steps) {
        step = {kinds[below(kinds.size())], below(1000), below(1000), below(1000)};
    }
    return steps;
}

std::string to_string(const Step& step) {
    const std::string_view name =
        step.kind < Player::kinds ? Player::name_of(step.kind) : features[step.kind - Player::kinds].name;
    return "{" + std::to_string(step.kind) + ", " + std::to_string(step.a) + ", " + std::to_string(step.b) + ", " +
           std::to_string(step.c) + "}, // " + std::string{name};
}

std::string run(std::span<const Step> steps) {
    try {
        Run world;
        for (const Step& step : steps) {
            (world.*(step.kind < Player::kinds ? &Run::edit : features[step.kind - Player::kinds].take))(step);
        }
        return {};
    } catch (const std::logic_error& wrong) {
        return wrong.what();
    }
}

} // namespace keepsake::test::model
