#include "targets.hpp"

#include "cases.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <limits>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

namespace bench {
namespace {

/// A figure of one case.
struct Source {
    std::string name;
    std::string figure = "time";
    std::size_t size = reference_size;
};

constexpr double no_bound = std::numeric_limits<double>::infinity();

/// An upper bound on `subject / against`.
struct Target {
    Source subject;
    Source against;
    double required = 0;
    std::optional<double> goal = {};
};

const std::vector<Target> time_targets{
    {{"save/packed"}, {"save/handwritten"}, 1.6, 0.9},
    {{"load/packed"}, {"load/handwritten"}, 1.25, 0.8},
    {{"save/packed"}, {"save/cereal"}, 1 / 10.0, 1 / 25.0},
    {{"load/packed"}, {"load/cereal"}, 1 / 3.5, 1 / 6.0},
    {{"save/json"}, {"save/cereal_json"}, 1 / 5.0, 1 / 10.0},
    {{"load/json"}, {"load/cereal_json"}, 1 / 8.0, 1 / 16.0},
    {{"load/json"}, {"load/simdjson"}, 1.0, 0.7},
    {{"save/msgpack"}, {"save/cereal_json"}, 1 / 8.0, 1 / 14.0},
    {{"load/msgpack"}, {"load/cereal_json"}, 1 / 8.0, 1 / 18.0},
    {{"each/keepsake"}, {"each/entt"}, 1.1, 1.0},
    {{"autosave_stall/keepsake"}, {"save/handwritten"}, 1.6, 0.8},
    {{"load_migrated/packed"}, {"load/cereal"}, 1.0},
    {{"delta/keepsake"}, {"copy/memcpy"}, 2.5, 1.3},
    {{"delta_churn/keepsake"}, {"copy/memcpy"}, 3, 1.4},
    {{"apply/keepsake"}, {"copy/memcpy"}, 0.5, 0.15},
    {{"rollback/keepsake"}, {"copy/memcpy"}, 8, 3},
    {{"fanout_64/keepsake"}, {"fanout_1/keepsake"}, 1.5},
    {{"clone/keepsake"}, {"clone/entt"}, 1.0, 0.55},
};

Source in_match(const char* name) {
    return {name, "time", match_size};
}

const std::vector<Target> game_targets{
    {{"save_game/packed"}, {"save_game/cereal"}, 0.3, 0.1},
    {{"load_game/packed"}, {"load_game/cereal"}, 0.8, 0.4},
    {{"spawn/keepsake"}, {"spawn/entt"}, 2, 1},
    {in_match("resimulate/timeline"), in_match("resimulate/by_hand"), 5, 2},
    {in_match("resimulate_churn/timeline"), in_match("resimulate_churn/by_hand"), no_bound},
    {in_match("resimulate_prefabs/timeline"), in_match("resimulate/by_hand"), no_bound},
    {in_match("resimulate_prefabs_churn/timeline"), in_match("resimulate_churn/by_hand"), no_bound},
};

Source in_regions(const char* name, const char* figure = "time") {
    return {name, figure, large_size};
}

const std::vector<Target> region_targets{
    {in_regions("world_commit/keepsake"), in_regions("world_commit/tracker"), 2, 1.2},
    {in_regions("world_commit/keepsake", "bytes"), in_regions("world_commit/tracker", "bytes"), 3, 1.5},
    {in_regions("region_load/keepsake"), in_regions("region_load/empty"), 2, 1.2},
    {in_regions("region_load/keepsake_async"), in_regions("region_load/empty"), no_bound, 1.2},
    {{"region_load/keepsake", "time", 10 * large_size}, in_regions("region_load/keepsake"), 1.3, 1},
    {in_regions("world_walk/keepsake", "last_heap"), in_regions("world_walk/keepsake", "early_heap"), 1.3, 1},
};

const std::vector<Target> interest_targets{
    {{"interest_1/keepsake"}, {"interest_1/by_hand"}, 4, 1.5},
    {{"interest_10/keepsake"}, {"interest_10/by_hand"}, 4, 1.5},
    {{"interest_1/keepsake", "bytes"}, {"interest_1/by_hand", "bytes"}, 1.6, 1.1},
    {{"interest_10/keepsake", "bytes"}, {"interest_10/by_hand", "bytes"}, 1.6, 1.1},
    {{"interest_memory/keepsake", "heap"}, {"interest_memory/keepsake", "clients"}, 32'000, 8000},
    {{"interest_one_float/keepsake", "bytes"}, {"interest_one_float/keepsake", "floats"}, 20, 10},
    {{"interest_predicates/keepsake"}, {"interest_predicates/alone"}, 2, 1.2},
};

/// What a world with one feature may cost, against its twin.
struct FeatureBounds {
    const char* world;
    double save, load, stall, delta, restore, bytes;
};

constexpr FeatureBounds feature_bounds[] = {
    {"instances", 4, 2.5, 2, 1.5, 1.5, 1.2}, //
    {"placed", 2, 2.5, 2, 1.5, 1.5, 1.1},         {"one_instance", 1.5, 1.5, 1.5, 1.5, 1.5, 1.1},
    {"one_foreign_id", 2, 1.5, 2, 1.5, 1.5, 1.4}, {"camera", 2, 1.5, 2, 1.5, 1.5, 1.4},
    {"foreign_ids", 5, 2.5, 3, 2, 2, 1.8},
};
constexpr double feature_goal = 1.2;

std::vector<Target> feature_targets() {
    std::vector<Target> targets;
    for (const FeatureBounds& bounds : feature_bounds) {
        const auto add = [&](const std::string& job, const char* figure, double required) {
            const std::string name = job + "_" + bounds.world;
            targets.push_back(
                {{name + "/keepsake", figure}, {name + "/twin", figure}, required, std::min(required, feature_goal)});
        };
        add("save", "time", bounds.save);
        add("load", "time", bounds.load);
        add("stall", "time", bounds.stall);
        add("delta", "time", bounds.delta);
        add("restore", "time", bounds.restore);
        add("save", "bytes", bounds.bytes);
    }
    return targets;
}

const std::vector<Target> thread_targets{
    {{"save/packed_threads"}, {"save/handwritten"}, no_bound, 0.9},
    {{"load/packed_threads"}, {"load/handwritten"}, no_bound, 0.8},
    {{"save/packed_zstd_threads"}, {"save/packed_zstd"}, no_bound},
    {{"load/packed_zstd_threads"}, {"load/packed_zstd"}, no_bound},
    {{"save/json_threads"}, {"save/cereal_json"}, no_bound, 1 / 10.0},
    {{"load/json_threads"}, {"load/cereal_json"}, no_bound, 1 / 16.0},
    {{"save/msgpack_threads"}, {"save/cereal_json"}, no_bound, 1 / 14.0},
    {{"load/msgpack_threads"}, {"load/cereal_json"}, no_bound, 1 / 18.0},
    {{"delta/keepsake_threads"}, {"copy/memcpy"}, no_bound, 1.3},
};

const std::vector<Target> size_targets{
    {{"save/msgpack", "bytes"}, {"save/json", "bytes"}, 0.70},
    {{"save/packed_zstd", "bytes"}, {"save/cereal", "bytes"}, 0.45},
    {{"delta/keepsake", "bytes"}, {"delta/keepsake", "moved"}, 18},
};

const std::vector<Target> memory_targets{
    {{"load/packed", "extra_heap"}, {"load/packed", "bytes"}, 1.5},
    {{"load/json", "extra_heap"}, {"load/json", "bytes"}, 3},
};

/// Each format against cereal's nearest, wherever no table above has a row for it.
std::vector<Target> cereal_targets(const Results& results) {
    std::vector<Target> targets;
    for (const auto& [name, by_size] : results) {
        const std::string job = name.substr(0, name.find('/'));
        const std::string contender = name.substr(job.size() + 1);
        for (const auto& [size, figures] : by_size) {
            if ((contender == "packed" || contender == "json" || contender == "msgpack") &&
                (size == tiny_size || (job != "save" && job != "load" && !job.ends_with("_game")))) {
                // A bound needs 1,000 rows for each type.
                const bool is_small = size == tiny_size || (job.ends_with("_types") && size < reference_size);
                targets.push_back({{name, "time", size},
                                   {job + (contender == "packed" ? "/cereal" : "/cereal_json"), "time", size},
                                   is_small ? no_bound : 1});
            }
        }
    }
    return targets;
}

std::optional<double> look_up(const Results& results, const Source& source) {
    const auto by_size = results.find(source.name);
    if (by_size == results.end() || !by_size->second.contains(source.size)) {
        return std::nullopt;
    }
    const Figures& figures = by_size->second.at(source.size);
    return figures.contains(source.figure) ? std::optional{figures.at(source.figure)} : std::nullopt;
}

/// Whether the case times something other than Keepsake.
bool is_baseline(const std::string& name) {
    const std::string contender = name.substr(name.find('/') + 1);
    return std::ranges::none_of(std::array{"keepsake", "packed", "json", "msgpack", "timeline"},
                                [&](const char* ours) { return contender.starts_with(ours); });
}

/// What the first of a case's targets compares it with; empty if it has none.
std::string baseline_of(const std::string& name, const Results& results) {
    if (name == "fanout_1/keepsake" || name == "fanout_64/keepsake") {
        return "copy/memcpy"; // As for the delta that they send.
    }
    for (const auto& targets : {time_targets, thread_targets, game_targets, cereal_targets(results)}) {
        for (const Target& target : targets) {
            if (target.subject.name == name) {
                return target.against.name;
            }
        }
    }
    return {};
}

/// From the second largest size of each case to its largest, which is ten times that. A case may grow 17 times, or
/// 1.2 times as much as its baseline.
std::vector<Target> growth_targets(const Results& results) {
    std::vector<Target> targets;
    for (const auto& [name, by_size] : results) {
        const std::size_t largest = by_size.rbegin()->first;
        const std::string baseline = baseline_of(name, results);
        const std::optional<double> large = look_up(results, {baseline, "time", largest});
        const std::optional<double> small = look_up(results, {baseline, "time", largest / 10});
        const double required = std::max(17.0, large && small ? 1.2 * *large / *small : 0);
        targets.push_back(
            {{name, "time", largest}, {name, "time", largest / 10}, is_baseline(name) ? no_bound : required});
    }
    return targets;
}

std::string to_text(double number) {
    std::ostringstream text;
    if (number < 100) {
        text << std::setprecision(3) << number;
    } else {
        text << std::lround(number);
    }
    return text.str();
}

std::string to_text(double value, const Source& source) {
    if (source.figure == "time" || source.figure == "moved" || source.figure == "clients" ||
        source.figure == "floats") {
        return to_text(value) + " " + (source.figure == "time" ? "ms" : source.figure);
    }
    return value < 1e4 ? to_text(value) + " B" : to_text(value / 1e6) + " MB";
}

/// A target of being several times faster reads better as a fraction.
std::string to_text(double ratio, const Target& target) {
    return (target.required != no_bound ? target.required : target.goal.value_or(1)) < 1.0 / 3 && ratio < 1
               ? "1/" + to_text(1 / ratio)
               : to_text(ratio);
}

const char* verdict(double ratio, const Target& target) {
    if (target.required == no_bound) {
        return target.goal && ratio <= *target.goal ? "goal met" : "";
    }
    if (ratio > target.required) {
        return "MISSED";
    }
    return target.goal && ratio <= *target.goal ? "met, goal too" : "met";
}

std::string label(const Source& source) {
    return source.name + "/" + std::to_string(source.size);
}

struct Row {
    std::string subject, subject_value, against, against_value, ratio, required, goal, verdict;
};

std::ostream& operator<<(std::ostream& out, const Row& row) {
    return out << std::left << std::setw(40) << row.subject << std::right << std::setw(11) << row.subject_value << "   "
               << std::left << std::setw(40) << row.against << std::right << std::setw(11) << row.against_value
               << std::setw(9) << row.ratio << std::setw(10) << row.required << std::setw(7) << row.goal << "   "
               << row.verdict << '\n';
}

void print_table(std::ostream& out, const char* title, const std::vector<Target>& targets, const Results& results) {
    std::ostringstream rows;
    for (const Target& target : targets) {
        const std::optional<double> subject = look_up(results, target.subject);
        const std::optional<double> against = look_up(results, target.against);
        if (subject && against) {
            const double ratio = *subject / *against;
            rows << Row{.subject = label(target.subject),
                        .subject_value = to_text(*subject, target.subject),
                        .against = label(target.against),
                        .against_value = to_text(*against, target.against),
                        .ratio = to_text(ratio, target),
                        .required = target.required != no_bound ? to_text(target.required, target) : "",
                        .goal = target.goal ? to_text(*target.goal, target) : "",
                        .verdict = verdict(ratio, target)};
        }
    }
    if (!rows.view().empty()) {
        out << '\n' << title << '\n' << Row{"Case", "", "Against", "", "Ratio", "Required", "Goal", "Verdict"};
        out << rows.view();
    }
}

} // namespace

void print_targets(std::ostream& out, const Results& results) {
    print_table(out, "CPU time", time_targets, results);
    print_table(out, "Worlds as games make them", game_targets, results);
    print_table(out, "Worlds with one feature, against their twins", feature_targets(), results);
    print_table(out, "Regions", region_targets, results);
    print_table(out, "Interest", interest_targets, results);
    print_table(out, "With a second thread, by the wall clock", thread_targets, results);
    print_table(out, "Size", size_targets, results);
    print_table(out, "Peak heap of a load beyond its input and the world, against the input", memory_targets, results);
    print_table(out, "Other worlds, and small ones", cereal_targets(results), results);
    print_table(out, "Growth: time for ten times the entities", growth_targets(results), results);
}

} // namespace bench
