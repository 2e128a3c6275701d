#pragma once

#include "base/byte_io.hpp"
#include "schema/codec.hpp"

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

    ObjectReader(HandleOf handle_of, const Options& options)
        : handle_of_{handle_of}, partial_{options.partial}, run_validators_{options.run_validators} {}

    /// False if a converter, setter, validator or container refused; fault() then says why.
    [[nodiscard]] bool read_row(const Codec& codec, ByteView row, void* object);
    /// The same for one step of a struct, from its bytes in a whole row.
    [[nodiscard]] bool read_step(const Step& step, ByteView bytes, void* owner);
    [[nodiscard]] const Fault& fault() const noexcept { return fault_; }

private:
    bool read(const Codec& codec, void* object);
    bool read_struct(const Codec& codec, void* object);
    bool read_through(const Step& step, void* owner);
    bool read_elements(const Codec& element, void* first, std::size_t count);
    bool read_container(const Codec& codec, void* container);
    bool read_optional(const Codec& codec, void* holder);

    [[nodiscard]] bool can_copy(const Codec& codec) const noexcept {
        return codec.plain && !(partial_ && (codec.layout->content & has_structs) != 0);
    }
    void copy_to(void* object, std::size_t size);
    bool fail(Error error);
    bool failed_in(PathStep step);

    ByteReader in_{{}};
    HandleOf handle_of_;
    bool partial_;
    bool run_validators_;
    Fault fault_;
};

} // namespace keepsake::detail
