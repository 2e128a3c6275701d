#pragma once

#include "base/byte_io.hpp"
#include "schema/shared_objects.hpp"

namespace keepsake::detail {

/// Fills the game's objects from sound rows of their own layout.
class ObjectReader {
public:
    using HandleOf = FunctionRef<entt::entity(Id)>;

    struct Options {
        /// A byte before each field says whether it is there. Fields that are not keep their value.
        bool partial = false;
        bool run_validators = true;
    };

    ObjectReader(HandleOf handle_of, SharedArrival& shared, const Options& options)
        : handle_of_{handle_of}, shared_{shared}, partial_{options.partial}, run_validators_{options.run_validators} {}

    /// False if a converter, setter, validator or container refused; fault() then says why.
    [[nodiscard]] bool read_row(const Codec& codec, ByteView row, void* object);
    /// The same for one step of a struct, from its bytes in a whole row.
    [[nodiscard]] bool read_step(const Step& step, ByteView bytes, void* owner);
    [[nodiscard]] const Fault& fault() const noexcept { return fault_; }
    [[nodiscard]] SharedArrival& shared() const noexcept { return shared_; }
    /// What was amiss with the shared objects that were read since the last call.
    [[nodiscard]] std::optional<Warning> take_warning() noexcept { return std::exchange(warning_, std::nullopt); }

private:
    bool read(const Codec& codec, void* object);
    bool read_struct(const Codec& codec, void* object);
    bool read_through(const Accessor& accessor, const Codec& codec, void* owner);
    bool read_elements(const Codec& element, void* first, std::size_t count);
    bool read_container(const Codec& codec, void* container);
    bool read_optional(const Codec& codec, void* holder);
    bool read_open_enum(const Codec& codec, void* object);

    // In shared_reading.cpp.
    void note_shared_classes(const Layout& layout);
    bool read_shared(const Codec& codec, void* pointer);
    /// One of a pointer's list. `object` is set to it.
    bool read_shared_object(const Codec& codec, SharedObject& object);
    /// The one of a key, new if need be. `content` is the layout of its class; null if the row does not have it.
    bool find_shared(const Codec& codec, std::uint64_t key, const Layout* content, SharedObject& object);

    [[nodiscard]] bool can_copy(const Codec& codec) const noexcept {
        return codec.plain && !(partial_ && (codec.layout->content & has_structs) != 0);
    }
    void copy_to(void* object, std::size_t size);
    bool fail(Error error);
    bool failed_in(PathStep step);

    ByteReader in_{{}};
    HandleOf handle_of_;
    SharedArrival& shared_;
    bool partial_;
    bool run_validators_;
    Fault fault_;
    /// By key, the classes of the shared objects in this row. A pointer may come before its object.
    std::map<std::uint64_t, const Layout*> classes_;
    std::optional<Warning> warning_;
};

} // namespace keepsake::detail
