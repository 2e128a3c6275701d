#pragma once

#include "snapshot/table.hpp"

#include <keepsake/guid.hpp>

#include <span>

namespace keepsake::detail {

/// Rewrites rows, stopping only at the parts that a subclass cares for.
class RowEditor {
public:
    RowEditor(const RowEditor&) = delete;
    RowEditor& operator=(const RowEditor&) = delete;
    virtual ~RowEditor() = default;

    /// Whether the table could hold anything of interest.
    [[nodiscard]] bool concerns(const Table& table) const noexcept;
    void edit(Table& table);
    /// One of the game's own, in which nothing is a shared object.
    void edit(Value& value, const Place& place);
    /// One that a load has carried.
    void edit_carried(Value& value);

protected:
    /// Any of has_references, has_guids, has_ranges and has_shared.
    explicit RowEditor(unsigned interest) noexcept;

    /// Never called for a null. Returning `no_id` for a key drops its entry.
    virtual Id edit_reference(Id id) { return id; }
    /// In Values, where a guid is a string, it is called for any string that spells one.
    virtual Guid edit_guid(const Guid& guid) { return guid; }
    virtual void edit_number(const Range& /*range*/, Kind /*kind*/, std::span<std::byte> /*number*/) {}

    /// Never called for 0, which is no key.
    virtual std::uint64_t edit_shared_key(std::uint64_t key) { return key; }
    /// A shared object in a Value, before its members are edited.
    virtual void edit_shared_value(Value& /*object*/, std::uint64_t /*key*/) {}

    /// A map or set in a Value has been edited.
    virtual void check_keys(const Value& /*map_or_set*/) {}

    /// Of the part that is being edited.
    [[nodiscard]] Place place() const;
    [[nodiscard]] bool in_key() const noexcept { return key_depth_ != 0; }
    [[nodiscard]] bool in_shared_object() const noexcept { return shared_depth_ != 0; }

private:
    void copy(const Layout& layout, const Range* range);
    void copy_fields(const Layout& layout);
    void copy_entries(const Layout& layout, const Range* range);
    void copy_shared(const Layout& content);
    void copy_value();
    void visit(Value& value);
    void visit_object(Value& object);
    Id follow(Id id);
    /// Whether the key kept all its references.
    bool survives_as_key(FunctionRef<void()> edit_key);

    unsigned interest_;
    const Table* table_ = nullptr;
    std::size_t row_ = 0;
    Place base_;
    ByteReader in_{{}};
    ByteWriter* out_ = nullptr;
    Trail trail_;
    std::size_t key_depth_ = 0;
    std::size_t shared_depth_ = 0;
    bool lost_reference_ = false;
    bool is_carried_ = false;
};

/// A number, bool or reference at a known place in each row of a fixed layout.
struct Site {
    std::size_t offset = 0;
    Kind kind = Kind::boolean;
    const Range* range = nullptr;
};

/// Visits the sites of one kind of Content, so that a table can be checked without walking its rows.
void for_each_site(const Layout& layout, Content wanted, FunctionRef<void(const Site&)> visit);

} // namespace keepsake::detail
