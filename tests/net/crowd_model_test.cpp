// Random play before clients with every kind of view, protocol and budget. KEEPSAKE_CROWD_RUNS asks for more runs.

#include "net/match.hpp"

#include <keepsake/history.hpp>

#include <cstdlib>

namespace keepsake::test::crowd_model_test {
namespace {

constexpr double radius = 20;
constexpr double margin = 2;

/// Not saved, so it ends with its entity.
struct Shown {};

class Crowd {
public:
    explicit Crowd(unsigned seed) : random_{seed} {
        for (int i = 0; i < 25; ++i) {
            create();
        }
        // No undo may leave nothing to pick.
        EXPECT_OK(history_.reset());
    }

    void play() {
        for (int round = 0; round < 50 && !testing::Test::HasFailure(); ++round) {
            for (int edits = below(8); edits > 0; --edits) {
                below(4) == 0 ? change_the_rules() : below(40) == 0 ? go_back() : edit();
            }
            if (players_.size() < 6 && below(3) == 0) {
                join();
            }
            tick(below(4) == 0);
            // All that was held back arrives.
            const bool rests = round % 10 == 9;
            for (int i = 0; rests && i < 150 && (i < 4 || !all_are_shown()); ++i) {
                tick(false);
            }
            for (const Player& player : players_) {
                SCOPED_TRACE(testing::Message{} << "round " << round << ", client "
                                                << static_cast<int>(player.guest->id));
                check(player, rests);
            }
        }
    }

private:
    struct Player {
        Guest* guest = nullptr;
        /// What it must see, and what it may.
        ClientView inner = {};
        ClientView outer = {};
        Entity centre = {};
        bool is_by_group = false;
        bool has_budget = false;
        bool has_heard = false;
    };

    int below(int end) { return static_cast<int>(random_() % static_cast<unsigned>(end)); }
    float coordinate() { return static_cast<float>(below(8000) - 4000) / 101; }
    Scene& scene() { return match_.scene; }

    std::vector<Entity> all() {
        std::vector<Entity> entities;
        for (const auto [handle] : scene().registry().storage<entt::entity>().each()) {
            entities.push_back(scene().entity(handle));
        }
        return entities;
    }
    Entity pick() {
        const std::vector<Entity> entities = all();
        return entities[random_() % entities.size()];
    }

    void create() {
        const Entity entity = below(6) == 0 ? scene().spawn("Cart").value() : scene().create("Fish");
        if (below(6) != 0) {
            entity.add<Spot>(Spot{coordinate(), coordinate(), coordinate() / 4});
        }
    }

    template <class Component>
    Component* edit_or_remove(Entity entity) {
        return below(4) == 0 && entity.remove<Component>()
                   ? nullptr
                   : &scene().registry().get_or_emplace<Component>(entity.handle());
    }

    void edit() {
        const Entity entity = pick();
        switch (below(14)) {
        case 0:
            return scene().entity_count() > 20 ? entity.destroy() : create();
        case 1:
            return scene().entity_count() < 50 ? create() : entity.set_name(std::to_string(below(100)));
        case 2:
            return static_cast<void>(entity.set_parent(below(2) == 0 ? Entity{} : pick(), 0));
        case 3:
            return static_cast<void>(entity.add<Follower>(pick().handle()));
        case 4:
            if (auto* grudges = edit_or_remove<Grudges>(entity)) {
                grudges->against[pick().handle()] = below(9);
            }
            return;
        case 5:
            return entity.remove<Hidden>() ? void() : entity.add<Hidden>();
        case 6:
            if (auto* purse = edit_or_remove<Purse>(entity)) {
                *purse = {below(1000), "swordfish", pick().handle()};
            }
            return;
        case 7:
            if (auto* mood = edit_or_remove<Mood>(entity)) {
                mood->level = below(100);
            }
            return;
        case 8:
            if (auto* bag = edit_or_remove<Bag>(entity)) {
                bag->items.insert(bag->items.begin() + below(static_cast<int>(bag->items.size()) + 1), 9, below(99));
            }
            return;
        case 9:
            if (auto* spot = edit_or_remove<Spot>(entity)) {
                *spot = {coordinate(), coordinate(), 0};
            }
            return;
        default:
            for (auto [walker, spot] : scene().with<Spot>()) {
                (below(2) == 0 ? spot.x : spot.y) += below(3) == 0 ? coordinate() / 16 : 0;
            }
        }
    }

    void go_back() {
        if (below(2) == 0 || saved_.empty()) {
            ASSERT_OK(scene().save(saved_));
        } else {
            ASSERT_OK(scene().load(saved_));
        }
        ASSERT_OK(history_.commit("play"));
        if (below(2) == 0 && history_.size() > 1) {
            ASSERT_OK(history_.undo());
        }
    }

