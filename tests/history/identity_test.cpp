#include "delta/play.hpp"

namespace keepsake::test::identity_test {
namespace {

Entity named_by(const Scene& scene, const Value& reference) {
    return scene.find(reference.as<Id>().value_or(no_id));
}

/// The receiver's first entity has the id that the sender's first will have.
class TakenId : public testing::Test {
protected:
    void send() { EXPECT_OK(scene.apply(must(tracker.commit()))); }
    Entity send_dragon() {
        sender.create("Dragon").add<Health>(50);
        send();
        return scene.find("Dragon");
    }

    Scene sender{modded_schema()};
    Tracker tracker{sender};
    Scene scene{plain_schema()};
    Entity marker = scene.create("Marker");
};

TEST_F(TakenId, ValuesAndSceneDataFollow) {
    const Entity holder = scene.create("Holder");
    holder.add<Links>(Links{.list = {marker.handle()}, .note = Value::Map{{marker.id(), "mine"}}});
    scene.data()["selected"] = scene.metadata()["author"] = marker.id();

    const Entity dragon = send_dragon();

    EXPECT_EQ(dragon.id(), Id{0});
    EXPECT_EQ(named_by(scene, scene.data()["selected"]), marker);
    EXPECT_EQ(named_by(scene, scene.metadata()["author"]), marker);
    EXPECT_EQ(holder.get<Links>().note, Value(Value::Map{{marker.id(), "mine"}}));
    EXPECT_EQ(holder.get<Links>().list.at(0), marker.handle());
}

TEST_F(TakenId, UnknownDataFollows) {
    ASSERT_OK(marker.write("Curse", Value::Object{{"caster", marker.id()}}));
    ASSERT_OK(marker.write("Health", Value::Object{{"current", 1}, {"healer", marker.id()}}));

    send_dragon();

    EXPECT_EQ(named_by(scene, must(marker.read("Curse"))["caster"]), marker);
    EXPECT_EQ(named_by(scene, must(marker.read("Health"))["healer"]), marker);
}

TEST_F(TakenId, OtherFieldsOfAComponentThatTheSameDeltaChangesFollow) {
    const Entity rock = sender.create("Rock");
    rock.add<Links>();
    send();
    const Entity cursor = scene.create("Cursor");
    Links& links = scene.find("Rock").get<Links>() = {.maybe = cursor.handle(), .note = cursor.id()};
    const Id taken = cursor.id();
    while (!sender.find(taken)) {
        sender.create();
    }
    rock.get<Links>().list = {rock.handle()};

    send();

    EXPECT_NE(cursor.id(), taken);
    EXPECT_EQ(links.maybe, cursor.handle());
    EXPECT_EQ(named_by(scene, links.note), cursor);
    EXPECT_EQ(links.list.size(), 1U);
}

TEST_F(TakenId, ADeltaThatFailsMovesNothing) {
    scene.data()["selected"] = marker.id();
    sender.create().add<Health>(500);

    EXPECT_THAT(scene.apply(must(tracker.commit())), fails_with(ErrorCode::out_of_range, "500"));

    EXPECT_EQ(marker.id(), Id{0});
    EXPECT_EQ(named_by(scene, scene.data()["selected"]), marker);
}

TEST_F(TakenId, AReferenceToADeadEntityStaysDeadAndUndoRevivesThatOne) {
    scene.data()["selected"] = marker.id();
    History history{scene, {.entities = [](Entity entity) { return entity.name() != "Dragon"; }}};
    marker.destroy();
    ASSERT_OK(history.commit("Delete"));

    const Entity dragon = send_dragon();
    EXPECT_FALSE(named_by(scene, scene.data()["selected"]));

    ASSERT_OK(history.undo());
    EXPECT_EQ(named_by(scene, scene.data()["selected"]), scene.find("Marker"));
    EXPECT_TRUE(scene.find("Marker"));
    EXPECT_EQ(dragon.id(), Id{0});
}

TEST_F(TakenId, AReferenceToWhatTheSenderDestroyedStaysDeadForGood) {
    send_dragon();
    scene.data()["prey"] = scene.find("Dragon").id();
    sender.find("Dragon").destroy();
    marker.destroy();
    // More than the receiver keeps aliases for.
    for (int i = 0; i < 1500; ++i) {
        const Entity spark = sender.create();
        const Entity own = scene.create();
        send();
        ASSERT_FALSE(named_by(scene, scene.data()["prey"]));
        ASSERT_FALSE(named_by(scene, scene.data()["spark"]));
        scene.data()["spark"] = spark.id();
        spark.destroy();
        own.destroy();
    }
}

TEST_F(TakenId, AnEntityThatComesBackIntoViewIsTheSame) {
    bool shows = true;
    tracker = Tracker{sender, {.entities = [&](Entity) { return shows; }}};
    scene.data()["prey"] = send_dragon().id();

    shows = false;
    send();
    EXPECT_FALSE(named_by(scene, scene.data()["prey"]));
    shows = true;
    send();

    EXPECT_EQ(named_by(scene, scene.data()["prey"]).name(), "Dragon");
}

TEST_F(TakenId, AHistoryFollows) {
    const Entity other = scene.create("Other");
    Links& links = marker.add<Links>();
    History history{scene, {.entities = [](Entity entity) { return entity.name() != "Dragon"; }}};
    // A hash map is captured in the order of its ids.
    links = {.orders = {{marker.handle(), {}}, {other.handle(), {}}}, .note = marker.id()};
    other.set_parent(marker);
    ASSERT_OK(history.commit("Link"));

    const Entity dragon = send_dragon();

    ASSERT_OK(history.undo());
    EXPECT_EQ(history.size(), 1U);
    EXPECT_TRUE(links.orders.empty() && marker.children().empty());
    ASSERT_OK(history.redo());
    EXPECT_TRUE(links.orders.contains(marker.handle()));
    EXPECT_EQ(named_by(scene, links.note), marker);
    EXPECT_EQ(other.parent(), marker);
    EXPECT_EQ(dragon.get<Health>().current, 50);
}

TEST_F(TakenId, ATimelineFollows) {
    marker.add<Sprite>(7);
    scene.data()["selected"] = marker.id();
    Timeline timeline{scene};
    ASSERT_OK(timeline.record(0));
    send_dragon();
    const Id id = marker.id();
    ASSERT_OK(timeline.record(1));

    ASSERT_TRUE(must(timeline.seek(0)).exact);
    EXPECT_EQ(marker.id(), id);
    EXPECT_TRUE(marker.has<Sprite>());
    EXPECT_EQ(named_by(scene, scene.data()["selected"]), marker);
    EXPECT_FALSE(scene.find("Dragon"));

    ASSERT_OK(timeline.seek(1));
    EXPECT_TRUE(marker.has<Sprite>());
    EXPECT_EQ(scene.find(Id{0}).name(), "Dragon");
}

TEST_F(TakenId, ATrackersReceiverNeverTakesOneEntityForTheOther) {
    marker.add<Target>(marker.handle());
    Tracker relay{scene, {.keep_old_values = true}};
    Scene last{plain_schema()};
    ASSERT_OK(last.restore(must(relay.baseline())));
    const Entity held = last.find("Marker");
    const Entity camera = last.create();
    camera.add<Camera>();
    camera.add<Links>().note = held.id();
    const World before{last};

    send_dragon();
    const Delta delta = must(relay.commit());
    ASSERT_OK(last.apply(encoded(delta, every_encoding[0])));

    EXPECT_TRUE(same(last, scene));
    EXPECT_FALSE(held);
    EXPECT_FALSE(named_by(last, camera.get<Links>().note));
    ASSERT_OK(last.apply(must(delta.inverse())));
    EXPECT_TRUE(same(last, before));
}

TEST_F(TakenId, ARestoreTakesTheValuesOfTransientEntitiesBack) {
    const Entity camera = scene.create();
    camera.add<Camera>();
    const Snapshot before = must(scene.capture());
    const Entity dragon = send_dragon();
    const Value& note = camera.add<Links>().note = Value::Array{marker.id(), dragon.id()};

    ASSERT_OK(scene.restore(before));

    EXPECT_EQ(named_by(scene, note[std::size_t{0}]).name(), "Marker");
    EXPECT_FALSE(named_by(scene, note[1]));
}

class Loading : public testing::Test {
protected:
    /// A save of so many entities, with the ids from 0 on.
    static Bytes crowd(std::size_t count) {
        Scene other{plain_schema()};
        for (std::size_t i = 0; i < count; ++i) {
            other.create("Loaded");
        }
        return saved(other);
    }

