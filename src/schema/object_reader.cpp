#include "schema/object_reader.hpp"

#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "layout/archive_codec.hpp"
#include "layout/value_codec.hpp"
#include "schema/derived_classes.hpp"
#include "schema/flat_rows.hpp"

#include <entt/entity/entity.hpp>

#include <algorithm>

namespace keepsake::detail {

bool ObjectReader::fail(Error error) {
    fault_ = {std::move(error)};
    return false;
}

bool ObjectReader::failed_in(PathStep step) {
    fault_.path.insert(fault_.path.begin(), std::move(step));
    return false;
}

inline void ObjectReader::copy_to(void* object, std::size_t size) {
    const ByteView bytes = in_.bytes(size);
    copy_bytes(object, bytes.data(), bytes.size());
}

bool ObjectReader::read_row(const Codec& codec, ByteView row, void* object) {
    in_ = ByteReader{row};
    if ((codec.layout->content & has_shared) != 0) {
        note_shared_classes(*codec.layout);
    }
    return read(codec, object);
}

bool ObjectReader::read_step(const Step& step, ByteView bytes, void* owner) {
    in_ = ByteReader{bytes};
    void* part = offset_by(owner, step.offset);
    if (step.codec == nullptr) {
        copy_to(part, step.size);
        return true;
    }
    if ((step.codec->layout->content & has_shared) != 0) {
        note_shared_classes(*step.codec->layout);
    }
    return step.accessor != nullptr ? read_through(*step.accessor, *step.codec, part) : read(*step.codec, part);
}

bool ObjectReader::read(const Codec& codec, void* object) {
    const Binding& binding = *codec.binding;
    if (can_copy(codec)) {
        copy_to(object, binding.size);
        return true;
    }
    switch (codec.shape) {
    case Shape::described:
        return read_struct(codec, object);
    case Shape::string:
        as<std::string>(object) = in_.string().text();
        return true;
    case Shape::bytes:
        as<Bytes>(object) = to_bytes(in_.string());
        return true;
    case Shape::entity: {
        const auto id = in_.get<Id>();
        as<entt::entity>(object) = id == no_id ? entt::entity{entt::null} : handle_of_(id);
        return true;
    }
    case Shape::value:
        as<Value>(object) = decode_value(in_);
        return true;
    case Shape::handle_value:
        map_references(as<HandleValue>(object).value = decode_value(in_), [this](Id id) {
            const entt::entity handle = handle_of_(id);
            return handle == entt::null ? no_id : Id{entt::to_integral(handle)};
        });
        return true;
    case Shape::converted:
        return read_through(*codec.converter, *codec.parts.front(), object);
    case Shape::archive:
        as<StoredArchive>(object) = read_archive(*codec.layout, in_);
        return true;
    case Shape::nothing:
        in_.bytes(1);
        return true;
    case Shape::array:
        return read_elements(*codec.parts.front(), object, binding.length);
    case Shape::tuple:
        for (std::size_t i = 0; i < codec.parts.size(); ++i) {
            if (!read(*codec.parts[i], binding.hold(object, i, codec.factories))) {
                return failed_in(i);
            }
        }
        return true;
    case Shape::enumeration:
        return read_open_enum(codec, object);
    case Shape::optional:
    case Shape::pointer:
        return read_optional(codec, object);
    case Shape::variant: {
        const auto index = static_cast<std::size_t>(in_.varint());
        return read(*codec.parts[index], binding.hold(object, index, codec.factories)) || failed_in("value");
    }
    default:
        return read_container(codec, object);
    }
}

bool ObjectReader::read_struct(const Codec& codec, void* object) {
    if (codec.fields.empty()) {
        in_.bytes(1);
    }
    for (const Step& step : partial_ ? codec.fields : codec.steps) {
        void* part = offset_by(object, step.offset);
        if (step.codec == nullptr) {
            copy_to(part, step.size);
        } else if (partial_ && in_.get<std::uint8_t>() == 0) {
            continue;
        } else if (!(step.accessor != nullptr ? read_through(*step.accessor, *step.codec, part)
                                              : read(*step.codec, part))) {
            fault_.path.insert(fault_.path.begin(), step.path.begin(), step.path.end());
            return false;
        }
    }
    for (const Validator& validator : codec.type->validators) {
        if (const Result<void> verdict = run_validators_ ? validator(object) : Result<void>{}; !verdict) {
            return fail(verdict.error());
        }
    }
    return true;
}

bool ObjectReader::read_through(const Accessor& accessor, const Codec& codec, void* owner) {
    bool ok = true;
    const Result<void> written =
        accessor.write(owner, shared_.keys().scenes, [&](void* stored) { return ok = read(codec, stored); });
    return written ? ok : fail(written.error());
}

bool ObjectReader::read_elements(const Codec& element, void* first, std::size_t count) {
    if (can_copy(element)) {
        copy_to(first, count * element.binding->size);
        return true;
    }
    if (element.only_runs && !partial_ && count != 0) {
        copy_runs_back(element, in_.bytes(count * element.layout->fixed_size).data(), first, count);
        return true;
    }
    for (std::size_t i = 0; i < count; ++i) {
        if (!read(element, offset_by(first, i * element.binding->size))) {
            return failed_in(i);
        }
    }
    return true;
}

bool ObjectReader::read_container(const Codec& codec, void* container) {
    const Binding& binding = *codec.binding;
    const std::size_t count = in_.count();
    if (binding.resize != nullptr) {
        return read_elements(*codec.parts.front(), binding.resize(container, count, codec.factories), count);
    }
    binding.clear(container);
    for (std::size_t i = 0; i < count; ++i) {
        bool filled = false;
        const auto fill = [&](void* element, void* mapped) {
            return filled =
                       read(*codec.parts.front(), element) && (mapped == nullptr || read(*codec.parts.back(), mapped));
        };
        if (!binding.add(container, fill, codec.factories)) {
            if (filled) {
                fail(codec.shape == Shape::list ? reject("the container refused this element")
                                                : Error{ErrorCode::duplicate, "duplicate key"});
            }
            return failed_in(i);
        }
    }
    return true;
}

bool ObjectReader::read_open_enum(const Codec& codec, void* object) {
    if (in_.varint() == 0) {
        copy_to(object, codec.binding->size);
        return true;
    }
    const std::string_view name = in_.string().text();
    const Layout& closed = codec.layout->element();
    const auto known = std::ranges::find(closed.enumerators, name, &Enumerator::name);
    const std::optional<std::uint64_t> bits =
        known != closed.enumerators.end() ? known->bits : codec.spare_values->bits_for(name, closed);
    if (!bits) {
        return fail({ErrorCode::limit_exceeded,
                     concat(closed.name, " has no number left for the unknown value ", quote(name))});
    }
    std::memcpy(object, &*bits, std::min(codec.binding->size, sizeof *bits));
    return true;
}

bool ObjectReader::read_optional(const Codec& codec, void* holder) {
    if (in_.get<std::uint8_t>() == 0) {
        codec.binding->clear(holder);
        return true;
    }
    if (codec.is_shared) {
        return read_shared(codec, holder);
    }
    if (codec.type == nullptr) {
        return read(*codec.parts.front(), codec.binding->hold(holder, 0, codec.factories));
    }
    const auto index = static_cast<std::size_t>(in_.varint());
    void* base = nullptr;
    void* derived = derived_class(*codec.type, index).create(base, codec.factories);
    codec.binding->adopt(holder, base);
    return read(*codec.parts[index], derived) || failed_in("value");
}

} // namespace keepsake::detail
