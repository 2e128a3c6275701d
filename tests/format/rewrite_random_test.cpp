#include "support/support.hpp"

#include <keepsake/rewrite.hpp>

#include <random>

namespace keepsake::test::rewrite_random_test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr std::array<const char*, 3> types{"A", "B", "C"};

/// Writes a level in a style that the seed chooses. A comment names the entity or the component that it stands in.
class Author {
public:
    explicit Author(unsigned seed) : random_{seed}, line_end_{one_in(2) ? "\n" : "\r\n"} {}

    std::string level() {
        const std::string start = one_in(4) ? "\xef\xbb\xbf" : "";
        const std::string entities = list_of_entities(0);
        return start + list("{}", {R"("entities": )" + entities, R"("name": "L\u0065vel")"}, "top");
    }

    [[nodiscard]] const std::vector<std::string>& comments() const { return comments_; }

private:
    bool one_in(unsigned count) { return random_() % count == 0; }

    std::string gap(const std::string& owner) {
        if (!one_in(5)) {
            return one_in(4) ? line_end_ + std::string(random_() % 5, ' ') : std::string(random_() % 2, ' ');
        }
        comments_.push_back("<" + owner + " " + std::to_string(comments_.size()) + ">");
        return one_in(2) ? "/* \"" + comments_.back() + " */" : " // " + comments_.back() + line_end_;
    }

    /// Without an owner it has no comments between its items.
    std::string list(std::string_view brackets, std::vector<std::string> items, const std::string& owner) {
        for (std::size_t i = items.size(); brackets == "{}" && i > 1; --i) {
            std::swap(items[i - 1], items[random_() % i]);
        }
        const auto space = [&] { return !owner.empty() ? gap(owner) : one_in(2) ? line_end_ : ""; };
        std::string text{brackets.front()};
        for (const std::string& item : items) {
            text += space();
            text += item;
            text += space();
            text += &item != &items.back() || one_in(4) ? "," : "";
        }
        return text + space() + brackets.back();
    }

    std::string component(const std::string& type, const std::string& entity) {
        constexpr std::array spellings{"1.50", "12.0", "1e2", "-0.0", "NaN", "18446744073709551615"};
        const std::string owner = entity + " " + type;
        const std::string x = spellings[random_() % spellings.size()];
        const std::string data =
            list("{}", {R"("x": )" + x, R"("path": )" + list("[]", {"1.0", "2.00"}, owner)}, owner);
        return list("{}", {R"("type": ")" + type + '"', R"("data": )" + data}, owner);
    }

    std::string list_of_entities(int depth) {
        std::vector<std::string> entities(depth == 0 ? 4 : random_() % 3);
        for (std::string& text : entities) {
            const std::string name = "e" + std::to_string(++count_);
            std::vector<std::string> components;
            for (const char* type : types) {
                if (one_in(2)) {
                    components.push_back(component(type, name));
                }
            }
            std::vector<std::string> members{R"("name": ")" + name + '"',
                                             R"("components": )" + list("[]", components, "")};
            if (one_in(4)) {
                members.push_back(R"("id": )" + std::to_string(2 * count_));
            }
            if (depth < 2 && one_in(2)) {
                members.push_back(R"("children": )" + list_of_entities(depth + 1));
            }
            text = list("{}", members, name);
        }
        return list("[]", entities, "");
    }

    std::mt19937 random_;
    std::string line_end_;
    std::vector<std::string> comments_;
    int count_ = 0;
};

std::vector<Entity> all_entities(const Scene& scene) {
    std::vector<Entity> all = scene.roots();
    for (std::size_t i = 0; i < all.size(); ++i) {
        const std::vector<Entity> children = all[i].children();
        all.insert(all.end(), children.begin(), children.end());
    }
    return all;
}