    Scene scene{plain_schema()};
    Entity hero = scene.create("Hero");
};

TEST_F(Loading, ADisplacedEntityTakesItsUnknownDataAndItsHistoryAlong) {
    const Entity camera = scene.create("Camera");
    camera.add<Camera>();
    ASSERT_OK(camera.write("Curse", Value::Object{{"caster", camera.id()}}));
    hero.add<Links>(Links{.maybe = camera.handle(), .note = camera.id()});
    History history{scene};

    ASSERT_OK(scene.load(crowd(3)));
    EXPECT_EQ(named_by(scene, must(camera.read("Curse"))["caster"]), camera);

    ASSERT_OK(history.undo());
    const Links& links = scene.find("Hero").get<Links>();
    EXPECT_EQ(links.maybe, camera.handle());
    EXPECT_EQ(named_by(scene, links.note), camera);
}

TEST_F(Loading, ADeadReferenceStaysDeadThroughTheUndo) {
    for (const std::size_t loaded : {1U, 2U, 5U}) {
        Scene world{plain_schema()};
        const Entity owner = world.create("Owner");
        const Entity victim = world.create("Victim");
        owner.add<Links>(Links{.set = {victim.handle()}, .note = victim.id()});
        owner.add<Target>(victim.handle());
        History history{world};
        victim.destroy();
        ASSERT_OK(history.commit("Kill"));
        ASSERT_OK(world.load(crowd(loaded)));
        world.create().add<Camera>();

        ASSERT_OK(history.undo());
        for (int i = 0; i < 8; ++i) {
            world.create().add<Camera>();
        }
        EXPECT_FALSE(target_of(world.find("Owner")));
        EXPECT_FALSE(named_by(world, world.find("Owner").get<Links>().note));

        ASSERT_OK(history.undo());
        EXPECT_EQ(target_of(world.find("Owner")).name(), "Victim");
        EXPECT_EQ(named_by(world, world.find("Owner").get<Links>().note).name(), "Victim");
        EXPECT_EQ(world.find("Owner").get<Links>().set, std::set{world.find("Victim").handle()});
    }
}

} // namespace

} // namespace keepsake::test::identity_test
