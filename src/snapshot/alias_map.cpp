#include "snapshot/alias_map.hpp"

namespace keepsake::detail {

/// Added to a handle whose value is taken. It leaves the slot alone, so two live entities never get one id, and it
/// keeps ids within the 53 bits that JavaScript counts exactly.
std::uint64_t AliasMap::derivation_step() const noexcept {
    return std::uint64_t{1} << (handle_size_ == 4 ? 32 : 50);
}

Id AliasMap::derived_id(std::uint64_t handle) const noexcept {
    while (handles_.contains(handle)) {
        handle += derivation_step();
    }
    return Id{handle};
}

std::uint64_t AliasMap::handle_without_alias(Id id) const noexcept {
    // Steps back over the values that are taken, to the handle that the id was derived from.
    std::uint64_t origin = bits_of(id);
    while (origin >= derivation_step() && handles_.contains(origin - derivation_step())) {
        origin -= derivation_step();
    }
    return id_of(origin) == id ? origin : id_of(bits_of(id)) == id ? bits_of(id) : no_handle;
}

void AliasMap::add(Alias alias) {
    if (alias.id == no_id || alias.handle == no_handle || ids_.contains(alias.handle) ||
        handles_.contains(bits_of(alias.id))) {
        return;
    }
    ids_.set(alias.handle, bits_of(alias.id));
    handles_.set(bits_of(alias.id), alias.handle);
    marks_[alias.handle % marks_.size()] = marks_[bits_of(alias.id) % marks_.size()] = 1;
}

void AliasMap::add(std::span<const Alias> aliases) {
    ids_.reserve(ids_.size() + aliases.size());
    handles_.reserve(handles_.size() + aliases.size());
    constexpr std::size_t ahead = 16;
    for (std::size_t i = 0; i < aliases.size(); ++i) {
        if (i + ahead < aliases.size()) {
            ids_.expect(aliases[i + ahead].handle);
            handles_.expect(bits_of(aliases[i + ahead].id));
        }
        add(aliases[i]);
    }
}

void AliasMap::bind(Alias alias) {
    // First, so that the two sides cannot part if there is no memory.
    ids_.reserve(ids_.size() + 1);
    handles_.reserve(handles_.size() + 1);
    forget(alias.id);
    forget(Id{ids_.find(alias.handle)});
    if (bits_of(alias.id) != alias.handle) {
        add(alias);
    }
}

void AliasMap::forget(Id id) noexcept {
    ids_.erase(handles_.find(bits_of(id)));
    handles_.erase(bits_of(id));
}

std::vector<Alias> AliasMap::list() const {
    std::vector<Alias> aliases;
    aliases.reserve(ids_.size());
    ids_.for_each([&](std::uint64_t handle, std::uint64_t id) { aliases.push_back({Id{id}, handle}); });
    return aliases;
}

bool operator==(const AliasMap& left, const AliasMap& right) {
    bool same = left.ids_.size() == right.ids_.size();
    left.ids_.for_each([&](std::uint64_t handle, std::uint64_t id) { same = same && right.ids_.find(handle) == id; });
    return same;
}

} // namespace keepsake::detail