/// `removed` gains how the comments in a removed component start.
void edit_at_random(Scene& scene, std::mt19937& random, std::vector<std::string>& removed) {
    const std::vector<Entity> all = all_entities(scene);
    if (all.empty()) {
        return;
    }
    const Entity entity = all[random() % all.size()];
    const Entity other = all[random() % all.size()];
    const char* type = types[random() % types.size()];
    Value fields = entity.read(type).value_or({});
    switch (random() % 8) {
    case 0:
        entity.destroy();
        return;
    case 1:
        scene.create("new").set_parent(random() % 2 == 0 ? other : Entity{}, 0);
        return;
    case 2:
        entity.set_parent(other, random() % 2);
        return;
    case 3:
        entity.set_parent({});
        return;
    case 4:
        removed.push_back("<" + std::string{entity.name()} + " " + type);
        entity.remove(type);
        return;
    case 5:
        fields["x"] = random() % 100;
        break;
    case 6:
        fields["path"].push_back(7);
        break;
    default:
        fields["to"] = other.id();
    }
    EXPECT_OK(entity.write(type, fields));
}

std::string rewritten(const std::string& original, const Scene& scene, std::string& warned) {
    Snapshot content;
    EXPECT_OK(decode(saved_json(scene), content));
    Bytes out;
    for (const Warning& warning : rewrite_json(original, content, out).value().warnings) {
        warned += warning.message;
    }
    Snapshot result;
    for (const Warning& warning : decode(out, result).value().warnings) {
        EXPECT_EQ(warning.code, ErrorCode::unknown_field) << warning.message;
    }
    EXPECT_TRUE(diff(content, result)->empty());
    return std::string{ByteView{out}.text()};
}

TEST(RewriteAtRandom, CommentsStayUnlessTheirPartGoesAndThenTheyAreNamed) {
    const Schema schema = Schema::verbatim(1);
    for (unsigned seed = 0; seed < 300 && !HasFailure(); ++seed) {
        Author author{seed};
        const std::string original = author.level();
        SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + original);
        Scene scene{schema};
        ASSERT_OK(scene.load(original));
        std::string warned;
        EXPECT_EQ(rewritten(original, scene, warned), original);

        std::mt19937 random{seed};
        std::vector<std::string> removed;
        for (unsigned edit = 0; edit <= seed % 6; ++edit) {
            edit_at_random(scene, random, removed);
        }
        const std::string text = rewritten(original, scene, warned);
        EXPECT_THAT(warned, Not(HasSubstr("written anew")));
        for (const std::string& comment : author.comments()) {
            const std::string owner = comment.substr(1, comment.find(' ') - 1);
            const bool may_go =
                (owner != "top" && !scene.find(owner)) ||
                std::ranges::any_of(removed, [&](const auto& start) { return comment.starts_with(start); });
            const bool stays = text.find(comment) != std::string::npos;
            EXPECT_TRUE(stays || may_go) << comment << " is not in\n" << text;
            EXPECT_NE(stays, warned.find(comment) != std::string::npos) << comment;
        }
    }
}

TEST(RewriteAtRandom, FilesOfOtherProgramsAreEditedAndNotWrittenAnew) {
    for (const char* name : {"esengine/2.2.1/village.json", "esengine/2.11.2/village.json", "format-1/world.json"}) {
        const std::string original = "// Mine.\n" + read_text(std::filesystem::path{KEEPSAKE_TEST_DATA} / name);
        const Schema schema = Schema::verbatim(inspect(original)->scene_version);
        for (unsigned seed = 0; seed < 30 && !HasFailure(); ++seed) {
            SCOPED_TRACE(std::string{name} + ", seed " + std::to_string(seed));
            Scene scene{schema};
            ASSERT_OK(scene.load(original));
            std::mt19937 random{seed};
            std::vector<std::string> removed;
            for (unsigned edit = 0; edit <= seed % 4; ++edit) {
                edit_at_random(scene, random, removed);
            }
            std::string warned;
            EXPECT_THAT(rewritten(original, scene, warned), testing::StartsWith("// Mine.\n"));
            EXPECT_EQ(warned, "");
        }
    }
}

} // namespace
} // namespace keepsake::test::rewrite_random_test
