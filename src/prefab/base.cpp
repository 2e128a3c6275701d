#include "prefab/base.hpp"

#include "layout/value_codec.hpp"
#include "prefab/base_record.hpp"
#include "prefab/row_relinker.hpp"

#include <algorithm>

namespace keepsake::detail {

namespace {

auto order_of(const TableType& type) {
    return std::tie(type.role, type.name);
}

template <class Map, class Key>
std::size_t index_in(const Map& indices, const Key& key) {
    const auto found = indices.find(key);
    return found != indices.end() ? found->second : nowhere;
}

/// A reference is eight bytes wherever it stands, so flipping a bit of each shows where they are.
void find_references(BaseRow& row, const PrefabBase& base) {
    if ((row.type->layout->content & (has_references | has_guids | has_values | has_shared)) == 0) {
        return;
    }
    const Bytes flipped = RowRelinker::relinked(
        row, [](Id id) { return Id{bits_of(id) ^ 1}; },
        [&](const Guid& guid) {
            row.names_others = row.names_others || base.find(guid) != nowhere;
            return guid;
        },
        [&](std::uint64_t key) {
            row.names_others = true;
            return key;
        });
    for (std::size_t offset = 0; offset < std::min(flipped.size(), row.bytes.size()); ++offset) {
        if (flipped[offset] != row.bytes[offset]) {
            row.references.push_back(
                {offset, static_cast<std::size_t>(load_unaligned<std::uint64_t>(&row.bytes[offset]))});
        }
    }
}

} // namespace

std::size_t BasePart::find(const TableType& type) const noexcept {
    const auto found =
        std::ranges::lower_bound(rows, order_of(type), {}, [](const BaseRow& row) { return order_of(*row.type); });
    return found != rows.end() && order_of(*found->type) == order_of(type)
               ? static_cast<std::size_t>(found - rows.begin())
               : nowhere;
}

bool is_inheritable(const TableType& type) {
    return type.role == Role::component
               ? !is_built_in(type.name)
               : std::ranges::any_of(prefab_properties, [&](Property property) { return type.is(property); });
}

PrefabBase::PrefabBase(Origin origin, std::vector<BasePart> parts, Value record)
    : origin_{origin}, parts_{std::move(parts)}, record_{std::move(record)} {
    for (std::size_t index = 0; index < parts_.size(); ++index) {
        by_path_.emplace(parts_[index].path, index);
        by_key_.emplace(parts_[index].key, index);
        by_guid_.emplace(parts_[index].guid, index);
    }
    by_guid_.erase(Guid{});
    for (BasePart& part : parts_) {
        std::ranges::sort(part.rows, {}, [](const BaseRow& row) { return order_of(*row.type); });
        for (BaseRow& row : part.rows) {
            find_references(row, *this);
        }
    }
    if (record_.is_null()) {
        record_ = record_of(parts_);
    }
    encoded_ = encode_value(record_);
}

std::size_t PrefabBase::find(std::string_view path) const {
    return index_in(by_path_, path);
}

std::size_t PrefabBase::find_key(std::string_view key) const {
    return index_in(by_key_, key);
}

std::size_t PrefabBase::find(const Guid& guid) const {
    return index_in(by_guid_, guid);
}

} // namespace keepsake::detail
