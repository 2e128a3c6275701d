#include "level/copies.hpp"

#include "base/value_tools.hpp"
#include "clone/clone_components.hpp"
#include "layout/value_codec.hpp"
#include "level/level_record.hpp"
#include "level/placed_keys.hpp"
#include "snapshot/row_value.hpp"

namespace keepsake::detail {

namespace {

KeyNumbers& numbers_of_game(SceneState& state, bool needs_originals) {
    auto& losses = state.feature<LevelLosses>();
    LevelPlay& play = losses.play();
    if (!play.numbers || (needs_originals && !play.numbers->knows_originals())) {
        KeyNumbers& numbers = play.numbers.emplace(copy_mark, needs_originals);
        for (const Placed& placed : state.registry().storage<Placed>()) {
            numbers.note(placed.key);
        }
        // A level that is built anew must get the keys that it had the first time.
        for (const std::string& key : play.is_rebuilt ? LevelKeys{} : losses.lost()->keys()) {
            numbers.note(key);
        }
    }
    return *play.numbers;
}

KeyNumbers scan_numbers(const SceneState& state) {
    SnapshotData world;
    state.unknown.write_components(
        world, {}, [](std::string_view name) { return name == placed_type; },
        [&](entt::entity handle) { return state.ids.id_of(handle); });
    KeyNumbers numbers{edit_mark, true};
    const PlacedKeys placed{world};
    for (const auto& [id, key] : placed.entries()) {
        numbers.note(key);
    }
    for (const std::string& key : destroyed_in(state.values.data[level_record_type])) {
        numbers.note(key);
    }
    return numbers;
}

/// The keys in use in a verbatim scene. They are scanned again only if something other than a clone has changed them.
class FileNumbers {
public:
    KeyNumbers& for_clone(SceneState& state) {
        const UnknownData::Tally tally = state.unknown.tally(placed_type);
        const Value& destroyed = std::as_const(state.values.data)[level_record_type]["destroyed"];
        if (!numbers_ || tally != expected_ || destroyed != destroyed_) {
            numbers_ = scan_numbers(state);
            expected_ = tally;
            destroyed_ = destroyed;
        }
        return *numbers_;
    }

    void expect_copy() noexcept {
        ++expected_.carried;
        ++expected_.arrivals;
    }

private:
    std::optional<KeyNumbers> numbers_;
    UnknownData::Tally expected_;
    Value destroyed_;
};

} // namespace

void give_copies_keys(SceneState& state, ComponentCloner& copies, bool crosses_scenes) {
    copies.edit_staged(entt::type_hash<Placed>::value(), [&](entt::entity, void* component) {
        std::string& key = as<Placed>(component).key;
        key = numbers_of_game(state, crosses_scenes).key_for_copy(key, crosses_scenes);
        if (LevelPlay& play = state.feature<LevelLosses>().play(); play.has_begun && is_copy_key(key)) {
            play.copies.insert(key);
        }
    });
    // A verbatim scene carries the component as it does any other.
    KeyNumbers* numbers = nullptr;
    copies.edit_unknown(placed_type, [&](Table& row) {
        auto& file = state.feature<FileNumbers>();
        numbers = numbers != nullptr ? numbers : &file.for_clone(state);
        file.expect_copy();
        Value placed = row_value(row, 0);
        if (const Result<std::string> key = std::as_const(placed)["key"].as<std::string>()) {
            placed["key"] = numbers->key_for_copy(*key, crosses_scenes);
            TableBuilder builder{dynamic_twin(row)};
            encode_value(placed, builder.out());
            builder.end_row(row.ids[0]);
            row = builder.finish();
        }
    });
}

} // namespace keepsake::detail
