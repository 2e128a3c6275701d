#include "scene/capture/parents.hpp"

#include "base/processor.hpp"
#include "scene/hierarchy.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace keepsake::detail {

namespace {

struct Family {
    Id parent = no_id;
    entt::entity first_child = entt::null;
    entt::entity last_child = entt::null;
};

/// A radix sort, over only the bits in which ids differ. Comparing would take longer than all the rest of a capture.
void sort_by_parent(std::vector<Family>& families) {
    constexpr unsigned digit_bits = 11;
    constexpr std::uint64_t digits = 1U << digit_bits;
    if (families.size() < digits / 8) {
        return static_cast<void>(std::ranges::sort(families, {}, &Family::parent));
    }
    if (std::ranges::is_sorted(families, {}, &Family::parent)) {
        return;
    }
    std::uint64_t differing = 0;
    for (const Family& family : families) {
        differing |= bits_of(family.parent) ^ bits_of(families.front().parent);
    }
    std::vector<Family> sorted(families.size());
    for (; differing != 0; families.swap(sorted)) {
        const int shift = std::countr_zero(differing);
        differing &= ~((digits - 1) << shift);
        const auto digit = [shift](const Family& family) {
            return static_cast<std::size_t>(bits_of(family.parent) >> shift & (digits - 1));
        };
        std::array<std::uint32_t, digits> starts{};
        for (const Family& family : families) {
            ++starts[digit(family)];
        }
        std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
        for (const Family& family : families) {
            sorted[starts[digit(family)]++] = family;
        }
    }
}

} // namespace

KEEPSAKE_FLATTEN void capture_parents(const entt::registry& registry, const IdTable& ids,
                                      const entt::sparse_set& left_out, Table& table) {
    table.recycle(property_type(Property::parent));
    table.ids.clear();
    ByteWriter out{table.owned};
    const auto* nodes = registry.storage<HierarchyNode>();
    if (nodes == nullptr || nodes->empty()) {
        return;
    }
    // Without a branch on whether it has children, which cannot be foreseen.
    std::vector<Family> families(nodes->size());
    std::size_t count = 0;
    for (const auto& [entity, node] : nodes->reach()) {
        families[count] = {Id{bits_of(entity)}, node.first_child, node.last_child};
        count += node.first_child != entt::null ? 1U : 0U;
    }
    families.resize(count);
    const bool has_left_out =
        std::ranges::any_of(left_out, [&](entt::entity entity) { return nodes->contains(entity); });
    if (has_left_out) {
        std::erase_if(families,
                      [&](const Family& family) { return left_out.contains(as_handle(bits_of(family.parent))); });
    }
    for (Family& family : ids.empty() ? std::span<Family>{} : families) {
        family.parent = ids.id_of(as_handle(bits_of(family.parent)));
    }
    sort_by_parent(families);

    std::vector<entt::entity> children;
    children.reserve(nodes->size());
    out.expect(nodes->size() * sizeof(Id));
    for (const auto& [parent, first, last] : families) {
        for (entt::entity child = first;; child = nodes->get(child).next) {
            if (!has_left_out || !left_out.contains(child)) {
                out.put(parent);
                children.push_back(child);
            }
            if (child == last) {
                break;
            }
        }
    }
    table.ids.assign({children.data(), Handles{children}.size_bytes()}, sizeof(entt::entity));
    table.ids.set_aliases(ids.map());
}

} // namespace keepsake::detail
