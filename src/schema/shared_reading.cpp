#include "base/text.hpp"
#include "schema/derived_classes.hpp"
#include "schema/object_reader.hpp"
#include "snapshot/shared_keys.hpp"

#include <algorithm>

namespace keepsake::detail {

namespace {

/// Of the pointer's classes; their count if it cannot hold the object.
std::size_t class_index(const Codec& pointer, const Pointee& object) {
    const auto index = static_cast<std::size_t>(std::ranges::find(pointer.parts, object.codec) - pointer.parts.begin());
    const bool wants_stand_in = pointer.type != nullptr && index == pointer.type->derived.size();
    return object.base_type == (wants_stand_in ? pointer.type : nullptr) ? index : pointer.parts.size();
}

std::size_t class_index(const Codec& pointer, const Layout* content) {
    return static_cast<std::size_t>(std::ranges::find(pointer.parts, content, &Codec::layout) - pointer.parts.begin());
}

SharedObject new_shared(const Codec& pointer, std::size_t index) {
    SharedObject made{{pointer.parts[index]}};
    if (pointer.type == nullptr) {
        made.owner = pointer.binding->own(nullptr, pointer.factories);
        made.object = made.owner.get();
        return made;
    }
    made.object = derived_class(*pointer.type, index).create(made.base, pointer.factories);
    made.owner = pointer.binding->own(made.base, nullptr);
    made.base_type = index == pointer.type->derived.size() ? pointer.type : nullptr;
    return made;
}

Error of_another_type(std::uint64_t key) {
    return {ErrorCode::type_mismatch, concat("shared object ", key, " is of another type elsewhere")};
}

} // namespace

void ObjectReader::note_shared_classes(const Layout& layout) {
    classes_.clear();
    ByteReader ahead = in_;
    for_each_shared_key(layout, ahead, partial_, [&](const SharedKeyAt& at) {
        if (at.content != nullptr) {
            classes_.emplace(at.key(), at.content);
        }
    });
}

bool ObjectReader::find_shared(const Codec& codec, std::uint64_t key, const Layout* content, SharedObject& object) {
    object = shared_.find(key, [&](const Pointee& live) {
        return class_index(codec, live) < codec.parts.size() && (content == nullptr || live.codec->layout == content);
    });
    if (const std::size_t index = class_index(codec, content); !object.owner && index < codec.parts.size()) {
        object = shared_.add(key, [&] { return new_shared(codec, index); });
    }
    const bool fits = object.owner ? class_index(codec, object) < codec.parts.size() &&
                                         (content == nullptr || object.codec->layout == content)
                                   : content == nullptr;
    return fits || fail(of_another_type(key));
}

bool ObjectReader::read_shared_object(const Codec& codec, SharedObject& object) {
    const auto key = in_.get<std::uint64_t>();
    const auto index = static_cast<std::size_t>(codec.type != nullptr ? in_.varint() : 0);
    const auto fill = [&](void* into) {
        return read(*codec.parts[index], into) || (codec.type != nullptr && failed_in("value"));
    };
    if (!find_shared(codec, key, codec.parts[index]->layout, object)) {
        return false;
    }
    if (key == 0) {
        return fill(object.object);
    }
    const SharedArrival::Outcome outcome = shared_.fill(key, [&] { return new_shared(codec, index); }, fill);
    if (outcome == SharedArrival::Outcome::in_conflict) {
        warning_ = {ErrorCode::ambiguous,
                    concat("shared object ", key, " has other values elsewhere, and those count")};
    }
    return outcome != SharedArrival::Outcome::refused;
}

bool ObjectReader::read_shared(const Codec& codec, void* pointer) {
    in_.varint();
    const auto key = in_.get<std::uint64_t>();
    SharedObject object;
    const std::size_t count = in_.count();
    for (std::size_t i = 0; i < count; ++i) {
        if (SharedObject other; !read_shared_object(codec, i == 0 ? object : other)) {
            return false;
        }
    }
    if (const auto known = classes_.find(key);
        key != 0 && !find_shared(codec, key, known != classes_.end() ? known->second : nullptr, object)) {
        return false;
    }
    if (!object.owner) {
        warning_ = {ErrorCode::dangling_reference,
                    concat("shared object ", key, " is not in this field, so the pointer is null")};
        codec.binding->clear(pointer);
        return true;
    }
    const bool is_derived = codec.type != nullptr && object.base_type == nullptr;
    codec.binding->point(pointer, object.owner,
                         is_derived ? codec.type->derived[class_index(codec, object)].to_base(object.object)
                         : codec.type != nullptr ? object.base
                                                 : object.object);
    return true;
}

} // namespace keepsake::detail
