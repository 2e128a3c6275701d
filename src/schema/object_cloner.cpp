#include "schema/object_cloner.hpp"

#include "base/text.hpp"
#include "schema/codec.hpp"
#include "schema/derived_classes.hpp"

#include <algorithm>

namespace keepsake::detail {
namespace {

constexpr std::size_t deepest_shared_recursion = 32;

constexpr auto unedited = [](void*) { return true; };

void* member_of(const FieldPlan& field, const void* owner) {
    return const_cast<void*>(field.description->cloning.locate(owner));
}

bool is_member(const FieldPlan& field) {
    return field.description->cloning.locate != nullptr;
}

/// A converter's one field has no key.
std::optional<Trail::Step> step_into(Trail& trail, const FieldPlan& field) {
    return field.description->key.empty() ? std::optional<Trail::Step>{}
                                          : std::optional<Trail::Step>{std::in_place, trail, field.description->key};
}

/// A shallow clone ends with the outer object.
Clone mode_inside(Clone mode) {
    return mode == Clone::deep ? Clone::deep : Clone::assign;
}

} // namespace

class ObjectCloner::Parts final : public PartCloner {
public:
    Parts(ObjectCloner& cloner, const ClonePlan& plan, Clone mode) : cloner_{cloner}, plan_{plan}, mode_{mode} {}

