#include "prefab/library.hpp"

#include "base/text.hpp"
#include "prefab/scene_prefabs.hpp"
#include "prefab/spawn.hpp"

namespace keepsake::detail {

/// One put(), which can be taken back.
class PrefabLibrary::Update {
public:
    explicit Update(PrefabLibrary& library) : library_{library} {}

    Result<std::vector<Warning>> run(std::span<const RevisionPtr> revisions) {
        std::vector<std::string> touched;
        for (const RevisionPtr& revision : revisions) {
            set(revision);
            if (unsettled_.insert(revision->name()).second) {
                touched.push_back(revision->name());
            }
        }
        for (std::size_t next = 0; next < touched.size(); ++next) {
            for (const std::string& name : library_.names_of(touched[next])) {
                const auto users = library_.users_.find(name);
                for (const std::string& user :
                     users != library_.users_.end() ? users->second : std::set<std::string>{}) {
                    if (library_.prefabs_.contains(user) && unsettled_.insert(user).second) {
                        touched.push_back(user);
                    }
                }
            }
        }
        for (const std::string& name : touched) {
            if (const Result<void> settled = settle(name); !settled) {
                take_back();
                return settled.error();
            }
        }
        return std::move(warnings_);
    }

private:
    static constexpr std::size_t deepest_nesting = 64;

    void set(const RevisionPtr& revision) {
        RevisionPtr& place = library_.prefabs_[revision->name()];
        before_.try_emplace(revision->name(), std::exchange(place, revision));
        for (const auto& [inner, base] : revision->nested()) {
            library_.users_[inner].insert(revision->name());
        }
    }

    void take_back() {
        for (const auto& [name, revision] : before_) {
            revision ? void(library_.prefabs_[name] = revision) : void(library_.prefabs_.erase(name));
        }
    }

    [[nodiscard]] Error cycle_through(const std::string& name) const {
        std::string chain;
        std::for_each(std::ranges::find(way_, name), way_.end(),
                      [&](const std::string& outer) { chain += concat(quote(outer), " has "); });
        return {ErrorCode::cycle,
                concat("the prefab ", quote(name), " would be nested in itself: ", chain, quote(name))};
    }

    /// Settles the prefabs inside it, and rebuilds it if any of them is another than it was made with.
    Result<void> settle(const std::string& name) {
        if (contains(way_, name)) {
            return cycle_through(name);
        }
        if (unsettled_.erase(name) == 0) {
            return {};
        }
        if (way_.size() == deepest_nesting) {
            return Error{ErrorCode::limit_exceeded, concat("the prefab ", quote(way_.front()), " has more than ",
                                                           deepest_nesting, " levels of prefabs in it")};
        }
        const RevisionPtr prefab = library_.find(name);
        bool is_behind = false;
        way_.push_back(name);
        for (const auto& [inner_name, base] : prefab->nested()) {
            const RevisionPtr inner = library_.find(inner_name);
            if (Result<void> settled = inner ? settle(inner->name()) : Result<void>{}; !settled) {
                return settled;
            }
            is_behind = is_behind || (inner && library_.find(inner_name)->base() != base);
        }
        way_.pop_back();
        return is_behind ? rebuild(*prefab) : Result<void>{};
    }

    Result<void> rebuild(const PrefabRevision& prefab) {
        Scene workshop{library_.schema};
        set_home(workshop, library_.home);
        const Result<PrefabSource> source = library_.open(prefab, workshop);
        Result<ApplyReport> refreshed = source ? workshop.refresh_prefabs() : source.error();
        const auto named = [&](const Error& error) {
            return Error{error.code, concat("prefab ", quote(prefab.name()), ": ", error.message)};
        };
        const Result<RevisionPtr> rebuilt =
            refreshed ? PrefabRevision::make(library_.schema, prefab.name(), *source) : named(refreshed.error());
        if (!rebuilt) {
            return rebuilt.error();
        }
        std::ranges::transform(refreshed->warnings, std::back_inserter(warnings_), named);
        set(*rebuilt);
        return {};
    }

    PrefabLibrary& library_;
    std::map<std::string, RevisionPtr> before_;
    std::set<std::string> unsettled_;
    /// The prefabs that are being settled, outermost first.
    std::vector<std::string> way_;
    std::vector<Warning> warnings_;
};

std::vector<std::string> PrefabLibrary::names_of(std::string_view name) const {
    std::vector<std::string> names{std::string{name}};
    for (std::size_t next = 0; next < names.size(); ++next) {
        for (auto [other, end] = synonyms_.equal_range(names[next]); other != end; ++other) {
            if (!contains(names, other->second)) {
                names.push_back(other->second);
            }
        }
    }
    return names;
}

RevisionPtr PrefabLibrary::find(std::string_view name) const {
    auto found = prefabs_.find(name);
    for (const std::string& other :
         found == prefabs_.end() && synonyms_.contains(name) ? names_of(name) : std::vector<std::string>{}) {
        found = found == prefabs_.end() ? prefabs_.find(other) : found;
    }
    return found != prefabs_.end() ? found->second : nullptr;
}

Result<std::vector<Warning>> PrefabLibrary::put(std::span<const RevisionPtr> revisions) {
    return Update{*this}.run(revisions);
}

void PrefabLibrary::add_synonyms(std::string_view one, std::string_view other) {
    synonyms_.emplace(one, other);
    synonyms_.emplace(other, one);
    // Prefabs may have been waiting for it under the other name. If they cannot be rebuilt, they stay as they are.
    if (const RevisionPtr prefab = find(one)) {
        static_cast<void>(put({&prefab, 1}));
    }
}

Result<PrefabSource> PrefabLibrary::open(const PrefabRevision& prefab, Scene& workshop) const {
    SceneState::of(workshop).feature<ScenePrefabs>().library = shared_from_this();
    PrefabSource source{{}, prefab.options()};
    const Result<std::vector<Entity>> copy = copy_prefab(workshop, prefab, [&](entt::entity entity, std::size_t part) {
        source.former_parts.emplace(entity, &prefab.base()->parts()[part]);
    });
    if (!copy) {
        return copy.error();
    }
    source.root = copy->front();
    return source;
}

} // namespace keepsake::detail
