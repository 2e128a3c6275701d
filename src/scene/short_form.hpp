#pragma once

#include "scene/id_table.hpp"
#include "schema/compiled_schema.hpp"
#include "snapshot/shorthand.hpp"

namespace keepsake::detail {

/// How a feature has one of its pools captured in short rows, and built from them; see Shorthand.
class ShortForm {
public:
    ShortForm() = default;
    ShortForm(const ShortForm&) = delete;
    ShortForm& operator=(const ShortForm&) = delete;
    virtual ~ShortForm() = default;

    /// The pool's.
    [[nodiscard]] virtual const StoredType& type() const noexcept = 0;
    /// Of fixed size, under the name of type().
    [[nodiscard]] virtual const TableTypePtr& row_type() const noexcept = 0;
    /// The key to all the rows that it has written so far.
    [[nodiscard]] virtual std::shared_ptr<const Shorthand> shorthand() = 0;

    /// Of objects that lie side by side.
    virtual void write_rows(const void* objects, std::size_t count, const IdTable& ids, std::byte* rows) = 0;
    /// Fills default-made objects from rows that this very form has numbered.
    virtual void read_rows(const Table& table, void* objects, FunctionRef<entt::entity(Id)> handle_of) const = 0;
    /// Gives a component in the pool the content of such an object.
    virtual void overwrite(void* component, void* object) const = 0;
};

} // namespace keepsake::detail
