#include "prefab/link.hpp"

#include "prefab/link_table.hpp"

#include <keepsake/schema.hpp>

namespace keepsake::detail {

const PartKind& PrefabLink::content() const noexcept {
    static const PartKind none;
    return kind ? *kind : none;
}

PartKind& PrefabLink::change() {
    if (kind.use_count() != 1) {
        kind = std::make_shared<PartKind>(content());
        const_cast<PartKind&>(*kind).number = no_kind;
    }
    return const_cast<PartKind&>(*kind);
}

void PrefabLink::set_name(std::string name) {
    if (name != content().name) {
        change().name = std::move(name);
        change().base = nullptr;
    }
}

void PrefabLink::set_part(std::string part) {
    if (part != content().part) {
        change().part = std::move(part);
        change().base = nullptr;
    }
}

void PrefabLink::set_overrides(Overrides overrides) {
    if (overrides != content().overrides) {
        change().overrides = std::move(overrides);
    }
}

void PrefabLink::set_whole(bool whole) {
    if (whole != content().whole) {
        change().whole = whole;
    }
}

void describe_prefab_link(Schema& schema) {
    schema.runtime<OwnedTransient>();
    schema.component<PrefabLink>(prefab_type)
        .field<&PrefabLink::name, &PrefabLink::set_name>("name")
        .field<&PrefabLink::part, &PrefabLink::set_part>("part")
        .field<&PrefabLink::root>("root")
        .field<&PrefabLink::overrides, &PrefabLink::set_overrides>("overrides")
        .field<&PrefabLink::whole, &PrefabLink::set_whole>("whole");
}

} // namespace keepsake::detail
