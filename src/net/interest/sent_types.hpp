#pragma once

#include "net/wire/wire_type.hpp"
#include "schema/compiled_schema.hpp"

namespace keepsake::detail {

/// A type, and the game's rules for sending it.
struct SentType {
    WireType wire;
    bool is_private = false;
    std::uint32_t every = 1;
    /// Its rows must agree with those of other entities, so no pace or budget holds them back.
    bool is_urgent = false;
    bool is_link = false;
    /// The other types of its name: other versions, and rows with unknown fields. An entity has one of them.
    std::vector<TypeIndex> namesakes = {};
};

/// Numbers the types that a server has met. All its clients know them by these numbers.
class SentTypes {
public:
    explicit SentTypes(const CompiledSchema& schema);

    [[nodiscard]] TypeIndex size() const noexcept { return static_cast<TypeIndex>(types_.size()); }
    [[nodiscard]] const SentType& operator[](TypeIndex index) const noexcept { return types_[index]; }
    /// Of the table's rows that have unknown fields, or of those that have none. References to types do not outlast it.
    [[nodiscard]] TypeIndex index_of(const Table& table, bool with_unknown_fields);
    /// Of all types with the table's name.
    [[nodiscard]] std::vector<TypeIndex> named_like(const TableType& type) const;

private:
    const CompiledSchema& schema_;
    std::vector<SentType> types_;
    std::map<std::pair<Role, std::string>, std::vector<TypeIndex>> by_name_;
};

/// The components that go only to owners.
[[nodiscard]] std::vector<std::string> private_types(const CompiledSchema& schema);

} // namespace keepsake::detail
