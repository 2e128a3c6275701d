#include "model/edits.hpp"
#include "model/failing_new.hpp"
#include "support/support.hpp"

#include <stdexcept>

namespace keepsake::test::exception_test {
namespace {

using namespace model;

// Sanitizers make each try several times slower, and the other build makes them all.
#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define KEEPSAKE_IS_SANITIZED
#endif
#endif
#ifdef KEEPSAKE_IS_SANITIZED
constexpr long allocation_stride = 11;
#else
constexpr long allocation_stride = 1;
#endif

/// A game at a second moment, with all that can take it back to the first, or take another there.
struct Stage {
    Stage() {
        game.build_level();
        const Entity gate = game.find("gate");
        const Entity hero = game.create("Hero");
        player.enrol(hero);
        hero.add<Stats>().label = "a label that is too long for a short string";
        hero.add<Link>().target = gate.handle();
        hero.add<Member>(std::make_shared<Chest>(3));
        first = picture_of(game);
        snapshot = game.capture().value();
        game.save(packed).value();
        history.reset().value();
        timeline.record(0).value();

        game.find("barrel").destroy();
        hero.set_parent(gate);
        hero.get<Stats>().tint = 4;
        hero.get<Member>().chest->gold = 4;
        const Entity pet = game.create("Pet");
        player.enrol(pet);
        pet.add<Place>();
        pet.add<Owner>();
    }

    Game game;
    Player player;
    History history{game};
    Timeline timeline{game};
    Picture first;
    Snapshot snapshot;
    Bytes packed;
    Bytes bytes;
    std::optional<Tracker> tracker;
    std::optional<SaveSlots> slots;
};

struct Call {
    const char* name;
    void (*prepare)(Stage&);
    void (*run)(Stage&);
    /// It takes the game back to the first moment. Else it changes nothing, or adds a copy.
    bool goes_back = false;
};

void PrintTo(const Call& call, std::ostream* out) {
    *out << call.name;
} // NOLINT(readability-identifier-naming)

void nothing(Stage& /*stage*/) {}

void make_json(Stage& stage) {
    Snapshot untyped;
    decode(stage.packed, untyped).value();
    encode(untyped, stage.bytes, {.format = Format::json}).value();
}

void make_delta(Stage& stage) {
    encode(diff(stage.game.capture().value(), stage.snapshot).value(), stage.bytes).value();
}

constexpr std::array<Call, 14> calls{{
    {"save", nothing, [](Stage& stage) { stage.game.save(stage.bytes).value(); }},
    {"save_json", nothing, [](Stage& stage) { stage.game.save(stage.bytes, {.format = Format::json}).value(); }},
    {"save_slot", [](Stage& stage) { stage.slots.emplace(MemoryStorage{}); },
     [](Stage& stage) { stage.slots->save("slot", stage.game).value(); }},
    {"load", nothing, [](Stage& stage) { stage.game.load(stage.packed).value(); }, true},
    {"load_json", make_json, [](Stage& stage) { stage.game.load(stage.bytes).value(); }, true},
    {"migrate", nothing, [](Stage& stage) { static_cast<void>(validate(stage.packed, schema_of(Build::later))); }},
    {"restore", nothing, [](Stage& stage) { stage.game.restore(stage.snapshot).value(); }, true},
    {"apply", make_delta, [](Stage& stage) { stage.game.apply(stage.bytes).value(); }, true},
    {"commit", nothing, [](Stage& stage) { stage.history.commit("Step").value(); }},
    {"undo", [](Stage& stage) { stage.history.commit("Step").value(); },
     [](Stage& stage) { stage.history.undo().value(); }, true},
    {"record_and_seek", nothing,
     [](Stage& stage) {
         stage.timeline.record(1).value();
         stage.timeline.seek(0).value();
     },
     true},
    {"track",
     [](Stage& stage) {
         stage.tracker.emplace(stage.game);
         stage.game.find("Pet").add<Stats>();
     },
     [](Stage& stage) { stage.tracker->commit().value(); }},
    {"clone", nothing, [](Stage& stage) { stage.game.find("gate").clone().value(); }},
    {"spawn", nothing, [](Stage& stage) { stage.game.spawn("Chief").value(); }},
}};

class Exceptions : public testing::TestWithParam<Call> {
protected:
    /// `fail` runs the call, and says whether the failure that it was set up for has happened. Returns the same.
    static bool survives(const std::function<bool(Stage&)>& fail) {
        Stage stage;
        GetParam().prepare(stage);
        const Picture before = picture_of(stage.game);
        const std::size_t entities = stage.game.entity_count();
        bool has_thrown = false;
        bool has_failed = true;
        try {
            has_failed = fail(stage);
        } catch (const std::exception&) {
            has_thrown = true;
        }
        allocations().until_failure = -1;
        on_callback = nullptr;
        if (has_thrown) {
            expect_usable(stage, before, entities);
        }
        return has_failed;
    }

