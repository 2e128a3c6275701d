#include "prefab/instance_changes.hpp"

#include "prefab/arriving_kinds.hpp"

namespace keepsake::detail {

void InstanceChanges::change_prefabs(Table& links, Kinds& saved, const ScenePrefabs& today) const {
    if (prefabs.empty()) {
        return;
    }
    std::vector<std::uint32_t> numbers(links.size());
    std::map<std::pair<std::uint32_t, std::string_view>, std::uint32_t> made;
    links.ids.for_each([&](std::size_t row, Id id) {
        const ShortLink link = ShortLink::at(links, row);
        numbers[row] = link.kind;
        const KindPtr kind = saved[link.kind];
        const auto change = prefabs.find(kind->part.empty() ? id : link.root);
        const RevisionPtr prefab = change != prefabs.end() ? today.find(kind->name) : nullptr;
        if (change == prefabs.end() || (prefab ? prefab->name() : kind->name) != change->second.first) {
            return;
        }
        const auto [known, is_new] =
            made.try_emplace({link.kind, change->second.second}, static_cast<std::uint32_t>(saved.size()));
        if (is_new) {
            PartKind other = *kind;
            other.name = change->second.second;
            saved.push_back(std::make_shared<PartKind>(std::move(other)));
        }
        numbers[row] = known->second;
    });
    set_kinds(links, numbers);
}

void InstanceChanges::bring_parts_back(ArrivingInstances& arriving) const {
    if (parts_back.empty()) {
        return;
    }
    std::vector<std::uint32_t> numbers(arriving.links.size());
    std::map<std::pair<std::uint32_t, Overrides>, std::uint32_t> made;
    arriving.links.ids.for_each([&](std::size_t row, Id id) {
        const std::uint32_t number = numbers[row] = ShortLink::at(arriving.links, row).kind;
        const auto back = parts_back.find(id);
        if (back == parts_back.end()) {
            return;
        }
        const auto [known, is_new] =
            made.try_emplace({number, back->second}, static_cast<std::uint32_t>(arriving.kinds.size()));
        if (is_new) {
            ArrivingKind kind = arriving.kinds[number];
            kind.follows = !kind.saved->whole;
            arriving.kinds.push_back(std::move(kind));
            PartKind target = *arriving.targets[number];
            std::erase_if(target.overrides, [&](const std::string& text) { return back->second.contains(text); });
            arriving.targets.push_back(std::make_shared<PartKind>(std::move(target)));
        }
        numbers[row] = known->second;
    });
    set_kinds(arriving.links, numbers);
}

} // namespace keepsake::detail
