#pragma once

#include "base/path.hpp"
#include "schema/clone_plan.hpp"

#include <map>
#include <memory>
#include <tuple>
#include <vector>

namespace keepsake::detail {

/// Knows what the references and guids of a copy should be.
class Redirector {
public:
    struct Tally {
        std::size_t changed = 0;
        /// References that became null.
        std::size_t lost = 0;
    };

    /// `object` is a handle, an Entity, a Guid or a Value.
    virtual void redirect(CloneShape shape, void* object, const Trail& trail, Tally& tally) = 0;
    /// The object behind a shared pointer has been copied.
    virtual void note_copy(const void* original, void* copy, const std::shared_ptr<void>& owner) = 0;

protected:
    ~Redirector() = default;
};

/// Clones the game's objects in two passes: a copy as plain assignment would make it, and then, in place, what
/// references and policies ask for. So members that are not listed come along wherever C++ can copy them.
class ObjectCloner {
public:
    /// `interest` has holds_guids if any guid is replaced, and holds_shared_references if copies go to another scene,
    /// with which they cannot share an object that has references. With holds_scene_objects they share none of those.
    ObjectCloner(Redirector& redirector, unsigned interest, const ConverterScenes& from, const ConverterScenes& to)
        : redirector_{redirector}, from_{from.own, to.home}, to_{to},
          interest_{interest | holds_references | holds_policies} {}

    /// Whether every clone of the type is a plain copy.
    [[nodiscard]] bool only_assigns(const ClonePlan& plan) const noexcept {
        return plan.assign != nullptr && (plan.content & interest_) == 0;
    }
    /// Whether a clone of `object` is a plain copy but for handles that are members of it. Appends their addresses.
    [[nodiscard]] bool find_handles(const ClonePlan& plan, const void* object, std::vector<const void*>& handles) const;
    /// `to` is a default-made object. False if it cannot be done; fault() then says why.
    [[nodiscard]] bool clone(const ClonePlan& plan, void* to, const void* from);
    [[nodiscard]] const Fault& fault() const noexcept { return fault_; }
    /// What is cloned from here on shares no new object with what was cloned before.
    void start_over() noexcept { shared_.clear(); }

private:
    class Parts;

    /// An object as the class that it really is.
    struct Pointee {
        const ClonePlan* plan = nullptr;
        void* object = nullptr;
        /// As the pointer has it.
        void* base = nullptr;
    };

    struct SharedCopy {
        /// Keeps the address from being used again.
        std::shared_ptr<const void> source;
        std::shared_ptr<void> owner;
        void* object = nullptr;
        std::size_t serial = 0;
    };

    [[nodiscard]] bool concerns(unsigned content, Clone mode) const noexcept {
        return (content & (mode == Clone::assign ? interest_ : interest_ | holds_shared | holds_opaque)) != 0;
    }

    bool copy(const ClonePlan& plan, void* to, const void* from);
    bool copy_fields(const ClonePlan& plan, void* to, const void* from);
    bool copy_field(const FieldPlan& field, void* to, const void* from);
    bool copy_unique(const ClonePlan& plan, void* to, const void* from);

    [[nodiscard]] Clone mode_of(const FieldPlan& field, Clone outer) const noexcept;
    bool adjust(const ClonePlan& plan, void* object, Clone mode);
    bool adjust_fields(const ClonePlan& plan, void* object, Clone mode);
    bool adjust_field(const FieldPlan& field, void* owner, Clone mode);
    bool adjust_stored(const FieldPlan& field, void* owner, Clone mode);
    bool adjust_shared(const ClonePlan& plan, void* pointer, Clone mode);
    bool reset_field(const ClonePlan& plan, const FieldPlan& field, void* owner);

    /// These give a value from one owner to another, or the same. `edit` gets a copy, and says whether to go on.
    bool pass(const FieldPlan& field, void* to, const void* from, FunctionRef<bool(void*)> edit);
    bool convert(const FieldPlan& field, void* to, const void* from, FunctionRef<bool(void*)> edit);

    /// The plan is null on failure.
    Pointee resolve(const ClonePlan& pointer, const void* content);
    /// `own` takes the new object over, even if filling it then fails.
    Pointee duplicate(const ClonePlan& pointer, const Pointee& source, FunctionRef<void(void*)> own);

    bool fail(Error error);
    bool cannot_copy(const ClonePlan& plan);

    Redirector& redirector_;
    /// The source's home may be long gone, as that of a prefab.
    ConverterScenes from_;
    ConverterScenes to_;
    unsigned interest_;
    Redirector::Tally tally_;
    Trail trail_;
    Fault fault_;
    bool failed_ = false;
    /// Within a field whose policy says so, or the far end of a chain.
    bool is_deep_by_policy_ = false;
    std::map<std::tuple<const void*, const ClonePlan*, Clone>, SharedCopy> shared_;
    /// A long chain of shared pointers would overflow the stack, so its far end waits here.
    std::vector<std::pair<Pointee, Clone>> postponed_;
    std::size_t shared_depth_ = 0;
};

} // namespace keepsake::detail
