#include "net/shared_world.hpp"

#include "base/text.hpp"
#include "scene/capture/capture.hpp"
#include "schema/built_in.hpp"
#include "snapshot/row_value.hpp"
#include "snapshot/value_to_row.hpp"

#include <keepsake/checksum.hpp>

#include <algorithm>

namespace keepsake::detail {

namespace {

/// The overrides of an instance name types and their fields, which would give away those that are not shared.
void hide_overrides(Table& links, std::span<const std::string> types) {
    const auto may_name = [&](ByteView bytes) {
        return std::ranges::any_of(
            types, [&](const std::string& type) { return bytes.text().find(type) != std::string_view::npos; });
    };
    if (!may_name(links.rows())) {
        return;
    }
    const auto is_hidden = [&](const Value& entry) {
        const std::string path = entry.as<std::string>().value_or("");
        return std::ranges::any_of(types, [&](const std::string& type) {
            return path == type || path == concat("-", type) || path.starts_with(concat(type, "."));
        });
    };
    TableBuilder shown{links.type};
    const auto unheard = [](const Fault&, ValueToRow::Severity, std::string_view) {};
    for (std::size_t row = 0; row < links.size(); ++row) {
        Value link = row_value(links, row);
        std::erase_if(link["overrides"].get_if<Value::Set>()->elements, is_hidden);
        shown.add_unknown_fields(links.unknown_fields_of(row));
        static_cast<void>(ValueToRow{shown.out(), {}, unheard}.write_row(*links.type->layout, link));
        shown.end_row(links.ids[row]);
    }
    links = shown.finish();
}

} // namespace

Result<void> capture_share(const SceneState& state, const Share& share, const Limits& limits, bool borrows,
                           SnapshotData& world) {
    entt::sparse_set left_out = state.transients();
    for (const entt::entity entity : share.has_entity ? state.alive() : std::span<const entt::entity>{}) {
        if (!share.has_entity(entity) && !left_out.contains(entity)) {
            left_out.push(entity);
        }
    }
    Problems problems{{.limits = limits}};
    capture_world(state, {.left_out = left_out, .exact = false, .may_borrow = borrows, .to_compare = borrows}, world,
                  problems);
    if (problems.failed()) {
        return word_problems(problems, world).errors.front();
    }
    std::erase_if(world.tables, [&](const Table& table) {
        return table.type->role != Role::property && contains(share.without_types, table.type->name);
    });
    for (Table& table : world.tables) {
        if (table.type->name == prefab_type) {
            hide_overrides(table, share.without_types);
        }
    }
    for (const std::string& key : share.without_data) {
        world.data.erase(key);
    }
    world.metadata = world.unknown_keys = {};
    return {};
}

std::uint64_t checksum_of(SnapshotData world, std::span<const std::string> types) {
    std::erase_if(world.tables, [&](const Table& table) {
        return table.type->role != Role::property && !contains(types, table.type->name);
    });
    Snapshot snapshot;
    SnapshotAccess::overwrite(snapshot) = std::move(world);
    return keepsake::checksum(snapshot);
}

} // namespace keepsake::detail
