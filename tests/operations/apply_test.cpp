#include "delta/play.hpp"

#include <cmath>

namespace keepsake::test::apply_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// A sender with a tracker, and a receiver that was loaded from its save.
class Apply : public EveryFormat {
protected:
    Apply() {
        hero.add<Health>(80);
        hero.add<Position>(1.0F, 2.0F);
        hero.add<Label>("hi");
        start();
    }

    void start(TrackerOptions options = {}) {
        tracker = Tracker{sender, std::move(options)};
        EXPECT_OK(receiver.load(save(sender)));
    }
    [[nodiscard]] Bytes commit() { return encoded(must(tracker.commit()), GetParam()); }
    void expect_refused(ByteView delta, const ProblemMatcher& error) {
        const Bytes before = saved(receiver);
        EXPECT_THAT(receiver.apply(delta), error);
        EXPECT_EQ(saved(receiver), before);
    }

    Scene sender{plain_schema()};
    Scene receiver{plain_schema()};
    Entity hero = sender.create("Hero");
    Tracker tracker{sender};
};
INSTANTIATE_TEST_SUITE_P(, Apply, testing::ValuesIn(every_encoding), testing::PrintToStringParamName());

TEST_P(Apply, CarriesHierarchyReferencesAndSceneData) {
    sender.create("Hat").set_parent(hero);
    sender.create("Boots").set_parent(hero);
    sender.create("Ring").set_parent(hero);
    start();
    const Entity gem = sender.create("Gem");
    gem.set_parent(sender.create("Chest"));
    sender.find("Ring").set_parent(gem.parent(), 0);
    sender.find("Boots").set_parent(hero, 0);
    hero.add<Target>(gem.handle());
    sender.data()["prices"] = Value::Map{{1, 9.5}};
    sender.data()["dawn"] = Date{1'760'000'000, 250};

    const ApplyReport report = must(receiver.apply(commit(), {.strict = true}));

    EXPECT_THAT(names_of(report.entities), ElementsAre("Gem", "Chest"));
    EXPECT_THAT(names_of(receiver.find("Hero").children()), ElementsAre("Boots", "Hat"));
    EXPECT_THAT(names_of(receiver.find("Chest").children()), ElementsAre("Ring", "Gem"));
    EXPECT_EQ(target_of(receiver.find("Hero")), receiver.find("Gem"));
    EXPECT_TRUE(same(receiver, sender));
}

TEST_P(Apply, CarriesTheSignOfAZero) {
    hero.get<Position>().x = 0;
    start();
    hero.get<Position>().x = -0.0F;

    ASSERT_OK(receiver.apply(commit()));

    EXPECT_TRUE(std::signbit(receiver.find("Hero").get<Position>().x));
}

struct Listener {
    template <char Letter>
    void hear() {
        heard += Letter;
    }
    std::string heard;
};

TEST_P(Apply, FiresEachSignalOnceAndKeepsWhatItDoesNotChange) {
    const Entity copy = receiver.find("Hero");
    copy.get<Label>().width = 12;
    copy.get<Position>().y = 99;
    copy.add<Sprite>(7);
    const Label* address = &copy.get<Label>();
    Listener listener;
    receiver.registry().on_construct<Enemy>().connect<&Listener::hear<'e'>>(listener);
    receiver.registry().on_destroy<Health>().connect<&Listener::hear<'h'>>(listener);
    receiver.registry().on_update<Label>().connect<&Listener::hear<'l'>>(listener);
    receiver.registry().on_update<Position>().connect<&Listener::hear<'p'>>(listener);
    hero.add<Enemy>();
    hero.remove<Health>();
    hero.get<Label>().text = "bye";
    hero.get<Position>().x = 5;

    ASSERT_OK(receiver.apply(commit()));

    EXPECT_THAT(listener.heard, testing::UnorderedElementsAre('e', 'h', 'l', 'p'));
    EXPECT_EQ(&copy.get<Label>(), address);
    EXPECT_EQ(address->text, "bye");
    EXPECT_EQ(address->width, 12);
    EXPECT_EQ(copy.get<Position>(), (Position{5, 99}));
    EXPECT_EQ(copy.get<Sprite>().texture, 7);
    receiver.registry().on_destroy<Health>().disconnect(&listener);
}

TEST_P(Apply, RefusesADeltaTwiceOutOfOrderOrFromAnotherBranch) {
    hero.get<Health>().current = 70;
    const Bytes branch = encoded(must(tracker.changes()), GetParam());
    std::vector<Bytes> deltas;
    for (const int health : {50, 40, 30}) {
        hero.get<Health>().current = health;
        deltas.push_back(commit());
    }

    ASSERT_OK(receiver.apply(deltas[0]));
    expect_refused(deltas[0], fails_with(ErrorCode::wrong_base, "version 2", "already"));
    expect_refused(deltas[2], fails_with(ErrorCode::wrong_base, "version 3", "version 2"));

    ASSERT_OK(receiver.load(save(sender)));
    ASSERT_OK(receiver.apply(branch));
    expect_refused(deltas[1], fails_with(ErrorCode::wrong_base, "another version 2"));
}

TEST_P(Apply, ChecksEachChangeOnAFreshlyLoadedScene) {
    start({.keep_old_values = true});
    const Bytes base = save(sender);
    sender.create("Bat");
    hero.add<Enemy>();
    hero.get<Health>().current = 50;
    const Bytes delta = commit();
    const auto refuses_after = [&](auto edit, const char* finding) {
        ASSERT_OK(receiver.load(base));
        edit(receiver.find("Hero"));
        expect_refused(delta, fails_with(ErrorCode::wrong_base, finding));
        EXPECT_THAT(patch(must(receiver.capture()), decoded(delta)), fails_with(ErrorCode::wrong_base, finding));
    };

    refuses_after([](Entity copy) { copy.destroy(); }, "no such entity");
    refuses_after([](Entity copy) { copy.add<Enemy>(); },
                  "Enemy: the delta does not fit this world: it is there already");
    refuses_after([](Entity copy) { copy.remove<Health>(); }, "it is not there");
    refuses_after([](Entity copy) { copy.add<Health>(79); }, "another old value");
    refuses_after([&](Entity) { must(receiver.load(save(sender))); }, "adds an entity that is there already");
}

TEST_P(Apply, RefusesAnEntityThatAnotherTrackerHasBroughtAlready) {
    Tracker other{sender};
    sender.create("Bat");
    ASSERT_OK(receiver.apply(commit()));

    expect_refused(encoded(must(other.commit()), GetParam()), fails_with(ErrorCode::wrong_base, "there already"));
}

TEST_P(Apply, NeverRevivesAHandleOfTheReceiversOwn) {
    start({.keep_old_values = true});
    const Entity own = receiver.create();
    own.destroy();
    sender.create("Bat");

    ASSERT_OK(receiver.apply(commit()));

    EXPECT_FALSE(own);
    EXPECT_TRUE(same(receiver, sender));
}

TEST_P(Apply, RefusesAValueOutOfRangeWhole) {
    sender.create("Bat");
    hero.get<Position>().x = 5;
    hero.get<Health>().current = 101;

    expect_refused(commit(), fails_with(ErrorCode::out_of_range, "Hero", "Health.current", "101"));
}

TEST_P(Apply, RefusesACycleWithTheReceiversOwnHierarchy) {
    const Entity horse = sender.create("Horse");
    start();
    receiver.find("Horse").set_parent(receiver.find("Hero"));
    hero.set_parent(horse);

    expect_refused(commit(), fails_with(ErrorCode::cycle, "Hero"));
}

TEST_P(Apply, RunsValidatorsClampsAndHooks) {
    Schema schema;
    schema.component<Health>("Health").field<&Health::current>("current", clamp(0, 90));
    schema.component<Label>("Label")
        .field<&Label::text>("text")
        .validate([](const Label& label) { return label.text != "rude"; })
        .on_load([](Entity, Label& label) { label.width = static_cast<int>(label.text.size()); });
    Scene strict{schema};
    ASSERT_OK(strict.load(save(sender)));
    hero.get<Health>().current = 95;
    sender.create("Sign").add<Label>("north");
    const Bytes first = commit();
    hero.get<Label>().text = "rude";

    EXPECT_THAT(strict.apply(first, {.strict = true}), fails_with(ErrorCode::clamped, "Health.current"));
    EXPECT_THAT(must(strict.apply(first)).warnings, ElementsAre(problem(ErrorCode::clamped, "Hero")));
    EXPECT_EQ(strict.find("Hero").get<Health>().current, 90);
    EXPECT_EQ(strict.find("Sign").get<Label>().width, 5);
    EXPECT_THAT(strict.apply(commit()), fails_with(ErrorCode::rejected, "Hero", "Label"));
}

Schema next_release() {
    Schema schema;
    schema.component<Health>("Health", {.version = 2}).field<&Health::current>("tenths").migrate(1, 2, [](Value& data) {
        data["tenths"] = data.take("current").as<int>().value_or(0) * 10;
    });
    schema.component<Position>("Place", formerly("Position"))
        .field<&Position::x>("east", formerly("x"))
        .field<&Position::y>("y");
    schema.component<Label>("Label", {.version = 2}).field<&Label::text>("text").migrate(1, 2, [](Value&) {});
    schema.component<Body>("Body", {.version = 2}).field<&Body::mass>("mass").migrate(1, 2, [](Value&) {});
    return schema;
}

TEST_P(Apply, MigratesAndRenames) {
    const Schema schema = next_release();
    Scene newer{schema};
    ASSERT_OK(newer.load(save(sender)));
    hero.get<Health>().current = 50;
    hero.get<Position>().x = 5;
    sender.create("Bat").add<Health>(3);

    const ApplyReport report = must(newer.apply(commit(), {.strict = true}));

    EXPECT_EQ(newer.find("Hero").get<Health>().current, 500);
    EXPECT_EQ(newer.find("Hero").get<Position>(), (Position{5, 2}));
    EXPECT_EQ(newer.find("Bat").get<Health>().current, 30);
    EXPECT_EQ(report.migrations.size(), 1U);
}

TEST_P(Apply, RefusesANewerVersionOfAType) {
    const Schema schema = next_release();
    Scene newer{schema};
    ASSERT_OK(newer.load(save(sender)));
    Tracker ahead{newer};
    newer.find("Hero").get<Health>().current = 5;

    expect_refused(encoded(must(ahead.commit()), GetParam()), fails_with(ErrorCode::version_mismatch, "Health", "2"));
}

TEST_P(Apply, RefusesASceneVersionThatNeedsAMigration) {
    Schema schema = next_release();
    schema.set_scene_version(2);
    schema.migrations().scene().from(1).to(2).run([](Document&) {});
    Scene newer{schema};
    ASSERT_OK(newer.load(save(sender)));
    hero.set_tag(1);

    EXPECT_THAT(newer.apply(commit()), fails_with(ErrorCode::version_mismatch, "scene version 1", "whole world"));
}

TEST(PackedDelta, LeavesOutUnchangedFieldsAndThenCannotBeMigrated) {
    Scene sender{plain_schema()};
    const std::vector<entt::entity> handles = create_handles(sender, 100);
    sender.registry().insert<Body>(handles.begin(), handles.end());
    const Schema schema = next_release();
    Scene newer{schema};
    Scene peer{modded_schema()};
    ASSERT_OK(newer.load(saved(sender)));
    ASSERT_OK(peer.load(saved(sender)));
    Tracker tracker{sender};
    sender.each<Body>([](Entity, Body& body) { body.mass = 2; });
    const Delta delta = must(tracker.commit());

    const Bytes thin = encoded(delta, {});
    const Bytes whole = encoded(delta, {}, true);

    EXPECT_EQ(whole.size() - thin.size(), 100U * 17);
    EXPECT_THAT(newer.apply(thin), fails_with(ErrorCode::version_mismatch, "Body", "whole_components"));
    ASSERT_OK(newer.apply(whole));
    ASSERT_OK(peer.apply(thin));
    EXPECT_EQ(newer.find(Id{99}).get<Body>().mass, 2);
    EXPECT_EQ(peer.find(Id{99}).get<Body>().mass, 2);
    Bytes json;
    EXPECT_THAT(must(encode(decoded(thin), json, {.format = Format::json})).warnings,
                ElementsAre(problem(ErrorCode::not_saved, "ESEngine")));
}

TEST(Replica, StaysEqualThroughAThousandTicksBesideEntitiesOfItsOwn) {
    Scene sender{plain_schema()};
    Scene receiver{plain_schema()};
    Tracker tracker{sender};
    Gamer gamer{1};
    std::array<Entity, 6> theirs;
    std::array<Entity, 4> own;
    std::array<int, 4> marks{};

    for (int tick = 0; tick < 1000; ++tick) {
        Entity& sent = theirs.at(gamer.below(theirs.size()));
        sent.destroy();
        sent = gamer.below(4) == 0 ? Entity{} : sender.create();
        if (sent) {
            sent.add<Target>(theirs.at(gamer.below(theirs.size())).handle());
        }
        const std::size_t index = gamer.below(own.size());
        own.at(index).destroy();
        own.at(index) = receiver.create();
        own.at(index).add<Anchor>(marks.at(index) = tick);

        ASSERT_OK(receiver.apply(encoded(must(tracker.commit()), gamer.any_encoding())));

        ASSERT_EQ(receiver.entity_count() - order_of<Anchor>(receiver).size(), sender.entity_count()) << tick;
        for (const auto [entity, target] : sender.with<Target>()) {
            const Entity copy = receiver.find(entity.id());
            ASSERT_TRUE(copy.has<Target>() && !copy.has<Anchor>()) << tick;
            const Entity aim = target_of(entity);
            ASSERT_EQ(target_of(copy) ? target_of(copy).id() : no_id, aim ? aim.id() : no_id) << tick;
        }
        for (std::size_t i = 0; i < own.size(); ++i) {
            ASSERT_TRUE(own.at(i) == Entity{} || (own.at(i) && own.at(i).get<Anchor>().depth == marks.at(i))) << tick;
        }
    }
}

} // namespace

} // namespace keepsake::test::apply_test
