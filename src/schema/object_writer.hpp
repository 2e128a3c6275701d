#pragma once

#include "base/byte_io.hpp"
#include "schema/shared_objects.hpp"

#include <keepsake/limits.hpp>

#include <unordered_set>

namespace keepsake::detail {

/// Writes the game's objects as rows.
class ObjectWriter {
public:
    using IdOf = FunctionRef<Id(entt::entity)>;

    /// `ids_are_handles` promises that `id_of` gives each handle its own value, which spares many calls.
    ObjectWriter(ByteWriter& out, IdOf id_of, SharedKeys& shared, const Limits& limits, bool ids_are_handles = false)
        : out_{out}, id_of_{id_of}, shared_{shared}, ids_are_handles_{ids_are_handles}, limits_{limits},
          levels_{limits.max_nesting} {}

    /// Leaves out the content of shared objects. Such rows are only for comparing.
    void write_only_keys() noexcept { only_keys_ = true; }

    /// After false, fault() says why, and the writer is spent.
    [[nodiscard]] bool write(const Codec& codec, const void* object);
    /// Objects that lie side by side, for a codec that has only runs or is plain. It cannot fail.
    void write_runs(const Codec& codec, const void* first, std::size_t count);

    /// Objects that lie side by side, each a row. Returns how many were written before a fault. `ends` may be null.
    [[nodiscard]] std::size_t write_rows(const Codec& codec, const void* first, std::size_t count,
                                         std::vector<std::size_t>* ends);

    [[nodiscard]] const Fault& fault() const noexcept { return fault_; }

private:
    using WaitingObjects = std::vector<std::pair<std::uint64_t, std::shared_ptr<void>>>;

    bool write_part(const Codec& codec, const void* object);
    bool write_nested(const Codec& codec, const void* object);
    bool write_struct(const Codec& codec, const void* object);
    bool write_step(const Step& step, const void* object);
    bool write_through(const Accessor& accessor, const Codec& codec, const void* owner);
    bool write_elements(const Codec& element, const void* first, std::size_t count);
    bool write_container(const Codec& codec, const void* container);
    bool write_optional(const Codec& codec, const void* holder);
    bool write_pointee(const Codec& pointer, const void* content);
    /// Of the classes of a pointer to a base. `nowhere`, with a fault, if it is none of them.
    std::size_t class_of(const Codec& pointer, const void* base);
    bool write_open_enum(const Codec& codec, const void* object);

    // In shared_writing.cpp.
    bool write_shared(const Codec& codec, const void* pointer);
    bool write_shared_objects(const Codec& codec, WaitingObjects first);
    /// Runs `write`. What follows it gives the shared objects that it gave anew.
    bool write_apart(FunctionRef<bool()> write);
    bool write_alternative(const Codec& codec, std::size_t index, const void* content);
    bool write_value(const Value& value);

    bool fail(Error error);
    bool fail_too_deep();
    bool failed_in(const Path& steps);

    ByteWriter& out_;
    IdOf id_of_;
    SharedKeys& shared_;
    bool ids_are_handles_;
    const Limits& limits_;
    std::size_t levels_;
    /// The targets of the pointers that lead here, to tell a cycle from mere depth.
    std::vector<const void*> pointers_;
    Fault fault_;
    std::size_t unknown_enum_values_ = 0;

    /// For each kind of shared pointer that leads here, the objects that its list has yet to give. So a chain takes no
    /// depth.
    std::vector<std::pair<const Codec*, WaitingObjects>> lists_;
    /// The keys whose objects this field gives, and those that it has given, in order.
    std::unordered_set<std::uint64_t> listed_;
    std::vector<std::uint64_t> given_;
    bool is_in_field_ = false;
    bool only_keys_ = false;
};

} // namespace keepsake::detail
