#include "prefab/prefab_record.hpp"

#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "layout/value_codec.hpp"
#include "prefab/base_record.hpp"
#include "prefab/link_table.hpp"

#include <algorithm>
#include <charconv>

namespace keepsake::detail {

namespace {

Value entry_of(const PartKind& kind) {
    Value entry = Value::Object{{"name", kind.name}, {"part", kind.part}};
    for (const std::string& path : kind.overrides) {
        entry["overrides"].push_back(path);
    }
    for (const auto& [key, is_set] : {std::pair{"whole", kind.whole}, std::pair{"complete", kind.is_complete}}) {
        if (is_set) {
            entry[key] = true;
        }
    }
    return entry;
}

std::optional<PartKind> kind_of(const Value& entry) {
    const Result<std::string> name = entry["name"].as<std::string>();
    const Result<std::string> part = entry["part"].as<std::string>();
    if (!name || !part) {
        return std::nullopt;
    }
    PartKind kind{
        .name = *name, .part = *part, .whole = entry["whole"] == true, .is_complete = entry["complete"] == true};
    bool is_sound = true;
    for_each_child(entry["overrides"], [&](const Value& path, const PathStepView&) {
        const Result<std::string> text = path.as<std::string>();
        is_sound = is_sound && text;
        kind.overrides.insert(text.value_or(""));
    });
    return is_sound ? std::optional{std::move(kind)} : std::nullopt;
}

} // namespace

Kinds write_prefab_record(SnapshotData& world, const Kinds& kinds, bool with_kinds,
                          const std::optional<Limits>& limits) {
    // The record, its prefabs and the states of one.
    constexpr std::size_t levels_above = 3;
    const auto can_be_saved = [&](const PartKind& kind) {
        return kind.base->origin() != PrefabBase::Origin::guess && is_name(kind.name) &&
               (!limits || (limits->max_nesting > levels_above &&
                            !find_unloadable(kind.base->record(), limits->max_nesting - levels_above, *limits)));
    };
    Value record = Value::Object{{"prefabs", Value::Object{}}};
    // From 1; 0 for a state that is left out.
    std::map<std::pair<std::string_view, const PrefabBase*>, std::size_t> revisions;
    for (const KindPtr& kind : kinds) {
        if (const auto [known, is_new] = revisions.try_emplace({kind->name, kind->base.get()});
            is_new && kind->base && can_be_saved(*kind)) {
            Value& states = record["prefabs"][kind->name];
            states.push_back(kind->base->record());
            known->second = states.size();
        }
    }
    Kinds spelled;
    for (const KindPtr& kind : kinds) {
        PartKind copy = *kind;
        const std::size_t revision = revisions.at({kind->name, kind->base.get()});
        if (revision != 1 && record["prefabs"].contains(kind->name)) {
            copy.overrides.insert(OverridePath{OverrideKind::revision, concat(revision)}.text());
        }
        if (with_kinds) {
            record["kinds"].push_back(entry_of(copy));
        }
        spelled.push_back(std::make_shared<PartKind>(std::move(copy)));
    }
    if (with_kinds || !record["prefabs"].empty()) {
        add_record(world, prefab_record_type, record);
    }
    return spelled;
}

bool SavedPrefabs::read_bases(Value prefabs) {
    auto* by_name = prefabs.get_if<Value::Object>();
    if (by_name == nullptr) {
        return prefabs.is_null();
    }
    for (auto& [name, states] : *by_name) {
        auto* records = states.get_if<Value::Array>();
        if (records == nullptr) {
            return false;
        }
        for (Value& record : *records) {
            if (!bases_[name].emplace_back(read_base(std::move(record)))) {
                return false;
            }
        }
    }
    return true;
}

bool SavedPrefabs::read_kinds(const Value& entries, SnapshotData& world) const {
    Kinds kinds;
    for (std::size_t index = 0; index < entries.size(); ++index) {
        std::optional<PartKind> kind = kind_of(entries[index]);
        if (!kind) {
            return false;
        }
        kinds.push_back(std::make_shared<PartKind>(with_base(std::move(*kind))));
    }
    const Table& links = *find_short_links(world);
    for (std::size_t row = 0; row < links.size(); ++row) {
        if (ShortLink::at(links, row).kind >= kinds.size()) {
            return false;
        }
    }
    LinkShorthand::give_to(world, std::move(kinds));
    return std::ranges::count_if(world.tables, holds_links) == 1;
}

void SavedPrefabs::take(SnapshotData& world, Problems& problems) {
    bases_.clear();
    Value record = take_record(world, prefab_record_type);
    const bool needs_kinds = !world.shorthand && find_short_links(world) != nullptr;
    if ((record.is_null() || record.kind() == Value::Kind::object) && read_bases(record.take("prefabs")) &&
        (!needs_kinds || read_kinds(std::as_const(record)["kinds"], world))) {
        return;
    }
    problems.fail({ErrorCode::malformed, "the record of the save's prefabs is not valid"},
                  {world.data_origin, no_id, "sceneData", {std::string{prefab_record_type}}});
    std::erase_if(world.tables, holds_links);
    world.shorthand = nullptr;
}

PartKind SavedPrefabs::with_base(PartKind kind) const {
    std::size_t revision = 1;
    std::erase_if(kind.overrides, [&](const std::string& text) {
        const OverridePath path = OverridePath::parse(text);
        if (path.kind == OverrideKind::revision) {
            std::from_chars(path.subject.data(), path.subject.data() + path.subject.size(), revision);
        }
        return path.kind == OverrideKind::revision;
    });
    if (const auto states = bases_.find(kind.name); states != bases_.end() && revision - 1 < states->second.size()) {
        const BasePtr& base = states->second[revision - 1];
        kind.index = base->find(kind.part);
        kind.base = kind.index != nowhere ? base : nullptr;
    }
    return kind;
}

} // namespace keepsake::detail
