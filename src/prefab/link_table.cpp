#include "prefab/link_table.hpp"

#include "migrate/fit.hpp"
#include "prefab/prefab_record.hpp"
#include "prefab/thinning.hpp"

#include <algorithm>
#include <numeric>

namespace keepsake::detail {

namespace {

std::array<TableTypePtr, 2> make_link_types() {
    const auto layouts = std::make_shared<LayoutSet>();
    const auto add = [&](Layout layout) {
        Layout& added = layouts->add() = std::move(layout);
        LayoutSet::measure(added);
        return &added;
    };
    const std::string name{prefab_type};
    const Layout* text = add({.kind = Kind::string});
    const Layout* entity = add({.kind = Kind::entity});
    const Layout* full = add({.kind = Kind::structure,
                              .name = name,
                              .fields = {{"name", text},
                                         {"part", text},
                                         {"root", entity},
                                         {"overrides", add({.kind = Kind::set, .fields = {{"", text}}})},
                                         {"whole", add({.kind = Kind::boolean})}}});
    // One field, so that no delta has half a row.
    const Layout* link = add({.kind = Kind::tuple, .fields = {{"", add({.kind = Kind::uint32})}, {"", entity}}});
    const Layout* brief = add({.kind = Kind::structure, .name = name, .version = 2, .fields = {{"link", link}}});
    layouts->finish();
    return {make_table_type(Role::component, name, 1, *full, layouts),
            make_table_type(Role::component, name, 2, *brief, layouts)};
}

const std::array<TableTypePtr, 2>& link_types() {
    static const std::array<TableTypePtr, 2> types = make_link_types();
    return types;
}

/// The bytes of a full row before and after its root.
struct SpelledKind {
    Bytes head;
    Bytes tail;
};

SpelledKind spell(const PartKind& kind, std::span<const std::string> hidden_types) {
    std::vector<std::string_view> shown;
    std::ranges::copy_if(kind.overrides, std::back_inserter(shown), [&](const std::string& path) {
        return std::ranges::none_of(hidden_types, [&](const std::string& type) { return names_type(path, type); });
    });
    SpelledKind spelled;
    {
        ByteWriter head{spelled.head};
        head.put_string(kind.name);
        head.put_string(kind.part);
        ByteWriter tail{spelled.tail};
        tail.put_varint(shown.size());
        std::ranges::for_each(shown, [&](std::string_view path) { tail.put_string(path); });
        tail.put(kind.whole);
    }
    return spelled;
}

void spell_all(const LinkShorthand& key, Table& links) {
    std::vector<std::size_t> rows(links.size());
    std::iota(rows.begin(), rows.end(), std::size_t{0});
    Table full = key.spelled_out(links, rows);
    full.gaps = std::move(links.gaps);
    links = std::move(full);
}

/// A row of the full type, which may be partial.
PartKind read_full_link(ByteView row, bool partial, Id& root) {
    ByteReader in{row};
    const auto is_there = [&] { return !partial || in.get<std::uint8_t>() != 0; };
    PartKind kind;
    kind.name = is_there() ? in.string().text() : "";
    kind.part = is_there() ? in.string().text() : "";
    root = is_there() ? in.get<Id>() : no_id;
    for (std::size_t left = is_there() ? in.count() : 0; left != 0; --left) {
        kind.overrides.emplace_hint(kind.overrides.end(), in.string().text());
    }
    kind.whole = is_there() && in.get<std::uint8_t>() != 0;
    return kind;
}

} // namespace

const TableTypePtr& full_link_type() {
    return link_types()[0];
}

const TableTypePtr& short_link_type() {
    return link_types()[1];
}

void set_kinds(Table& links, std::span<const std::uint32_t> kinds) {
    links.own();
    for (std::size_t row = 0; row < kinds.size(); ++row) {
        store_unaligned(&links.owned[row * ShortLink::row_size], kinds[row]);
    }
}

Table* find_short_links(SnapshotData& world) noexcept {
    const auto found = std::ranges::find_if(world.tables, [](const Table& table) {
        return holds_links(table) && table.type->same_rows(*short_link_type());
    });
    return found != world.tables.end() ? &*found : nullptr;
}

void LinkShorthand::give_to(SnapshotData& world, Kinds kinds) {
    auto key = std::make_shared<LinkShorthand>();
    key->kinds = std::make_shared<Kinds>(std::move(kinds));
    world.shorthand = std::move(key);
}

Table LinkShorthand::spelled_out(const Table& table, std::span<const std::size_t> rows) const {
    std::map<std::uint32_t, SpelledKind> spelled;
    TableBuilder builder{full_link_type()};
    for (const std::size_t row : rows) {
        const auto [kind, root] = ShortLink::at(table, row);
        const auto [known, is_new] = spelled.try_emplace(kind);
        if (is_new) {
            known->second = spell(*(*kinds)[kind], hidden_types);
        }
        builder.out().put_bytes(known->second.head);
        builder.out().put(root);
        builder.out().put_bytes(known->second.tail);
        builder.add_unknown_fields(table.unknown_fields_of(row));
        builder.end_row(table.ids[row]);
    }
    Table full = builder.finish();
    full.unknown_versions = table.unknown_versions;
    return full;
}

void LinkShorthand::spell_out(SnapshotData& world) const {
    Table* links = find_short_links(world);
    if (links == nullptr) {
        return;
    }
    if (!scene && std::ranges::any_of(*kinds, [](const KindPtr& kind) { return !kind->whole; })) {
        return spell_out_save(world, *kinds, std::nullopt);
    }
    spell_all(*this, *links);
}

void spell_out_save(SnapshotData& world, const Kinds& kinds, const std::optional<Limits>& limits) {
    keep_only_overrides(world, kinds);
    LinkShorthand key;
    key.kinds = std::make_shared<Kinds>(write_prefab_record(world, kinds, false, limits));
    spell_all(key, *find_short_links(world));
}

Kinds shorten_links(SnapshotData& world, Problems& problems) {
    KindTable kinds;
    TableBuilder builder{short_link_type()};
    NestedVersions unknown_versions;
    std::vector<Gap> gaps;
    std::size_t tables = 0;
    for (const Table& saved : world.tables) {
        if (!holds_links(saved)) {
            continue;
        }
        MigrationLog unseen;
        Table full = saved;
        fit_table(full, full_link_type(), false, unseen, problems);
        for (std::size_t row = 0; row < full.size(); ++row) {
            ShortLink link;
            link.kind = kinds.add(read_full_link(full.row(row), full.partial, link.root));
            link.write(builder.out().claim(ShortLink::row_size));
            builder.add_unknown_fields(full.unknown_fields_of(row));
            builder.end_row(full.ids[row], full.origin(row));
        }
        unknown_versions.merge(full.unknown_versions);
        gaps = ++tables == 1 ? saved.gaps : std::vector<Gap>{};
    }
    if (tables != 0 && !problems.failed()) {
        std::erase_if(world.tables, holds_links);
        Table& links = world.tables.emplace_back(builder.finish());
        links.unknown_versions = std::move(unknown_versions);
        links.gaps = std::move(gaps);
    }
    return kinds.kinds();
}

} // namespace keepsake::detail