    void choose_view(Player& player) {
        player = {.guest = player.guest, .has_budget = player.has_budget};
        const int kind = below(6);
        player.is_by_group = kind > 1;
        if (kind == 1) {
            player.inner = visible_;
        } else if (kind == 2) {
            player.inner = ClientView::of(picked_);
        } else if (kind > 2) {
            player.inner = ClientView::around(match_.grid, player.centre = pick(), radius);
        }
        player.outer = kind > 2 ? ClientView::around(match_.grid, player.centre, radius + margin) : player.inner;
        match_.server.set_view(player.guest->id, player.inner);
    }

    void join() {
        const std::array<ReplicationClientOptions, 5> kinds{
            {{}, {}, {.max_protocol = 1}, {.format = Format::json}, {.send_changes = true}}};
        Guest& guest =
            match_.guests.emplace_back(match_.server, kinds[random_() % kinds.size()], ClientView{}, match_schema());
        if (below(2) == 0) {
            guest.scene.use_prefabs(match_prefabs());
        }
        choose_view(players_.emplace_back(Player{&guest}));
    }

    void change_the_rules() {
        if (players_.empty()) {
            return;
        }
        Player& player = players_[random_() % players_.size()];
        const Entity entity = pick();
        switch (below(12)) {
        case 0:
            return choose_view(player);
        case 1:
            player.has_budget = below(4) != 0;
            return match_.server.set_budget(player.guest->id, player.has_budget ? 40 + random_() % 100 : 0);
        case 2:
            player.guest->reconnect(player.inner);
            player.has_budget = false;
            return;
        case 3:
            below(3) == 0 ? entity.add<Shown>() : void(entity.remove<Shown>());
            return match_.server.show_to_all(entity, entity.has<Shown>());
        case 4:
        case 5:
        case 6:
            return static_cast<void>(picked_.erase(entity) || picked_.insert(entity));
        default:
            return match_.server.set_owner(entity, below(4) == 0 ? ClientId{} : player.guest->id);
        }
    }

    void tick(bool some_lag) {
        for (const Player& player : players_) {
            ASSERT_OK(player.guest->client.flush());
            player.guest->speak();
        }
        ASSERT_OK(match_.server.flush());
        for (Player& player : players_) {
            player.has_heard = !some_lag || below(2) == 0;
            player.guest->listen(player.has_heard ? INT_MAX : 0);
        }
    }

    /// Empty if the server sends the player what its view asks for.
    std::string misjudged(const Player& player) {
        EntitySet owned;
        EntitySet shown;
        for (const Entity entity : all()) {
            entity.has<Shown>() ? void(shown.insert(entity)) : void();
            match_.server.owner(entity) == player.guest->id ? void(owned.insert(entity)) : void();
        }
        // Without a place to look from, the view is wherever it last was.
        const bool is_adrift = player.inner != player.outer && !(player.centre && player.centre.has<Spot>());
        for (const Entity entity : all()) {
            const bool is_named =
                player.is_by_group && (ClientView::of(owned).sees(entity) || ClientView::of(shown).sees(entity));
            const bool is_sent = match_.server.sees(player.guest->id, entity);
            if (is_sent ? !is_adrift && !is_named && !player.outer.sees(entity)
                        : is_named || player.inner.sees(entity)) {
                return std::to_string(static_cast<std::uint64_t>(entity.id())) +
                       (is_sent ? " is sent" : " is not sent");
            }
        }
        return {};
    }

    bool all_are_shown() {
        return std::ranges::all_of(players_, [&](const Player& player) {
            return !player.has_budget || (match_.is_shown(*player.guest) && misjudged(player).empty());
        });
    }

    void check(const Player& player, bool is_at_rest) {
        ASSERT_THAT(player.guest->resyncs, testing::IsEmpty());
        ASSERT_THAT(player.guest->refusals, testing::IsEmpty());
        if (is_at_rest || (player.has_heard && !player.has_budget)) {
            ASSERT_EQ(misjudged(player), "");
            ASSERT_TRUE(match_.is_shown(*player.guest, is_at_rest));
        }
    }

    std::mt19937 random_;
    Match match_{{.checksum_interval = {}, .max_backlog_messages = 3}, {7, margin}};
    History history_{match_.scene};
    Bytes saved_;
    EntitySet picked_;

    ClientView visible_{[](Entity entity) { return !entity.has<Hidden>(); }};
    std::vector<Player> players_;
};

TEST(CrowdModel, EachReplicaIsTheServersWorldUnderItsView) {
    const char* asked = std::getenv("KEEPSAKE_CROWD_RUNS"); // NOLINT(concurrency-mt-unsafe)
    const unsigned long runs = asked != nullptr ? std::stoul(asked) : 8;
    for (unsigned seed = 1; seed <= runs && !HasFailure(); ++seed) {
        SCOPED_TRACE(testing::Message{} << "seed " << seed);
        Crowd{seed}.play();
    }
}

} // namespace
} // namespace keepsake::test::crowd_model_test
