#include "schema/object_references.hpp"

#include <entt/entity/entity.hpp>

#include <algorithm>

namespace keepsake::detail {

namespace {

using Goes = FunctionRef<bool(entt::entity, ReferenceSeat)>;

void for_each_element(const Codec& codec, const void* container, ElementVisitor visit) {
    if (codec.binding->view == nullptr) {
        return codec.binding->for_each(container, visit);
    }
    const void* first = nullptr;
    for (std::size_t i = 0, count = codec.binding->view(container, first); i < count; ++i) {
        visit(offset_by(first, i * codec.parts.front()->binding->size), nullptr);
    }
}

void cut_in_entities(const Codec& codec, void* container, Goes goes) {
    std::vector<entt::entity> kept;
    bool has_any_gone = false;
    for_each_element(codec, container, [&](const void* element, const void*) {
        const auto target = as<entt::entity>(element);
        target != entt::null&& goes(target, ReferenceSeat::content) ? void(has_any_gone = true)
                                                                    : kept.push_back(target);
    });
    if (!has_any_gone) {
        return;
    }
    if (codec.binding->resize != nullptr) {
        std::ranges::copy(kept, static_cast<entt::entity*>(codec.binding->resize(container, kept.size(), nullptr)));
        return;
    }
    codec.binding->clear(container);
    for (const entt::entity target : kept) {
        codec.binding->add(
            container,
            [&](void* element, void*) {
                as<entt::entity>(element) = target;
                return true;
            },
            nullptr);
    }
}

/// Those that can change in place, as a key cannot. What a pointer leads to may be shared with other objects.
void for_each_part(const Codec& codec, void* object, FunctionRef<void(const Codec&, void*)> visit) {
    const Binding& binding = *codec.binding;
    std::size_t index = 0;
    switch (codec.shape) {
    case Shape::described:
        for (const Step& step : codec.steps) {
            if (step.codec != nullptr && step.accessor == nullptr) {
                visit(*step.codec, offset_by(object, step.offset));
            }
        }
        return;
    case Shape::array:
        for (; index < binding.length; ++index) {
            visit(*codec.parts.front(), offset_by(object, index * codec.parts.front()->binding->size));
        }
        return;
    case Shape::tuple:
        for (; index < codec.parts.size(); ++index) {
            visit(*codec.parts[index], binding.hold(object, index, nullptr));
        }
        return;
    case Shape::optional:
    case Shape::variant:
        if (const void* content = binding.held(object, index)) {
            visit(*codec.parts[index], const_cast<void*>(content));
        }
        return;
    case Shape::list:
    case Shape::map:
        return for_each_element(codec, object, [&](const void* element, const void* mapped) {
            visit(*codec.parts.back(), const_cast<void*>(mapped != nullptr ? mapped : element));
        });
    default:
        return;
    }
}

void cut_in(const Codec& codec, void* object, ReferenceSeat seat, Goes goes) {
    if ((codec.layout->content & has_references) == 0) {
        return;
    }
    if (codec.shape == Shape::entity) {
        if (auto& target = as<entt::entity>(object); target != entt::null && goes(target, seat)) {
            target = entt::null;
        }
    } else if ((codec.shape == Shape::list || codec.shape == Shape::set) &&
               codec.parts.front()->shape == Shape::entity) {
        cut_in_entities(codec, object, goes);
    } else {
        const bool is_fixed = codec.shape == Shape::described || codec.shape == Shape::tuple;
        for_each_part(codec, object, [&](const Codec& part, void* inner) {
            cut_in(part, inner, is_fixed ? seat : ReferenceSeat::content, goes);
        });
    }
}

} // namespace

void cut_references(const Codec& codec, void* object, Goes goes) {
    cut_in(codec, object, ReferenceSeat::field, goes);
}

void retarget_references(const Codec& codec, void* object, const ConverterScenes& scenes,
                         FunctionRef<entt::entity(entt::entity)> new_target) {
    if ((codec.layout->content & has_references) == 0) {
        return;
    }
    if (codec.shape == Shape::entity) {
        as<entt::entity>(object) = new_target(as<entt::entity>(object));
    } else if (codec.shape == Shape::converted && codec.parts.front()->shape == Shape::entity) {
        entt::entity old = entt::null;
        static_cast<void>(
            codec.converter->read(object, scenes, [&](const void* stored) { old = as<entt::entity>(stored); }));
        if (const entt::entity target = new_target(old); target != old) {
            static_cast<void>(codec.converter->write(object, scenes, [&](void* stored) {
                as<entt::entity>(stored) = target;
                return true;
            }));
        }
    } else {
        for_each_part(codec, object,
                      [&](const Codec& part, void* inner) { retarget_references(part, inner, scenes, new_target); });
    }
}

} // namespace keepsake::detail
