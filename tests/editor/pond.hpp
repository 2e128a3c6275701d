#pragma once

// A small game, and its files as a person would write them.

#include "project.hpp"
#include "support/support.hpp"

namespace keepsake::test::pond {

struct Vec {
    float x = 0;
    float y = 0;

    friend bool operator==(const Vec&, const Vec&) = default;
};

struct Transform {
    Vec position;
};

struct Fish {
    std::string species = "clownfish";
    float size = 1;
    Vec goal;
};

struct Lamp {
    int power = 1;
    entt::entity owner = entt::null;
};

inline const Schema& game_schema() {
    static const Schema schema = [] {
        Schema types;
        types.type<Vec>("Vec").field<&Vec::x>("x").field<&Vec::y>("y");
        types.component<Transform>("Transform").field<&Transform::position>("position");
        types.component<Fish>("Fish", {.version = 2})
            .field<&Fish::species>("species")
            .field<&Fish::size>("size")
            .field<&Fish::goal>("goal");
        types.component<Lamp>("Lamp").field<&Lamp::power>("power").field<&Lamp::owner>("owner");
        return types;
    }();
    return schema;
}

inline constexpr std::string_view level_text = R"({
  "name": "Pond",
  "entities": [
    // The north bank.
    {"name": "Bank", "components": [
      {"type": "ks.Placed", "data": {"key": "bank"}}
    ], "children": [
      {"name": "Reed 1", "components": [
        {"type": "ks.Placed", "data": {"key": "reed-1"}},
        {"type": "Transform", "data": {"position": {"x": 0.0, "y": 0}}}
      ]},
      {"name": "Clam 1", "components": [
        {"type": "ks.Placed", "data": {"key": "clam-1"}},
        {"type": "Transform", "data": {"position": {"x": 2e2, "y": 100}}}
      ], "children": [
        {"name": "Pearl", "components": [
          {"type": "ks.Placed", "data": {"key": "pearl"}},
          {"type": "Transform", "data": {"position": {"x": 200, "y": 80}}}
        ]}
      ]}
    ]},
    {"name": "Old tang", "components": [
      {"type": "ks.Placed", "data": {"key": "old-tang"}},
      {"type": "ks.Prefab", "data": {"name": "Tang"}},
      {"type": "Fish", "version": 2, "data": {"size": 3}},
      {"type": "Transform", "data": {"position": {"x": 400, "y": 200}}}
    ]} // Keeps to the deep end.
  ]
}
)";

inline constexpr std::string_view fish_text = R"({"entities": [
  {"name": "Fish", "tag": 4, "components": [
    {"type": "Transform", "data": {}},
    {"type": "Fish", "version": 2, "data": {"goal": {"x": 5, "y": 6}}}
  ]},
  // A variant.
  {"name": "Tang", "components": [
    {"type": "ks.Prefab", "data": {"name": "Fish"}},
    {"type": "Fish", "version": 2, "data": {"species": "tang", "size": 1.50}}
  ]}
]}
)";

inline constexpr std::string_view boat_text = R"({"entities": [
  {"name": "Boat", "components": [{"type": "Transform", "data": {"position": {"x": 0, "y": 0}}}], "children": [
    {"name": "Light", "components": [{"type": "ks.Prefab", "data": {"name": "Lantern"}}]}
  ]},
  {"id": 10, "name": "Lantern", "children": [
    {"name": "Bulb", "components": [{"type": "Lamp", "data": {"power": 60, "owner": {"__entityRef": {"id": 10}}}}]}
  ]}
]}
)";

inline void write_files(const TempFolder& folder) {
    std::filesystem::create_directory(folder / "prefabs");
    write_text(folder / "level.json", level_text);
    write_text(folder / "prefabs/fish.json", fish_text);
    write_text(folder / "prefabs/boat.json", boat_text);
    write_text(folder / "schema.json", SchemaFile::of(game_schema())->to_json());
}

/// The game, started on the files as they are now. It accepts no warning.
struct Game {
    explicit Game(const TempFolder& folder) {
        EXPECT_OK(prefabs.load_file(folder / "prefabs/fish.json", {.strict = true}));
        EXPECT_OK(prefabs.load_file(folder / "prefabs/boat.json", {.strict = true}));
        scene.use_prefabs(prefabs);
        EXPECT_OK(scene.load_file(folder / "level.json", {.strict = true}));
    }

    Prefabs prefabs{game_schema()};
    Scene scene{game_schema()};
};

/// The text with one passage replaced.
inline std::string edited(std::string_view text, std::string_view from, std::string_view to) {
    return std::string{text}.replace(text.find(from), from.size(), to);
}

/// Those files in the editor, without a window.
class OpenPond : public testing::Test {
protected:
    OpenPond() { write_files(folder); }

    void open(const char* world = "level.json", bool with_schema = true, bool with_prefabs = true);
    void save();
    [[nodiscard]] Entity find(std::string_view name) const { return project->scene().find(name); }
    [[nodiscard]] editor::Workspace& space() const { return *project->workspace; }
    /// A component as the editor shows it.
    [[nodiscard]] Value shown(Entity entity, const std::string& type) const {
        return space().level.read(entity, type).value();
    }
    /// As the inspector does it.
    void set(Entity entity, const std::string& type, const std::function<void(Value&)>& change) const;

    const TempFolder folder;
    std::unique_ptr<editor::Project> project;
};

} // namespace keepsake::test::pond
