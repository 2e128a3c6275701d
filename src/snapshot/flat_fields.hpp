#pragma once

#include "layout/table_type.hpp"

#include <map>
#include <span>
#include <string>
#include <vector>

namespace keepsake::detail {

/// The keys that lead to a field through nested structs.
using FieldPath = std::vector<std::string>;
using FieldPaths = std::vector<FieldPath>;

/// Null if the value has no such field.
[[nodiscard]] const Value* find_field(const Value& value, const FieldPath& path);
/// Sets a field, or with null takes it away.
void set_field(Value& value, const FieldPath& path, const Value* field);
inline void copy_field(const Value& from, const FieldPath& path, Value& to) {
    set_field(to, path, find_field(from, path));
}
/// The fields in which two objects differ. It looks into objects that both have.
[[nodiscard]] FieldPaths differing_fields(const Value& before, const Value& after);

/// The fields of a struct with its nested structs opened up: the grain at which deltas work. Other layouts have none.
class FlatFields {
public:
    struct FlatField {
        FieldPath path;
        const Layout* layout = nullptr;
        /// In a row of fixed size.
        std::size_t offset = 0;
    };
    /// A character for each leaf: 1 if it is chosen.
    using Mask = std::string;

    explicit FlatFields(const Layout& root);

    [[nodiscard]] std::size_t size() const noexcept { return flat_fields_.size(); }
    [[nodiscard]] const FlatField& operator[](std::size_t index) const noexcept { return flat_fields_[index]; }

    /// All of them for no paths.
    [[nodiscard]] const Mask& mask_of(const FieldPaths& paths) const;
    [[nodiscard]] FieldPaths paths_of(const Mask& mask) const;

    /// The bytes of each leaf in a sound row. A sparse row has only those that are `held`; the others come out empty.
    void split(ByteView row, const Mask* held, std::vector<ByteView>& parts) const;

private:
    /// False if that makes too many.
    bool open(const Layout& layout, FieldPath& path, bool nested);

    std::vector<FlatField> flat_fields_;
    std::size_t offset_ = 0;
    mutable std::map<FieldPaths, Mask> masks_;
};

class FlatFieldsCache {
public:
    [[nodiscard]] const FlatFields& of(const TableTypePtr& type) {
        return known_.try_emplace(type, *type->layout).first->second;
    }

private:
    std::map<TableTypePtr, FlatFields> known_;
};

} // namespace keepsake::detail
