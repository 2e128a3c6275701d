#include "merge/snapshots.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <random>

namespace keepsake::test::without_ids_test {
namespace {

/// What the entities of a level can be known by.
enum class Style { keys, unique_names, shared_names, equal_namesakes };

struct Thing {
    int parent = 0;
    /// Orders the siblings.
    unsigned rank = 0;
    std::string name;
    int x = 0;
    int y = 0;

    friend bool operator==(const Thing&, const Thing&) = default;
};

/// By a number that no file shows, unless as a key. The parent of a root is 0.
using Level = std::map<int, Thing>;

std::vector<int> children_of(const Level& level, int parent) {
    std::vector<int> children;
    for (const auto& [number, thing] : level) {
        if (thing.parent == parent) {
            children.push_back(number);
        }
    }
    std::ranges::stable_sort(children, {}, [&](int number) { return level.at(number).rank; });
    return children;
}

bool is_below(const Level& level, int number, int above) {
    for (std::size_t steps = 0; level.contains(number) && steps < level.size(); ++steps) {
        number = level.at(number).parent;
        if (number == above) {
            return true;
        }
    }
    return false;
}

Value entities_of(const Level& level, Style style, int parent = 0) {
    Value list = Value::Array{};
    for (const int number : children_of(level, parent)) {
        const Thing& thing = level.at(number);
        Value components = Value::Array{};
        components.push_back(Value::Object{{"type", "Spot"}, {"data", Value::Object{{"x", thing.x}, {"y", thing.y}}}});
        if (style == Style::keys) {
            components.push_back(
                Value::Object{{"type", "ks.Placed"}, {"data", Value::Object{{"key", std::to_string(number)}}}});
        }
        list.push_back(Value::Object{
            {"name", thing.name}, {"components", components}, {"children", entities_of(level, style, number)}});
    }
    return list;
}

Snapshot file_of(const Level& level, Style style) {
    return snapshot_of(to_json(Value::Object{{"entities", entities_of(level, style)}}));
}

/// The tree of a snapshot without its ids and its orders, so that no matching is needed to compare two.
std::string outline_of(const Snapshot& snapshot) {
    const std::string text = text_of(snapshot);
    // As scene data, the document comes back as a Value.
    const Schema schema;
    Scene scene{schema};
    EXPECT_OK(scene.load(R"({"entities":[],"sceneData":{"file":)" + text + "}}"));
    const auto outline = [](const auto& self, const Value& entities) -> std::string {
        std::vector<std::string> lines;
        for (std::size_t i = 0; i < entities.size(); ++i) {
            const Value& entity = entities[i];
            lines.push_back(to_json(entity["name"]) + to_json(entity["components"]) + "(" +
                            self(self, entity["children"]) + ")\n");
        }
        std::ranges::sort(lines);
        std::string all;
        for (const std::string& line : lines) {
            all += line;
        }
        return all;
    };
    return outline(outline, scene.data()["file"]["entities"]);
}

/// What the two sides meant, by the hidden numbers. Nothing if their edits are not independent.
std::optional<Level> with_both(const Level& base, const Level& ours, const Level& theirs) {
    Level both = ours;
    both.insert(theirs.begin(), theirs.end());
    bool is_independent = true;
    for (const auto& [number, old] : base) {
        if (!ours.contains(number) || !theirs.contains(number)) {
            is_independent = is_independent && (!both.contains(number) || both.at(number) == old);
            both.erase(number);
            continue;
        }
        const auto take = [&, &was = old, at = number](auto field) {
            if (theirs.at(at).*field != was.*field) {
                is_independent = is_independent && ours.at(at).*field == was.*field;
                both.at(at).*field = theirs.at(at).*field;
            }
        };
        take(&Thing::parent);
        take(&Thing::name);
        take(&Thing::x);
        take(&Thing::y);
    }
    const bool is_a_tree = std::ranges::all_of(both, [&](const auto& entry) { return is_below(both, entry.first, 0); });
    return is_independent && is_a_tree ? std::optional{both} : std::nullopt;
}

class Designer {
public:
    Designer(unsigned seed, Style style) : random_{seed}, style_{style} {}

