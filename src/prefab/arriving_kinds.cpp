#include "prefab/arriving_kinds.hpp"

#include "base/text.hpp"

#include <set>

namespace keepsake::detail {

namespace {

class KindResolver {
public:
    KindResolver(const Kinds& saved, ScenePrefabs& prefabs, const Catalog& catalog, Problems& problems)
        : prefabs_{prefabs}, catalog_{catalog}, problems_{problems} {
        for (const KindPtr& kind : saved) {
            const RevisionPtr today = kind->base ? nullptr : prefabs.find(kind->name);
            const auto note = [&](std::string_view path) {
                if (today && today->base()->find(path) == nowhere && today->base()->find_key(path) != nowhere) {
                    from_before_an_edit_.insert(kind->name);
                }
            };
            note(kind->part);
            for (const std::string& text : kind->overrides) {
                if (const OverridePath path = OverridePath::parse(text); path.kind == OverrideKind::destroyed_part) {
                    note(path.subject);
                }
            }
        }
    }

    /// `place` is that of its first entity.
    std::pair<ArrivingKind, PartKind> resolve(const KindPtr& saved, const Place& place) {
        ArrivingKind arriving{saved};
        PartKind target{saved->name, saved->part, saved->overrides, true};
        const RevisionPtr prefab = prefabs_.find(saved->name);
        const BasePtr today = prefab ? prefab->base() : nullptr;
        target.name = prefab ? prefab->name() : saved->name;
        const BasePtr then = saved->base && saved->base->origin() != PrefabBase::Origin::guess ? saved->base : nullptr;
        const bool is_unchanged = then && today && is_same(then, today);
        arriving.follows = !saved->whole && !(is_unchanged && saved->is_complete);

        PartMatch match;
        if (is_unchanged) {
            match.index = saved->index;
        } else if (today && !then) {
            match.index = find_by_path(*saved, *today, saved->part);
        } else if (today && arriving.follows) {
            arriving.matches = matches_of(then, today);
            match = (*arriving.matches)[saved->index];
        }
        if (match.index != nowhere) {
            target.base = today;
            target.index = match.index;
            target.part = today->parts()[match.index].path;
            note_former_place(arriving, *today, then.get());
        } else {
            arriving.matches = nullptr;
            arriving.is_stale = today && arriving.follows;
            target.base = then ? fitted(then) : nullptr;
            target.index = then ? saved->index : 0;
        }
        if (arriving.follows) {
            target.overrides = translated(arriving, target, match.is_ambiguous, place);
        }
        if (!target.base) {
            target.base = prefabs_.guess({saved->name, saved->part, arriving.follows ? Overrides{} : saved->overrides});
        }
        return {std::move(arriving), std::move(target)};
    }

private:
    bool is_same(const BasePtr& then, const BasePtr& today) {
        const auto [known, is_new] = is_same_.try_emplace({then.get(), today.get()});
        if (is_new) {
            known->second = then->is_same_as(*today);
        }
        return known->second;
    }

    BasePtr fitted(const BasePtr& then) {
        BasePtr& base = fitted_[then.get()];
        return base ? base : base = prefabs_.fitted(*then);
    }

    std::shared_ptr<const PartMatches> matches_of(const BasePtr& then, const BasePtr& today) {
        auto& matches = matches_[{then.get(), today.get()}];
        return matches ? matches : matches = std::make_shared<PartMatches>(match_parts(*then, *today));
    }

    /// For a file without the prefab's record. Its paths are today's, unless one shows that they are older.
    [[nodiscard]] std::size_t find_by_path(const PartKind& kind, const PrefabBase& today, std::string_view path) const {
        return from_before_an_edit_.contains(kind.name) ? today.find_key(path) : today.find(path);
    }

    void note_former_place(ArrivingKind& arriving, const PrefabBase& today, const PrefabBase* then) const {
        const PartKind& saved = *arriving.saved;
        if (saved.part.empty()) {
            return;
        }
        if (then == nullptr) {
            PathEnd end = split_path(saved.part);
            arriving.former_name = std::move(end.name);
            arriving.former_parent = find_by_path(saved, today, end.parent);
        } else {
            const BasePart& part = saved.base_part();
            arriving.former_name = part.name;
            arriving.former_parent = arriving.matches ? (*arriving.matches)[part.parent].index : part.parent;
        }
    }

    void warn_of_ambiguity(const PartKind& saved, std::string_view part, const Place& place) {
        problems_.warn_once(concat("namesakes ", saved.name, "/", part),
                            {ErrorCode::ambiguous,
                             concat("the prefab ", quote(saved.name), " has gained or lost a part with the name of ",
                                    quote(part), ", so they are paired in order; give them guids")},
                            place);
    }

