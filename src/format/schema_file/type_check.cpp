#include "format/schema_file/type_check.hpp"

#include "base/text.hpp"
#include "format/schema_file/number_change.hpp"
#include "layout/forms.hpp"
#include "migrate/value_migrator.hpp"

#include <algorithm>

namespace keepsake::detail {

namespace {

constexpr std::string_view keys_may_clash = ", so two keys may become one";

const Range* range_of(const Field& field) {
    return field.range ? &*field.range : nullptr;
}

bool goes_by(const Layout& type, std::string_view name) {
    return type.name == name || contains(type.former_names, name);
}

bool is_sequence(Kind kind) {
    return kind == Kind::array || kind == Kind::tuple || kind == Kind::list || kind == Kind::set;
}

/// 0 if values differ in it.
std::size_t length_of(const Layout& sequence) {
    return sequence.kind == Kind::tuple ? sequence.fields.size() : sequence.length;
}

} // namespace

void TypeChecker::check(const TableType& saved, const Layout& current) {
    saved_ = &saved;
    met_ = {{saved.layout, &current, false}};
    for (waiting_.assign(met_.begin(), met_.end()); !waiting_.empty(); waiting_.pop_front()) {
        const auto [before, after, in_key] = waiting_.front();
        check_struct(*before, *after, in_key);
    }
}

void TypeChecker::check_struct(const Layout& before, const Layout& after, bool in_key) {
    if (&before != saved_->layout) {
        types_.follow(before.name, before.name, before.former_names, findings_);
    }
    if (!goes_by(after, before.name)) {
        // A load looks the version up by today's name, so it gets that of some other struct, or 1.
        std::uint32_t saved_version = saved_->version_of(after.name);
        for (const std::string& name : after.former_names) {
            saved_version = std::max(saved_version, saved_->version_of(name));
        }
        if (saved_version != after.version || !before.migrations.empty()) {
            findings_.fail(
                before.name,
                concat(after.name, " took its place in a field, and the versions of one mean nothing to the other"),
                concat("add ks::formerly(", quote(before.name),
                       ") if it was renamed, or migrate the type that holds it"));
            return;
        }
    } else if (!check_versions(before, after)) {
        return;
    }
    if (after.kind == Kind::structure && before.kind == Kind::structure) {
        check_fields(before, after, in_key);
    } else if (after.kind == Kind::structure) {
        findings_.fail(before.name, "the dictionary, which may hold anything, became a struct",
                       migration_remedy(after));
    }
}

bool TypeChecker::check_versions(const Layout& before, const Layout& after) {
    if (after.version < before.version) {
        findings_.fail(before.name, concat("the version fell from ", before.version, " to ", after.version),
                       "restore the higher version");
        return false;
    }
    const std::set<std::uint32_t> loadable = loadable_versions(after.migrations, after.version);
    if (!loadable.contains(before.version)) {
        findings_.fail(
            before.name,
            concat("the version rose from ", before.version, " to ", after.version, ", and no migration leads there"),
            concat("add .migrate(", before.version, ", ", *loadable.upper_bound(before.version), ", ...)"));
        return false;
    }
    for (const std::uint32_t version : loadable_versions(before.migrations, before.version)) {
        if (!loadable.contains(version)) {
            findings_.fail(before.name, concat("saves of version ", version, " no longer load"),
                           concat("keep the migration from version ", version));
        }
    }
    return before.version == after.version;
}

void TypeChecker::check_fields(const Layout& before, const Layout& after, bool in_key) {
    Names keys{"field", ".retired"};
    std::map<std::string_view, const Field*> fields;
    for (const Field& field : after.fields) {
        keys.add(field.key, field.former_keys);
        fields.emplace(field.key, &field);
    }
    for (const std::string& key : after.dropped_keys) {
        keys.add_retired(key);
    }
    std::map<std::string_view, std::string_view> sources;
    for (const Field& field : before.fields) {
        Spot spot{concat(before.name, ".", field.key), &after, range_of(field), nullptr, in_key};
        const std::string_view key = keys.follow(spot.place, field.key, field.former_keys, findings_);
        if (key.empty()) {
            if (in_key && keys.is_retired(field.key)) {
                fail(spot, concat("the field is dropped", keys_may_clash));
            }
        } else if (const auto [source, is_first] = sources.emplace(key, field.key); !is_first) {
            fail(spot, concat("it and ", quote(source->second), " both became ", quote(key), ", so one is dropped"),
                 "retire one");
        } else {
            const Field& today = *fields.find(key)->second;
            spot.new_range = range_of(today);
            check_value(*field.layout, *today.layout, spot);
        }
    }
    for (const std::string& key : before.dropped_keys) {
        if (!contains(before_.unsaved.find(&before)->second, key)) {
            keys.keep_retired(concat(before.name, ".", key), key, findings_);
        }
    }
}

void TypeChecker::check_value(const Layout& before, const Layout& after, const Spot& spot) {
    if (form_of(before) == Form::shared && form_of(after) != Form::shared) {
        fail(spot, "it is no longer shared, so the pointers that only name their object lose it", "keep ks::shared");
    } else if (&inner_layout(before) != &before || &inner_layout(after) != &after) {
        check_value(inner_layout(before), inner_layout(after), spot);
    } else if (are_numbers(before, after)) {
        check_numbers(before, after, spot);
    } else if (!check_parts(before, after, spot)) {
        fail(spot, concat(type_name(before), " became ", type_name(after)));
    }
}

bool TypeChecker::check_parts(const Layout& before, const Layout& after, const Spot& spot) {
    const bool is_same_kind = before.kind == after.kind;
    switch (after.kind) {
    case Kind::value:
        return true;
    case Kind::optional:
        if (before.kind != Kind::none) {
            check_value(is_same_kind ? before.element() : before, after.element(), spot);
        }
        return true;
    case Kind::entity:
        return is_same_kind || before.kind == Kind::none;
    case Kind::string:
        return is_same_kind || before.kind == Kind::bytes || before.kind == Kind::guid || !before.enumerators.empty();
    case Kind::bytes:
    case Kind::array:
    case Kind::tuple:
    case Kind::list:
    case Kind::set:
        return check_sequence(before, after, spot);
    case Kind::map:
        return check_map(before, after, spot);
    default:
        break;
    }
    if (!is_same_kind) {
        return false;
    }
    if (after.kind == Kind::enumeration) {
        check_enum(before, after, spot);
    } else if (after.kind == Kind::variant) {
        check_variant(before, after, spot);
    } else if (after.kind == Kind::structure && met_.emplace(&before, &after, spot.in_key).second) {
        waiting_.emplace_back(&before, &after, spot.in_key);
    }
    has_unmigrated_archive_ = has_unmigrated_archive_ || (after.kind == Kind::archive && !findings_.excuses());
    return true;
}

bool TypeChecker::check_sequence(const Layout& before, const Layout& after, const Spot& spot) {
    const Layout byte{.kind = Kind::uint8};
    if (before.kind == Kind::bytes) {
        const bool is_list_of_bytes = after.kind == Kind::list && after.element().kind == Kind::uint8;
        if (is_list_of_bytes) {
            check_numbers(byte, byte, spot);
        }
        return is_list_of_bytes || after.kind == Kind::bytes;
    }
    // Anything but a set may hold an element twice.
    if (!is_sequence(before.kind) || (after.kind == Kind::set && before.kind != Kind::set) ||
        (after.kind == Kind::bytes && before.kind == Kind::set) ||
        (length_of(after) != 0 && length_of(before) != length_of(after))) {
        return false;
    }
    const auto part = [&](const Layout& sequence, std::size_t index) -> const Layout& {
        return sequence.kind == Kind::bytes ? byte : *sequence.fields[sequence.kind == Kind::tuple ? index : 0].layout;
    };
    const std::size_t parts = std::max(before.fields.size(), after.fields.size());
    for (std::size_t i = 0; i < parts; ++i) {
        Spot inside = spot;
        inside.place += parts == 1 ? "[]" : concat("[", i, "]");
        // A load merges the equal names of a set by itself.
        inside.in_key =
            spot.in_key || (after.kind == Kind::set && inner_layout(after.element()).kind != Kind::enumeration);
        check_value(part(before, i), part(after, i), inside);
    }
    return true;
}

bool TypeChecker::check_map(const Layout& before, const Layout& after, const Spot& spot) {
    if (before.kind == Kind::map) {
        check_value(before.element(), after.element(),
                    {concat(spot.place, "[key]"), spot.owner, nullptr, nullptr, true});
        check_value(before.mapped(), after.mapped(),
                    {concat(spot.place, "[]"), spot.owner, nullptr, nullptr, spot.in_key});
        return true;
    }
    // A struct's fields load as entries. Only fields without parts count, which keeps this from recursing.
    const auto fits = [&, &mapped = after.mapped()](const Field& field) {
        return are_numbers(*field.layout, mapped)
                   ? !compare_number_types({*field.layout, range_of(field)}, {mapped})
                   : mapped.kind == Kind::value || (field.layout->kind == mapped.kind && mapped.kind <= Kind::none);
    };
    return before.kind == Kind::structure && before.migrations.empty() && after.element().kind == Kind::string &&
           std::ranges::all_of(before.fields, fits);
}

void TypeChecker::check_enum(const Layout& before, const Layout& after, const Spot& spot) {
    Names names{"enum value", ".retired"};
    for (const Enumerator& value : after.enumerators) {
        names.add(value.name, value.former_names);
    }
    for (const std::string& name : after.dropped_keys) {
        names.add_retired(name);
    }
    // An enum that took another's place is no concern of that one's other users.
    const std::string prefix = goes_by(after, before.name) ? before.name : concat(spot.place, ": ", before.name);
    std::map<std::string_view, const Enumerator*> sources;
    for (const Enumerator& value : before.enumerators) {
        const std::string_view name =
            names.follow(concat(prefix, ".", value.name), value.name, value.former_names, findings_);
        const Enumerator& first = *sources.emplace(name, &value).first->second;
        if (spot.in_key && !name.empty() && first.bits != value.bits) {
            fail(spot, concat(quote(first.name), " and ", quote(value.name), " were merged", keys_may_clash));
        }
    }
    if (before.is_flags && !after.is_flags) {
        fail(spot, concat(before.name, " is no longer flags, so its combinations would not load"));
    }
    for (const std::string& name : before.dropped_keys) {
        names.keep_retired(concat(prefix, ".", name), name, findings_);
    }
    if (const std::optional<NumberChange> change = compare_number_types({before}, {after})) {
        findings_.warn(prefix, change->effect, "that concerns only values without a name, such as flags");
    }
}

void TypeChecker::check_variant(const Layout& before, const Layout& after, const Spot& spot) {
    for (const Field& alternative : before.fields) {
        if (alternative.key == unknown_alternative) {
            continue;
        }
        const Field* today = find_alternative(after, alternative.key);
        std::vector<std::string> names{alternative.key};
        if (today != nullptr || types_.is_retired(alternative.key)) {
            names.insert(names.end(), alternative.layout->former_names.begin(), alternative.layout->former_names.end());
        }
        for (const std::string& name : names) {
            if (find_alternative(after, name) == nullptr && !types_.is_retired(name)) {
                fail(spot, concat("the alternative ", quote(name), " is gone"),
                     types_.find(name).empty()
                         ? concat("add ks::formerly(", quote(name), ") if its type was renamed, or schema.retired(",
                                  quote(name), ") if it is gone for good")
                         : "");
            }
        }
        if (today != nullptr) {
            check_value(*alternative.layout, *today->layout, {spot.place, spot.owner, nullptr, nullptr, spot.in_key});
        }
    }
}

void TypeChecker::check_numbers(const Layout& before, const Layout& after, const Spot& spot) {
    const std::optional<NumberChange> change = compare_number_types({before, spot.old_range}, {after, spot.new_range});
    if (!change) {
        return;
    }
    if (change->breaks) {
        const bool could_clamp = is_number(after.kind) && !spot.in_key &&
                                 (is_integer(before.kind) || (is_number(before.kind) && !is_integer(after.kind)));
        fail(spot, change->effect, could_clamp ? "use ks::clamp" : "");
    } else if (spot.in_key) {
        fail(spot, concat(change->effect, keys_may_clash));
    } else {
        findings_.warn(spot.place, change->effect, concat("if that matters, ", migration_remedy(*spot.owner)));
    }
}

void TypeChecker::fail(const Spot& spot, std::string_view change, std::string_view other_remedy) {
    findings_.fail(spot.place, change,
                   concat(other_remedy, other_remedy.empty() ? "" : ", or ", migration_remedy(*spot.owner)));
}

} // namespace keepsake::detail
