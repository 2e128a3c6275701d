#include "map.hpp"
#include "support/support.hpp"

namespace keepsake::test::map_test {

using editor::Point;

class EditorMap : public testing::Test {
protected:
    Entity add(std::string_view type, const char* fields, Entity parent = {}) {
        const Entity entity = scene.create();
        entity.set_parent(parent);
        EXPECT_OK(entity.write(type, from_json(fields).value()));
        return entity;
    }
    std::optional<Point> place_of(Entity entity) {
        map.invalidate();
        map.update();
        const std::size_t index = map.index_of(entity.id());
        return index != editor::Marker::none ? std::optional{map.markers()[index].world} : std::nullopt;
    }

    const Schema schema = Schema::verbatim();
    Scene scene{schema};
    detail::InspectorHost host;
    editor::Map map{scene, host, std::nullopt};
};

TEST_F(EditorMap, KnowsTheUsualSpellingsOfAPosition) {
    const Point place{1, -2.5};
    EXPECT_EQ(place_of(add("Position", R"({"x": 1, "y": -2.5})")), place);
    EXPECT_EQ(place_of(add("Transform", R"({"scale": {"x": 3, "y": 3}, "position": {"x": 1, "y": -2.5, "z": 9}})")),
              place);
    EXPECT_EQ(place_of(add("TransformComponent", R"({"Translation": [1, -2.5, 0]})")), place);
    EXPECT_EQ(place_of(add("game::Position2D", R"({"value": {"X": 1, "Y": -2.5}})")), place);
    EXPECT_EQ(place_of(add("Body", R"({"local_pos": [1, -2.5]})")), place);

    EXPECT_FALSE(place_of(add("Velocity", R"({"x": 1, "y": 2})")));
    EXPECT_FALSE(place_of(add("Position", R"({"x": "left", "y": 2})")));
    EXPECT_FALSE(place_of(add("Position", R"({"x": NaN, "y": 2})")));
}

TEST_F(EditorMap, AChildIsPlacedFromItsParentAndFollowsEdits) {
    const Entity ship = add("Position", R"({"x": 100, "y": 50})");
    const Entity gun = add("Position", R"({"x": 1, "y": 2})", add("Group", "{}", ship));
    EXPECT_EQ(place_of(gun), (Point{101, 52}));

    ASSERT_OK(ship.write("Position", Value::Object{{"x", 0}, {"y", 10}}));
    EXPECT_EQ(place_of(gun), (Point{1, 12}));
    gun.set_parent({});
    EXPECT_EQ(place_of(gun), (Point{1, 2}));
    gun.remove("Position");
    EXPECT_FALSE(place_of(gun));
}

TEST_F(EditorMap, ChildrenThatLieByTheirParentsAreNoOffsets) {
    const Entity pearl = add("Position", R"({"x": 490, "y": 650})", add("Position", R"({"x": 490, "y": 670})"));
    EXPECT_EQ(place_of(pearl), (Point{490, 650}));

    map.set_children_are_offsets(true);
    EXPECT_EQ(place_of(pearl), (Point{980, 1320}));
}

TEST_F(EditorMap, AMoveWritesOnlyXAndY) {
    const Entity entity = add("Transform", R"({"position": {"z": 9, "y": 0.1, "x": 1}, "angle": 2})");
    const editor::Position position = editor::find_position("Transform", *entity.read("Transform")).value();

    ASSERT_OK(editor::write_position(host, entity, position, {40, 0.1}));

    EXPECT_EQ(to_json(*entity.read("Transform")), R"({"position":{"z":9,"y":0.1,"x":40},"angle":2})");
}

TEST_F(EditorMap, FractionsNeedTheSchemasWordOrAnExample) {
    const Entity tile = add("Tile", R"({"position": {"x": 1, "y": 2}})");
    const Entity body = add("Position", R"({"x": 1.5, "y": 2})");
    ASSERT_TRUE(place_of(tile) && place_of(body));
    const editor::Position of_tile{"Tile", "position", {}};
    const editor::Position of_body{"Position", "", {}};
    EXPECT_FALSE(map.takes_fractions(of_tile));
    EXPECT_TRUE(map.takes_fractions(of_body));

    const editor::Map described{scene, host,
                                SchemaFile::open(R"({"keepsakeSchema": 1, "scene": {"version": 1}, "types": {
        "Vec": {"role": "struct", "version": 1, "fields": {"x": {"type": "float"}, "y": {"type": "float"}}},
        "Tile": {"role": "component", "version": 1, "fields": {"position": {"type": "Vec"}}},
        "Position": {"role": "component", "version": 1, "fields": {"x": {"type": "int32"}, "y": {"type": "int32"}}}}})")
                                    .value()};
    EXPECT_TRUE(described.takes_fractions(of_tile));
    EXPECT_FALSE(described.takes_fractions(of_body));
}

} // namespace keepsake::test::map_test
