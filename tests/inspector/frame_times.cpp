// Prints the CPU time of Inspector::draw at 100,000 entities, for the table in docs/inspector.md.

#include "inspector/screen.hpp"

#include <keepsake/inspector.hpp>
#include <keepsake/keepsake.hpp>

#include <algorithm>
#include <cstdio>
#include <ctime>

namespace ks = keepsake;

namespace {

struct Position {
    float x = 0;
    float y = 0;
    float z = 0;
};

struct Health {
    int current = 50;
};

double cpu_milliseconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

} // namespace

int main() {
    ks::Schema schema;
    schema.component<Position>("Position").field<&Position::x>("x").field<&Position::y>("y").field<&Position::z>("z");
    schema.component<Health>("Health").field<&Health::current>("current", ks::range(0, 100));
    ks::Scene scene{schema};
    for (int index = 0; index < 100'000; ++index) {
        const ks::Entity entity = scene.create("Unit " + std::to_string(index));
        entity.add<Position>();
        entity.add<Health>();
    }
    ks::Timeline timeline{scene};
    for (std::uint64_t tick = 0; tick < 30; ++tick) {
        for (auto [entity, position] : scene.with<Position>()) {
            position.y += static_cast<std::uint64_t>(entity.id()) % 100 == tick ? 1.0F : 0.0F;
        }
        timeline.record(tick).value();
    }
    ks::History history{scene};
    ks::Inspector inspector{scene, {.history = &history, .timeline = &timeline}};

    std::vector<double> times;
    ks::test::Screen screen{[&] {
        const double start = cpu_milliseconds();
        inspector.draw();
        times.push_back(cpu_milliseconds() - start);
    }};
    const auto report = [&](const char* what) {
        std::ranges::sort(times);
        std::printf("%-26s %6zu %9.2f %9.2f\n", what, times.size(), times[times.size() / 2], times.back());
        times.clear();
    };
    const auto drag = [&](ImVec2 from, float step) {
        screen.press(from);
        times.clear();
        for (int frame = 0; frame < 25; ++frame) {
            from.x += step;
            screen.move_to(from, 1);
        }
    };

    std::printf("%-26s %6s %9s %9s\n", "", "Frames", "Median ms", "Worst ms");
    inspector.select(scene.find("Unit 1"));
    screen.frames();
    report("Opening");
    screen.frames(600);
    report("Idle");

    const ImVec2 tree = screen.at("Unit 5");
    for (int notch = 0; notch < 100; ++notch) {
        screen.scroll(tree, 200);
    }
    report("Scrolling");

    screen.click("Search name, id, component");
    times.clear();
    screen.type("unit 7777");
    if (!screen.comes_to_show("11 matches")) {
        return 1;
    }
    report("Searching");
    screen.click(screen.beside("unit 7777", "×"));
    report("Leaving the search");

    drag(screen.beside("current", "50"), 8);
    report("Dragging a value");
    screen.release();

    times.clear();
    screen.drag(screen.at("Unit 3"), screen.at("Unit 2"));
    report("Reparenting");

    screen.click("Add component");
    report("Opening \"Add component\"");
    screen.click(tree);

    drag(screen.at("tick 29"), -14);
    report("Scrubbing");
    screen.release();
    report("Letting go of the scrubber");
    return history.size() == 3 ? 0 : 1;
}
