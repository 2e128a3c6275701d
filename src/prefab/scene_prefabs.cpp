#include "prefab/scene_prefabs.hpp"

#include "layout/value_codec.hpp"
#include "prefab/base_record.hpp"
#include "prefab/found_overrides.hpp"

namespace keepsake::detail {

ScenePrefabs::ScenePrefabs(SceneState& state)
    : schema_{state.schema}, scenes_{state.shared.scenes}, found_{std::make_shared<FoundOverrides>()} {
    state.short_form = this;
}

BasePtr ScenePrefabs::guess(const PartKind& kind) {
    const std::uint32_t number = unknown_.add({kind.name, kind.part, kind.overrides});
    if (number == guesses_.size()) {
        guesses_.push_back(guessed_base(kind, schema_, scenes_));
    }
    return guesses_[number];
}

std::uint32_t ScenePrefabs::add(PartKind kind) {
    if (!kind.base) {
        const RevisionPtr today = find(kind.name);
        const std::size_t index = today ? today->base()->find(kind.part) : nowhere;
        kind.base = index != nowhere ? today->base() : guess(kind);
        kind.index = index != nowhere ? index : 0;
    }
    kind.is_complete = false;
    return kinds_.add(std::move(kind));
}

std::uint32_t ScenePrefabs::plain_kind(const PrefabRevision& prefab, std::size_t part) {
    return add({prefab.name(), prefab.base()->parts()[part].path, {}, true, prefab.base(), part});
}

void ScenePrefabs::take_in(PrefabLink& link) {
    // A clone from another scene has that one's numbers.
    const bool is_foreign = link.content().number != no_kind || link.given_as >= kinds().size();
    const std::uint32_t number = add(link.content());
    link.kind = kinds()[number];
    link.given_as = is_foreign && link.given_as != no_kind ? number : link.given_as;
}

BasePtr ScenePrefabs::fitted(const PrefabBase& saved) {
    const Bytes record = encode_value(saved.record());
    BasePtr& base = fitted_[std::string{ByteView{record}.text()}];
    return base ? base : base = fitted_base(saved, schema_, scenes_);
}

std::pair<std::uint64_t, std::uint64_t> ScenePrefabs::begin_save() {
    return {++saves_, std::exchange(forgets_after_, UINT64_MAX)};
}

void ScenePrefabs::go_back_to(const Shorthand* then) noexcept {
    const auto* key = static_cast<const LinkShorthand*>(then);
    forgets_after_ = std::min(forgets_after_, key != nullptr && key->scene == found_ ? key->saves : 0);
}

std::shared_ptr<const Shorthand> ScenePrefabs::shorthand() {
    const bool has_all_kinds = shorthand_ && shorthand_->kinds->size() == kinds().size();
    if (!has_all_kinds || shorthand_->saves != saves_) {
        const auto key = std::make_shared<LinkShorthand>();
        key->kinds = has_all_kinds ? shorthand_->kinds : std::make_shared<Kinds>(kinds());
        key->scene = found_;
        key->saves = saves_;
        shorthand_ = key;
    }
    return shorthand_;
}

void ScenePrefabs::write_rows(const void* objects, std::size_t count, const IdTable& ids, std::byte* rows) {
    // The pool is the library's own, and a link's content stays as it is.
    const AliasMap* const aliases = ids.map().get();
    for (PrefabLink& link : std::span{static_cast<PrefabLink*>(const_cast<void*>(objects)), count}) {
        // Without a branch on whether it is a root, which cannot be foreseen.
        const std::uint64_t root = bits_of(link.root);
        const std::uint64_t if_null = link.root == entt::null ? bits_of(no_id) : 0;
        const Id id = aliases != nullptr ? aliases->id_of(root) : Id{root};
        ShortLink{number_of(link), Id{bits_of(id) | if_null}}.write(rows);
        rows += ShortLink::row_size;
    }
}

void ScenePrefabs::read_rows(const Table& table, void* objects, FunctionRef<entt::entity(Id)> handle_of) const {
    auto* links = static_cast<PrefabLink*>(objects);
    for (std::size_t row = 0, count = table.size(); row < count; ++row) {
        const auto [kind, root] = ShortLink::at(table, row);
        links[row].kind = kinds()[kind];
        links[row].root = root == no_id ? entt::null : handle_of(root);
    }
}

void ScenePrefabs::overwrite(void* component, void* object) const {
    auto& link = as<PrefabLink>(component);
    auto& next = as<PrefabLink>(object);

    link.kind = std::move(next.kind);
    link.root = next.root;
}

} // namespace keepsake::detail