    /// A level that a person typed names what the prefab nearly has.
    void warn_of_misspelling(const PartKind& saved, const std::string& text, std::string_view hint,
                             const Place& place) {
        if (!hint.empty() && !saved.base) {
            problems_.warn({ErrorCode::not_found, concat("the override ", quote(text), " names nothing in the prefab ",
                                                         quote(saved.name), hint)},
                           place);
        }
    }

    /// Empty if the part is gone and another has its path.
    std::string destroyed_today(const ArrivingKind& arriving, const PrefabBase& today, const std::string& text,
                                const Place& place) {
        const PartKind& saved = *arriving.saved;
        const std::string_view path = OverridePath::parse(text).subject;
        const std::size_t then = saved.base ? saved.base->find(path) : nowhere;
        const PartMatch match = then == nowhere    ? PartMatch{find_by_path(saved, today, path)}
                                : arriving.matches ? (*arriving.matches)[then]
                                                   : PartMatch{then};
        if (match.is_ambiguous) {
            warn_of_ambiguity(saved, path, place);
        }
        if (match.index != nowhere) {
            return OverridePath{OverrideKind::destroyed_part, today.parts()[match.index].path}.text();
        }
        if (!saved.base) {
            warn_of_misspelling(
                saved, text,
                suggestion(path, today.parts(), [](const BasePart& part) { return std::string_view{part.path}; }),
                place);
        }
        return today.find(path) == nowhere ? text : "";
    }

    Overrides translated(const ArrivingKind& arriving, const PartKind& target, bool is_ambiguous, const Place& place) {
        const PartKind& saved = *arriving.saved;
        if (is_ambiguous && !saved.overrides.empty()) {
            warn_of_ambiguity(saved, saved.part, place);
        }
        Overrides overrides;
        for (const std::string& text : saved.overrides) {
            const OverridePath path = OverridePath::parse(text);
            const TableTypePtr type =
                path.kind == OverrideKind::removal ? Catalog::find(catalog_.components, path.subject) : nullptr;
            if (path.kind == OverrideKind::removal && !type && target.base) {
                warn_of_misspelling(saved, text,
                                    suggestion(path.subject, target.base_part().rows,
                                               [](const BaseRow& row) { return std::string_view{row.type->name}; }),
                                    place);
            }
            if (path.kind == OverrideKind::destroyed_part && target.base) {
                overrides.insert(destroyed_today(arriving, *target.base, text, place));
            } else if (path.kind != OverrideKind::data) {
                overrides.insert(type ? absence_of(*type) : text);
            }
        }
        overrides.erase("");
        return overrides;
    }

    ScenePrefabs& prefabs_;
    const Catalog& catalog_;
    Problems& problems_;
    std::set<std::string_view> from_before_an_edit_;
    std::map<std::pair<const PrefabBase*, const PrefabBase*>, bool> is_same_;
    std::map<std::pair<const PrefabBase*, const PrefabBase*>, std::shared_ptr<const PartMatches>> matches_;
    std::map<const PrefabBase*, BasePtr> fitted_;
};

} // namespace

ArrivingInstances meet_prefabs(Table links, const Kinds& saved, ScenePrefabs& prefabs, const Catalog& catalog,
                               bool warns_of_missing, Problems& problems) {
    // Only the kinds that are in use, in the order of their first entities.
    std::vector<std::uint32_t> new_numbers(saved.size(), UINT32_MAX);
    std::vector<std::uint32_t> numbers(links.size());
    std::vector<std::pair<std::size_t, std::size_t>> first_and_count;
    Kinds used;
    for (std::size_t link = 0; link < numbers.size(); ++link) {
        const std::uint32_t kind = ShortLink::at(links, link).kind;
        if (new_numbers[kind] == UINT32_MAX) {
            new_numbers[kind] = static_cast<std::uint32_t>(used.size());
            used.push_back(saved[kind]);
            first_and_count.emplace_back(link, 0);
        }
        ++first_and_count[numbers[link] = new_numbers[kind]].second;
    }
    set_kinds(links, numbers);

    ArrivingInstances arriving{std::move(links)};
    KindResolver resolver{used, prefabs, catalog, problems};
    for (std::size_t number = 0; number < used.size(); ++number) {
        const auto [first, count] = first_and_count[number];
        const Place place{arriving.links.origin(first), arriving.links.ids[first]};
        if (const std::string& name = used[number]->name;
            warns_of_missing && !used[number]->whole && !prefabs.find(name) &&
            !(prefabs.library && prefabs.library->expected.contains(name))) {
            problems.warn_once(
                concat("prefab ", name),
                {ErrorCode::not_found, concat("there is no prefab ", quote(name),
                                              ", so its instance has only what was saved, which is kept")},
                place, count);
        }
        auto [kind, target] = resolver.resolve(used[number], place);
        arriving.kinds.push_back(std::move(kind));
        arriving.targets.push_back(std::make_shared<PartKind>(std::move(target)));
    }
    return arriving;
}

} // namespace keepsake::detail