    Level first_level() {
        Level level;
        while (level.size() < 14) {
            add(level, true);
        }
        return level;
    }

    /// To put a namesake where one was taken away gives the very text that an edit gives. So a side that takes
    /// entities away brings only new names.
    Level edited(Level level) {
        const bool takes_away = pick(2) == 0;
        for (std::size_t left = 1 + pick(4); left != 0 && !level.empty(); --left) {
            const int number = any_of(level);
            Thing& thing = level.at(number);
            switch (pick(7)) {
            case 0:
                thing.x = ++serial_;
                break;
            case 1:
                thing.y = ++serial_;
                break;
            case 2:
                thing.name = "Name " + std::to_string(++serial_);
                break;
            case 3:
            case 4:
                add(level, !takes_away);
                break;
            case 5:
                if (const int parent = any_of(level);
                    takes_away && parent != number && !is_below(level, parent, number)) {
                    thing.parent = parent;
                }
                break;
            default:
                if (takes_away) {
                    const Level before = level;
                    std::erase_if(level, [&](const auto& entry) {
                        return entry.first == number || is_below(before, entry.first, number);
                    });
                }
            }
        }
        return level;
    }

private:
    std::size_t pick(std::size_t count) { return random_() % count; }
    int any_of(const Level& level) {
        return std::next(level.begin(), static_cast<std::ptrdiff_t>(pick(level.size())))->first;
    }

    void add(Level& level, bool may_share_name) {
        static const std::vector<std::string> common{"Tree", "Rock", "Lamp", ""};
        const int number = ++serial_;
        const bool shares = may_share_name && style_ != Style::unique_names;
        const bool is_equal = style_ == Style::equal_namesakes && number <= 14;
        level.emplace(number,
                      Thing{level.empty() || pick(4) == 0 ? 0 : any_of(level), static_cast<unsigned>(pick(1000)),
                            shares ? common[pick(common.size())] : "Name " + std::to_string(number),
                            is_equal ? -static_cast<int>(pick(2)) : number, 0});
    }

    std::mt19937 random_;
    Style style_;
    int serial_ = 0;
};

/// Returns the percentage of the merges of independent edits that were clean.
unsigned check_random_merges(Style style) {
    constexpr unsigned seeds = 150;
    unsigned independent = 0;
    unsigned clean = 0;
    for (unsigned seed = 0; seed < seeds; ++seed) {
        Designer designer{seed, style};
        const Level base = designer.first_level();
        const Level ours = designer.edited(base);
        const Level theirs = designer.edited(base);
        const std::optional<Level> both = with_both(base, ours, theirs);
        if (!both) {
            continue;
        }
        ++independent;
        const MergeReport result = merged(file_of(base, style), file_of(ours, style), file_of(theirs, style));
        if (result.conflicts.empty()) {
            ++clean;
            EXPECT_EQ(outline_of(result.snapshot), outline_of(file_of(*both, style))) << "seed " << seed;
        }
        const Snapshot spelled = snapshot_of(text_of(file_of(ours, style), {}));
        EXPECT_THAT(differences(file_of(ours, style), spelled), testing::IsEmpty()) << "seed " << seed;
    }
    EXPECT_GT(independent, seeds / 2);
    return clean * 100 / std::max(independent, 1U);
}

TEST(MergeWithoutIds, PlacedKeysMergeAllIndependentEdits) {
    EXPECT_EQ(check_random_merges(Style::keys), 100U);
}

TEST(MergeWithoutIds, UniqueNamesGiveBothEditsOrAConflict) {
    EXPECT_GT(check_random_merges(Style::unique_names), 90U);
}

TEST(MergeWithoutIds, SharedNamesGiveBothEditsOrAConflict) {
    EXPECT_GT(check_random_merges(Style::shared_names), 75U);
}

TEST(MergeWithoutIds, EqualNamesakesGiveBothEditsOrAConflict) {
    EXPECT_GT(check_random_merges(Style::equal_namesakes), 70U);
}

} // namespace

} // namespace keepsake::test::without_ids_test
