#include "fuzz/promises.hpp"
#include "fuzz/targets.hpp"

#include <keepsake/keepsake.hpp>

namespace keepsake::test::fuzz {

namespace {

enum class Rune : std::uint8_t { sun, moon };

struct Charm {
    Charm() = default;
    Charm(const Charm&) = default;
    Charm& operator=(const Charm&) = default;
    virtual ~Charm() = default;
};
struct Ward final : Charm {
    Rune rune = Rune::sun;
    std::weak_ptr<Charm> source;
};
struct Altar {
    std::vector<std::shared_ptr<Charm>> charms;
    std::shared_ptr<Ward> first;
    std::map<Rune, int> offerings;
    std::vector<std::string> prayers;
};

const Schema& modded_schema() {
    static const Schema schema = [] {
        Schema made;
        made.enumeration<Rune>("Rune").value(Rune::sun, "sun").open();
        made.base<Charm>("Charm", [](const Charm&) { return "Ward"; }).derived<Ward>().open();
        made.type<Ward>("Ward").field<&Ward::rune>("rune").field<&Ward::source>("source", shared);
        made.component<Altar>("Altar")
            .field<&Altar::charms>("charms", shared)
            .field<&Altar::first>("first", shared)
            .field<&Altar::offerings>("offerings")
            .field<&Altar::prayers>("prayers");
        return made;
    }();
    return schema;
}

constexpr std::string_view temple = R"({"entities": [{"name": "Altar", "components": [{"type": "Altar", "data": {
  "charms": [{"__shared": 1, "type": "Ward", "value": {"rune": "moon", "source": {"__shared": 2}},
              "__more": [{"__shared": 2, "type": "Hex", "value": {"of": {"__entityRef": {"id": 0}}}}]}],
  "first": {"__shared": 3, "rune": "sun"}, "offerings": {"moon": 2}}}]}]})";

struct Temple {
    Temple() {
        scene.load(temple).value();
        altar().prayers.assign(150, "a prayer");
        scene.data()["names"] = Value::Array(150, Value{"a name"});
    }
    [[nodiscard]] Altar& altar() const { return scene.find("Altar").get<Altar>(); }
    void pray() {
        altar().prayers.emplace_back("one more");
        scene.data()["names"][7U] = "another";
    }

    Scene scene{modded_schema()};
};

} // namespace

void read_modded(ByteView input) {
    Temple game;
    const std::uint64_t before = checksum(game.scene.capture().value());
    Timeline timeline{game.scene};
    const bool is_taken =
        timeline.load(input, {.limits = limits})
            ? timeline.seek(timeline.last_tick().value_or(0)).has_value()
            : game.scene.apply(input, {.limits = limits}) || game.scene.load(input, {.limits = limits});
    expect(is_taken || checksum(game.scene.capture().value()) == before, "a failure leaves the scene unchanged");
    Bytes bytes;
    expect_ok(game.scene.save(bytes), "what was taken in saves");
    expect_ok(Scene{modded_schema()}.load(bytes), "what was saved loads");
    if (Delta delta; decode(input, delta, {.limits = limits})) {
        static_cast<void>(delta.changes());
        static_cast<void>(delta.then(delta.inverse().value_or(delta)));
    }
}

std::vector<Bytes> modded_seeds() {
    std::vector<Bytes> seeds;
    Temple game;
    Tracker tracker{game.scene, {.keep_old_values = true, .splices = true}};
    Timeline timeline{game.scene};
    timeline.record(0).value();
    game.pray();
    timeline.record(1).value();
    timeline.save(seeds.emplace_back()).value();
    for (const Format format : formats) {
        game.scene.save(seeds.emplace_back(), {.format = format}).value();
        encode(tracker.changes().value(), seeds.emplace_back(), {.format = format}).value();
    }
    return seeds;
}

} // namespace keepsake::test::fuzz