    bool copy(std::size_t part, void* to, const void* from) override {
        return cloner_.copy(*plan_.parts[part], to, from);
    }
    bool adjust(std::size_t part, void* object) override { return cloner_.adjust(*plan_.parts[part], object, mode_); }
    [[nodiscard]] std::size_t lost() const override { return cloner_.tally_.lost; }
    bool refuse() override { return cloner_.fail(reject("the container refused an element")); }
    const Factories* factories_for(std::span<const Binding* const> parts) override {
        const auto can_make = [this](const Binding* part) { return plan_.factories->can_make(part); };
        return std::ranges::all_of(parts, can_make) || cloner_.cannot_copy(plan_) ? plan_.factories : nullptr;
    }

private:
    ObjectCloner& cloner_;
    const ClonePlan& plan_;
    Clone mode_;
};

bool ObjectCloner::fail(Error error) {
    fault_ = {std::move(error), trail_.path()};
    failed_ = true;
    return false;
}

bool ObjectCloner::cannot_copy(const ClonePlan& plan) {
    return fail({ErrorCode::not_copyable,
                 concat(plan.binding->cpp_name(), " cannot be copied; describe it, specialise keepsake::enable_copy, "
                                                  "or give the field Clone::ignore")});
}

bool ObjectCloner::find_handles(const ClonePlan& plan, const void* object, std::vector<const void*>& handles) const {
    if (plan.assign == nullptr || (plan.content & ~holds_opaque) != holds_references) {
        return only_assigns(plan);
    }
    if (plan.type == nullptr) {
        handles.push_back(object);
        return plan.binding->shape == CloneShape::handle;
    }
    return std::ranges::all_of(plan.fields, [&](const FieldPlan& field) {
        return (field.content & interest_) == 0 || (field.stored == nullptr && is_member(field) &&
                                                    find_handles(*field.member, member_of(field, object), handles));
    });
}

bool ObjectCloner::clone(const ClonePlan& plan, void* to, const void* from) {
    const std::size_t known = shared_.size();
    failed_ = false;
    is_deep_by_policy_ = false;
    bool ok = copy(plan, to, from) && adjust(plan, to, Clone::assign);
    is_deep_by_policy_ = true;
    while (ok && !postponed_.empty()) {
        const auto [pointee, mode] = postponed_.back();
        postponed_.pop_back();
        ok = adjust(*pointee.plan, pointee.object, mode);
    }
    if (!ok) {
        // Other components must not come to share an object that is half done.
        postponed_.clear();
        std::erase_if(shared_, [&](const auto& entry) { return entry.second.serial >= known; });
    }
    return ok;
}

bool ObjectCloner::copy(const ClonePlan& plan, void* to, const void* from) {
    if (plan.assign != nullptr) {
        plan.assign(to, from);
        return true;
    }
    if (plan.type != nullptr) {
        return copy_fields(plan, to, from);
    }
    if (plan.binding->shape == CloneShape::unique_pointer) {
        return copy_unique(plan, to, from);
    }
    Parts parts{*this, plan, Clone::assign};
    return plan.binding->copy_parts != nullptr ? plan.binding->copy_parts(to, from, parts) : cannot_copy(plan);
}

bool ObjectCloner::copy_fields(const ClonePlan& plan, void* to, const void* from) {
    // A setter may judge by a field that comes later, so one that refuses is asked again at the end.
    std::vector<const FieldPlan*> refused;
    for (const FieldPlan& field : plan.fields) {
        if (field.description->cloning.policy != Clone::ignore && !copy_field(field, to, from)) {
            if (is_member(field) || fault_.error.code != ErrorCode::rejected) {
                return false;
            }
            failed_ = false;
            refused.push_back(&field);
        }
    }
    return std::ranges::all_of(refused, [&](const FieldPlan* field) { return copy_field(*field, to, from); });
}

bool ObjectCloner::copy_field(const FieldPlan& field, void* to, const void* from) {
    const auto step = step_into(trail_, field);
    if (is_member(field) ? copy(*field.member, member_of(field, to), member_of(field, from))
                         : pass(field, to, from, unedited)) {
        return true;
    }
    // What C++ cannot copy, a converter can make anew.
    failed_ = field.stored == nullptr;
    return !failed_ && convert(field, to, from, unedited);
}

bool ObjectCloner::copy_unique(const ClonePlan& plan, void* to, const void* from) {
    const CloneBinding& binding = *plan.binding;
    const void* content = binding.held(from);
    if (content == nullptr) {
        if (binding.adopt != nullptr) {
            binding.adopt(to, nullptr);
        }
        return binding.held(to) == nullptr || cannot_copy(plan);
    }
    const Pointee source = resolve(plan, content);
    return source.plan != nullptr &&
           duplicate(plan, source, [&](void* fresh) { binding.adopt(to, fresh); }).plan != nullptr;
}

bool ObjectCloner::adjust(const ClonePlan& plan, void* object, Clone mode) {
    if (!concerns(plan.content, mode)) {
        return true;
    }
    if (plan.type != nullptr) {
        return adjust_fields(plan, object, mode_inside(mode));
    }
    switch (const CloneShape shape = plan.shape) {
    case CloneShape::opaque:
        return true;
    case CloneShape::composite: {
        Parts parts{*this, plan, mode_inside(mode)};
        return plan.binding->adjust_parts(object, parts);
    }
    case CloneShape::unique_pointer: {
        const void* content = plan.binding->held(object);
        if (content == nullptr) {
            return true;
        }
        const Pointee owned = resolve(plan, content);
        return owned.plan != nullptr &&
               adjust(*owned.plan, owned.object, mode == Clone::shallow ? Clone::assign : Clone::deep);
    }
    case CloneShape::shared_pointer:
    case CloneShape::weak_pointer:
        return adjust_shared(plan, object, mode);
    default:
        redirector_.redirect(shape, object, trail_, tally_);
        return true;
    }
}

Clone ObjectCloner::mode_of(const FieldPlan& field, Clone outer) const noexcept {
    const std::optional<Clone> policy = field.description->cloning.policy;
    if (field.description->is_shared && !policy) {
        // The copy of a unique_ptr's object is deep too, and that is no reason to part what is shared.
        return (interest_ & holds_scene_objects) != 0 ? Clone::deep : is_deep_by_policy_ ? outer : Clone::assign;
    }
    const Clone own = policy.value_or(outer);
    return own == Clone::assign && (field.content & holds_move_only) != 0 ? Clone::deep : own;
}

bool ObjectCloner::adjust_fields(const ClonePlan& plan, void* object, Clone mode) {
    for (const FieldPlan& field : plan.fields) {
        const Clone own = mode_of(field, mode);
        if (concerns(field.content, own)) {
            const auto step = step_into(trail_, field);
            const bool outer = std::exchange(is_deep_by_policy_,
                                             is_deep_by_policy_ || field.description->cloning.policy == Clone::deep);
            const bool ok = own == Clone::ignore ? reset_field(plan, field, object) : adjust_field(field, object, own);
            is_deep_by_policy_ = outer;
            if (!ok) {
                return false;
            }
        }
    }
    return true;
}

bool ObjectCloner::adjust_field(const FieldPlan& field, void* owner, Clone mode) {
    if (field.stored != nullptr && !adjust_stored(field, owner, mode)) {
        return false;
    }
    if (is_member(field)) {
        return adjust(*field.member, member_of(field, owner), mode);
    }
    const std::size_t changed = tally_.changed;
    return !concerns(field.member->content & ~holds_opaque, mode) || pass(field, owner, owner, [&](void* value) {
        return adjust(*field.member, value, mode) && tally_.changed != changed;
    });
}

bool ObjectCloner::adjust_stored(const FieldPlan& field, void* owner, Clone mode) {
    const unsigned member = field.member->content;
    // References must be mapped once: in the member if it shows them, else in the stored form.
    const bool maps = (member & (holds_references | holds_guids | holds_shared_references)) == 0 &&
                      concerns(field.stored->content & ~holds_opaque, mode);
    // Only the converter can tell what an opaque member shares.
    const bool remakes = mode == Clone::deep && (member & (holds_opaque | holds_shared)) == holds_opaque;
    if (!maps && !remakes) {
        return true;
    }
    const std::size_t changed = tally_.changed;
    tally_.changed += remakes ? 1 : 0;
    return convert(field, owner, owner, [&](void* stored) {
        return (!maps || adjust(*field.stored, stored, mode)) && tally_.changed != changed;
    });
}

bool ObjectCloner::adjust_shared(const ClonePlan& plan, void* pointer, Clone mode) {
    const CloneBinding& binding = *plan.binding;
    const bool renews = mode == Clone::deep ||
                        (mode == Clone::shallow && binding.shape == CloneShape::shared_pointer) ||
                        concerns(plan.content, Clone::assign);
    const std::shared_ptr<const void> content = renews ? binding.share(pointer) : nullptr;
    if (content == nullptr) {
        return true;
    }
    const Pointee source = resolve(plan, content.get());
    if (source.plan == nullptr) {
        return false;
    }
    mode = mode_inside(mode);
    ++tally_.changed;
    const auto [entry, is_new] =
        shared_.try_emplace({source.object, source.plan, mode}, SharedCopy{content, {}, nullptr, shared_.size()});
    SharedCopy& shared = entry->second;
    if (is_new) {
        const Pointee fresh = duplicate(plan, source, [&](void* made) { shared.owner = binding.own(made); });
        if (fresh.plan == nullptr) {
            return false;
        }
        shared.object = fresh.object;
        redirector_.note_copy(source.object, fresh.object, shared.owner);
        if (shared_depth_ == deepest_shared_recursion) {
            postponed_.emplace_back(fresh, mode);
        } else {
            ++shared_depth_;
            adjust(*fresh.plan, fresh.object, mode);
            --shared_depth_;
        }
    }
    const auto base_offset = static_cast<std::byte*>(source.base) - static_cast<std::byte*>(source.object);
    binding.point(pointer, shared.owner, static_cast<std::byte*>(shared.object) + base_offset);
    return !failed_;
}

bool ObjectCloner::reset_field(const ClonePlan& plan, const FieldPlan& field, void* owner) {
    const Objects fresh = make_objects(*plan.type, 1);
    ++tally_.changed;
    if (!is_member(field)) {
        return pass(field, owner, fresh.get(), unedited);
    }
    if (const auto swap = field.description->cloning.swap) {
        swap(member_of(field, owner), member_of(field, fresh.get()));
        return true;
    }
    return plan.assign == nullptr ||
           fail({ErrorCode::invalid_argument, "the member cannot be moved, so it cannot be given its default"});
}

bool ObjectCloner::pass(const FieldPlan& field, void* to, const void* from, FunctionRef<bool(void*)> edit) {
    const auto through_setter = field.description->cloning.pass;
    if (through_setter == nullptr) {
        return cannot_copy(*field.member);
    }
    const Result<void> set = through_setter(to, from, [&](void* value, const void* original) {
        return (original == nullptr || copy(*field.member, value, original)) && edit(value);
    });
    return set ? !failed_ : fail(set.error());
}

bool ObjectCloner::convert(const FieldPlan& field, void* to, const void* from, FunctionRef<bool(void*)> edit) {
    const Accessor& accessor = *field.description->accessor;
    Result<void> written;
    const Result<void> read = accessor.read(from, from_, [&](const void* original) {
        written = accessor.write(to, to_,
                                 [&](void* stored) { return copy(*field.stored, stored, original) && edit(stored); });
    });
    return read && written ? !failed_ : fail(read ? written.error() : read.error());
}

ObjectCloner::Pointee ObjectCloner::resolve(const ClonePlan& pointer, const void* content) {
    if (pointer.parts.empty()) {
        cannot_copy(pointer);
        return {};
    }
    const ClonePlan& target = *pointer.parts.front();
    void* base = const_cast<void*>(content);
    if (target.type == nullptr || target.type->role != TypeRole::base) {
        return {&target, base, base};
    }
    if (is_stand_in(*target.type, content)) {
        return {target.parts.back(), const_cast<void*>(target.type->stand_in.from_base(content)), base};
    }
    const std::string name = target.type->name_of_derived(content);
    for (std::size_t i = 0; i < target.type->derived.size(); ++i) {
        if (target.parts[i]->type->name == name) {
            return {target.parts[i], const_cast<void*>(target.type->derived[i].from_base(content)), base};
        }
    }
    fail({ErrorCode::unknown_type, concat(quote(name), " is not a described class derived from ", target.type->name)});
    return {};
}

ObjectCloner::Pointee ObjectCloner::duplicate(const ClonePlan& pointer, const Pointee& source,
                                              FunctionRef<void(void*)> own) {
    const ClonePlan& target = *pointer.parts.front();
    Pointee fresh{source.plan};
    if (source.plan != &target) {
        const auto index = std::ranges::find(target.parts, source.plan) - target.parts.begin();
        fresh.object =
            derived_class(*target.type, static_cast<std::size_t>(index)).create(fresh.base, target.type->factories);
    } else if (pointer.binding->create != nullptr) {
        fresh.object = fresh.base = pointer.binding->create(source.object);
    } else if (const Factory* factory =
                   target.type != nullptr ? target.type->factories->find(target.type->binding) : nullptr) {
        fresh.object = fresh.base = factory->create();
    } else {
        cannot_copy(target);
        return {};
    }
    own(fresh.base);
    return pointer.binding->creates_copies || copy(*fresh.plan, fresh.object, source.object) ? fresh : Pointee{};
}

} // namespace keepsake::detail
