#include "delta/profiles.hpp"

#include "base/checksum.hpp"
#include "base/value_tools.hpp"
#include "snapshot/row_value.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

namespace keepsake::detail {
namespace {

std::uint64_t hash_pair(std::uint64_t first, std::uint64_t second) {
    const std::array words{first, second};
    return checksum({words.data(), sizeof words});
}

/// Fractions count as floats, so that a packed row hashes like the document that spells it.
std::uint64_t hash_number(const Value& value) {
    const double number = value.as<double>().value_or(0);
    constexpr double largest_float = std::numeric_limits<float>::max();
    if (std::isnan(number)) {
        return 1;
    }
    if (number != std::trunc(number) && std::abs(number) < largest_float) {
        return std::bit_cast<std::uint32_t>(static_cast<float>(number));
    }
    return number == 0 ? 0 : std::bit_cast<std::uint64_t>(number);
}

std::uint64_t hash_content(const Value& value) {
    std::uint64_t hash = 0;
    if (value.kind() == Value::Kind::number) {
        hash = hash_number(value);
    } else if (value.kind() == Value::Kind::boolean) {
        hash = value.as<bool>().value() ? 1 : 0;
    } else if (const auto* text = value.get_if<std::string>()) {
        hash = checksum(*text);
    } else if (const auto* bytes = value.get_if<Bytes>()) {
        hash = checksum(*bytes);
    } else if (const auto* date = value.get_if<Date>()) {
        hash = checksum(date->to_string());
    } else if (const auto* extension = value.get_if<Value::Extension>()) {
        hash = checksum(extension->data);
    } else if (const auto* map = value.get_if<Value::Map>()) {
        for (const auto& [key, mapped] : map->entries) {
            hash += hash_pair(hash_content(key), hash_content(mapped));
        }
    } else {
        // Sums, because only an array has an order.
        for_each_child(value, [&](const Value& child, const PathStepView& step) {
            const auto* key = std::get_if<std::string_view>(&step);
            const std::uint64_t place = key != nullptr                       ? checksum(*key)
                                        : value.kind() == Value::Kind::array ? std::get<std::size_t>(step)
                                                                             : 0;
            hash += hash_pair(place, hash_content(child));
        });
    }
    return hash_pair(static_cast<std::uint64_t>(value.kind()), hash);
}

} // namespace

Profiles::Profiles(const SnapshotData& world)
    : world_{world}, index_{world.entities}, profiles_(world.entities.size()) {
    world.entities.for_each([&](std::size_t at, Id id) { profiles_[at].id = id; });
    index_.for_each_match(world.made_up_ids, [&](std::size_t, std::size_t at) { profiles_[at].is_spelled = false; });
    for (const Table& table : world.tables) {
        const auto each = [&](auto read) {
            index_.for_each_match(table.ids, [&](std::size_t row, std::size_t at) { read(profiles_[at], row); });
        };
        if (table.type->is(Property::name)) {
            each([&](Profile& profile, std::size_t row) { profile.name = ByteReader{table.row(row)}.string().text(); });
        } else if (table.type->is(Property::guid)) {
            each([&](Profile& profile, std::size_t row) { profile.guid = ByteReader{table.row(row)}.get<Guid>(); });
        } else if (table.type->is(Property::parent)) {
            each([&](Profile& profile, std::size_t row) {
                profile.parent = find(ByteReader{table.row(row)}.get<Id>());
                if (profile.parent != no_profile) {
                    profiles_[profile.parent].children.push_back(find(profile.id));
                }
            });
        } else if (table.type->role == Role::component && table.type->name == placed_type) {
            each([&](Profile& profile, std::size_t row) {
                profile.key = row_value(table, row).take("key").as<std::string>().value_or("");
            });
        }
    }
    for (ProfileIndex at = 0; at < size(); ++at) {
        if (profiles_[at].parent == no_profile) {
            roots_.push_back(at);
        }
    }
    top_down_ = roots_;
    for (std::size_t next = 0; next < top_down_.size(); ++next) {
        const std::vector<ProfileIndex>& below = profiles_[top_down_[next]].children;
        top_down_.insert(top_down_.end(), below.begin(), below.end());
    }
}

const Fingerprint& Profiles::fingerprint(ProfileIndex at) const {
    if (fingerprints_.empty()) {
        take_fingerprints();
    }
    return fingerprints_[at];
}

void Profiles::take_fingerprints() const {
    fingerprints_.resize(profiles_.size());
    for (const Table& table : world_.tables) {
        const TableType& type = *table.type;
        if (type.is(Property::name) || type.is(Property::guid) || type.is(Property::guid_text) ||
            type.is(Property::parent)) {
            continue;
        }
        const std::uint64_t type_hash = checksum(type.name);
        index_.for_each_match(table.ids, [&](std::size_t row, std::size_t at) {
            // A tag is null in one format and an empty object in another.
            const Value value = row_value(table, row);
            const std::uint64_t hash = hash_pair(type_hash, hash_content(value.is_null() ? Value::Object{} : value));
            Fingerprint& print = fingerprints_[at];
            print.content += hash;
            if (type.role == Role::component) {
                print.components += hash;
                print.types.push_back(type_hash);
            }
        });
    }
    for (std::size_t left = top_down_.size(); left != 0; --left) {
        const ProfileIndex at = top_down_[left - 1];
        Fingerprint& print = fingerprints_[at];
        std::ranges::sort(print.types);
        print.subtree = print.content;
        for (const ProfileIndex child : profiles_[at].children) {
            print.subtree =
                hash_pair(print.subtree, hash_pair(checksum(profiles_[child].name), fingerprints_[child].subtree));
        }
    }
}

} // namespace keepsake::detail
