#include "layout/table_type.hpp"

#include "layout/layout_codec.hpp"

namespace keepsake::detail {
namespace {

NestedVersions nested_versions(const Layout& root) {
    NestedVersions versions;
    for (const Layout* layout : structs_within(root)) {
        if (layout->version != 1) {
            versions.emplace(layout->name, layout->version);
        }
    }
    return versions;
}

const std::array<TableTypePtr, property_count>& property_types() {
    static const auto types = [] {
        const auto layouts = std::make_shared<LayoutSet>();
        const auto property = [&](const char* name, Kind kind) {
            Layout& layout = layouts->add();
            layout.kind = kind;
            layout.name = kind == Kind::structure ? name : "";
            LayoutSet::measure(layout);
            layouts->finish();
            return make_table_type(Role::property, name, 1, layout, layouts);
        };
        return std::array{property("name", Kind::string),        property("tag", Kind::int64),
                          property("updateOrder", Kind::int32),  property("inactive", Kind::structure),
                          property("disabled", Kind::structure), property("guid", Kind::guid),
                          property("guidText", Kind::string),    property("unknownKeys", Kind::value),
                          property("parent", Kind::entity)};
    }();
    return types;
}

} // namespace

TableTypePtr make_table_type(Role role, std::string name, std::uint32_t version, const Layout& layout,
                             std::shared_ptr<const LayoutSet> owner) {
    return std::make_shared<TableType>(TableType{role, std::move(name), version, nested_versions(layout), &layout,
                                                 encode_layout(layout), std::move(owner)});
}

TableTypePtr make_dynamic_type(Role role, std::string name, std::uint32_t version, NestedVersions nested) {
    std::erase_if(nested, [](const auto& entry) { return entry.second == 1; });
    return std::make_shared<TableType>(TableType{role, std::move(name), version, std::move(nested), &dynamic_layout(),
                                                 encode_layout(dynamic_layout()), nullptr});
}

const TableTypePtr& property_type(Property property) {
    return property_types()[static_cast<std::size_t>(property)];
}

bool TableType::is(Property property) const {
    return role == Role::property && name == property_type(property)->name;
}

TableTypePtr find_property_type(std::string_view name) {
    for (const TableTypePtr& type : property_types()) {
        if (type->name == name) {
            return type;
        }
    }
    return nullptr;
}

} // namespace keepsake::detail