    static void expect_usable(Stage& stage, const Picture& before, std::size_t entities) {
        Game& game = stage.game;
        const Picture now = picture_of(game);
        if (!game.is_half_written() && !(GetParam().goes_back && now == stage.first)) {
            EXPECT_EQ(difference(before, now), "");
            EXPECT_EQ(game.entity_count(), entities);
        }
        Bytes bytes;
        const Result<SaveReport> report = game.save(bytes);
        ASSERT_OK(report);
        EXPECT_EQ(std::ranges::count(report->warnings, ErrorCode::not_saved, &Warning::code) != 0,
                  game.is_half_written());
        EXPECT_OK(Game{}.load(bytes));
        if (stage.tracker) {
            EXPECT_EQ(stage.tracker->commit()->stats().components_added, 1U);
        }
        ASSERT_OK(stage.timeline.seek(0));
        EXPECT_EQ(difference(stage.first, picture_of(game)), "");
        EXPECT_FALSE(game.is_half_written());
    }

    /// Fails the first, then the second and so on, until the call gets through.
    static void for_each_failure(const std::function<bool(Stage&, long)>& fail, long stride = 1) {
        // Once for what is only made once.
        survives([&](Stage& stage) { return fail(stage, -1); });
        long number = 0;
        for (bool has_failed = true; has_failed && !HasFailure(); number += stride) {
            SCOPED_TRACE(number);
            const long alive = allocations().alive;
            has_failed = survives([&](Stage& stage) { return fail(stage, number); });
            EXPECT_TRUE(number == 0 || HasFailure() || allocations().alive == alive)
                << allocations().alive - alive << " leaked";
        }
    }

    static bool fail_allocation(Stage& stage, long number, bool keeps_failing) {
        allocations() = {number, keeps_failing, false, allocations().alive};
        GetParam().run(stage);
        return allocations().has_failed;
    }
};

INSTANTIATE_TEST_SUITE_P(, Exceptions, testing::ValuesIn(calls), testing::PrintToStringParamName());

TEST_P(Exceptions, FromAnyCallbackReachTheCallerAndLeaveTheSceneUsable) {
    static long calls_left = 0;
    for_each_failure([](Stage& stage, long number) {
        calls_left = number;
        on_callback = [] {
            if (calls_left-- == 0) {
                throw std::runtime_error{"the game says no"};
            }
        };
        GetParam().run(stage);
        EXPECT_TRUE(number < 0 || calls_left >= 0) << "the exception was swallowed";
        return false;
    });
}

TEST_P(Exceptions, FromAnyAllocationLeaveTheSceneUsable) {
    for_each_failure([](Stage& stage, long number) { return fail_allocation(stage, number, false); },
                     allocation_stride);
}

TEST_P(Exceptions, FromAllAllocationsFromSomePointOnDoToo) {
    for_each_failure([](Stage& stage, long number) { return fail_allocation(stage, number, true); },
                     7 * allocation_stride);
}

} // namespace
} // namespace keepsake::test::exception_test
