#include "base/problems.hpp"
#include "layout/forms.hpp"
#include "schema/derived_classes.hpp"
#include "schema/object_writer.hpp"

#include <algorithm>

namespace keepsake::detail {

bool ObjectWriter::write_apart(FunctionRef<bool()> write) {
    const std::size_t first = given_.size();
    const bool ok = write();
    for (; given_.size() > first; given_.pop_back()) {
        listed_.erase(given_.back());
    }
    return ok;
}

bool ObjectWriter::write_shared(const Codec& codec, const void* pointer) {
    const std::shared_ptr<void> content = codec.binding->share(pointer);
    out_.put(content != nullptr);
    if (content == nullptr) {
        return true;
    }
    const std::size_t index = codec.type != nullptr ? class_of(codec, content.get()) : 0;
    if (index == nowhere || levels_ < shared_levels) {
        return index != nowhere && fail_too_deep();
    }
    SharedObject object{{codec.parts[index], content.get()}, content};
    if (codec.type != nullptr) {
        object.object = const_cast<void*>(derived_class(*codec.type, index).from_base(content.get()));
        object.base_type = index == codec.type->derived.size() ? codec.type : nullptr;
        object.base = content.get();
    }
    const std::uint64_t key = shared_.key_of(object);
    out_.put_varint(0);
    out_.put(key);
    if (!only_keys_ && listed_.insert(key).second) {
        const auto list = std::ranges::find(lists_, &codec, &decltype(lists_)::value_type::first);
        if (list == lists_.end()) {
            return write_shared_objects(codec, {{key, content}});
        }
        list->second.emplace_back(key, content);
    }
    out_.put_varint(0);
    return true;
}

bool ObjectWriter::write_shared_objects(const Codec& codec, WaitingObjects first) {
    const std::size_t list = lists_.size();
    lists_.emplace_back(&codec, std::move(first));
    const std::size_t count_at = out_.size();
    out_.put_varint(0);
    levels_ -= shared_levels;
    bool ok = true;
    std::size_t count = 0;
    for (; ok && count < lists_[list].second.size(); ++count) {
        const auto [key, content] = lists_[list].second[count];
        given_.push_back(key);
        out_.put(key);
        ok = write_pointee(codec, content.get());
    }
    levels_ += shared_levels;
    out_.replace_varint(count_at, count);
    lists_.pop_back();
    return ok;
}

} // namespace keepsake::detail
