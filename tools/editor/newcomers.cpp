#include "newcomers.hpp"

#include "instances.hpp"
#include "subtrees.hpp"

#include <algorithm>
#include <charconv>
#include <unordered_map>
#include <unordered_set>

namespace editor {
namespace {

const std::string placed_type = "ks.Placed";

/// "Kelp 07" is "Kelp ", 7 and 2.
struct NumberedName {
    explicit NumberedName(std::string_view name) {
        constexpr std::size_t most_digits = 15;
        digits = std::min(name.size() - (name.find_last_not_of("0123456789") + 1), most_digits);
        stem = name.substr(0, name.size() - digits);
        std::from_chars(name.data() + stem.size(), name.data() + name.size(), number);
        stem += digits == 0 ? " " : "";
    }

    std::string stem;
    std::uint64_t number = 1;
    std::size_t digits = 0;
};

class NameBook {
public:
    void note(std::string_view name) {
        if (taken_.emplace(name).second) {
            const NumberedName parts{name};
            std::uint64_t& highest = highest_[parts.stem];
            highest = std::max(highest, parts.number);
        }
    }

    /// The name itself if it is free.
    std::string take(std::string name) {
        for (const NumberedName parts{name}; taken_.contains(name);) {
            const std::string number = std::to_string(++highest_[parts.stem]);
            name = parts.stem + std::string(parts.digits - std::min(parts.digits, number.size()), '0') + number;
        }
        note(name);
        return name;
    }

private:
    std::unordered_set<std::string> taken_;
    std::unordered_map<std::string, std::uint64_t> highest_;
};

/// Such as `kelp-11-3f9a12c4`. A count would do within the level, but would give a deleted entity's key to a new one,
/// which older saves then take for the old, and would give two branches the same key.
std::string key_for(ks::Entity entity) {
    std::string key;
    for (const char c : entity.name().substr(0, 24)) {
        if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9')) {
            key += c;
        } else if (c >= 'A' && c <= 'Z') {
            key += static_cast<char>(c - 'A' + 'a');
        } else if (!key.empty() && key.back() != '-') {
            key += '-';
        }
    }
    return key + (key.empty() || key.back() == '-' ? "" : "-") + entity.guid().to_string().substr(0, 8);
}

} // namespace

ks::Result<void> give_identities(std::span<const ks::Entity> tops, bool places_all) {
    if (tops.empty()) {
        return {};
    }
    const std::vector<ks::Entity> made = with_all_below(tops);
    const std::unordered_set<ks::Entity> is_made{made.begin(), made.end()};
    NameBook names;
    ks::Scene& scene = tops.front().scene();
    for (const auto [handle] : scene.registry().storage<entt::entity>().each()) {
        if (const ks::Entity entity = scene.entity(handle); !is_made.contains(entity)) {
            names.note(entity.name());
        }
    }
    for (std::size_t index = 0; index < made.size(); ++index) {
        const ks::Entity entity = made[index];
        const bool is_part = Instances::is_inner_part(entity);
        entity.set_guid(ks::Guid::random());
        // A child without a number is named for its role, as a ship's "Gun" is, and a game may look for that name.
        if (!is_part && !entity.name().empty() && (index < tops.size() || NumberedName{entity.name()}.digits != 0)) {
            entity.set_name(names.take(std::string{entity.name()}));
        }
        if (entity.has(placed_type) || (places_all && !is_part)) {
            const ks::Value placed = ks::Value::Object{{"key", key_for(entity)}};
            if (const ks::Result<ks::EditReport> written = entity.write(placed_type, placed); !written) {
                return written.error();
            }
        }
    }
    return {};
}

} // namespace editor
