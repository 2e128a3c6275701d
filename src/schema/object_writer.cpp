#include "schema/object_writer.hpp"

#include "base/problems.hpp"
#include "base/text.hpp"
#include "base/value_tools.hpp"
#include "layout/archive_codec.hpp"
#include "layout/forms.hpp"
#include "layout/value_codec.hpp"
#include "schema/derived_classes.hpp"
#include "schema/flat_rows.hpp"

#include <keepsake/detail/binding.hpp>

#include <entt/entity/entity.hpp>

#include <algorithm>

namespace keepsake::detail {
namespace {

/// The natural order of numbers, text and structs of them. Anything else goes by its bytes, which is just as stable.
std::strong_ordering compare_keys(const Layout& layout, ByteReader& left, ByteReader& right) {
    if (is_number(layout.kind) || layout.kind == Kind::entity || layout.kind == Kind::enumeration ||
        layout.kind == Kind::duration || layout.kind == Kind::date) {
        const Kind kind = is_number(layout.kind) ? layout.kind : layout.number;
        return with_number_type(kind, [&]<class T>(T) { return std::strong_order(left.get<T>(), right.get<T>()); });
    }
    if (layout.kind == Kind::string) {
        return left.string().text() <=> right.string().text();
    }
    if ((layout.kind == Kind::structure || layout.kind == Kind::tuple) && !layout.is_tag()) {
        for (const Field& field : layout.fields) {
            if (const auto order = compare_keys(*field.layout, left, right); std::is_neq(order)) {
                return order;
            }
        }
        return std::strong_ordering::equal;
    }
    const auto rest = [&](ByteReader& in) {
        return in.bytes(layout.fixed_size != 0 ? layout.fixed_size : in.left()).text();
    };
    return rest(left) <=> rest(right);
}

/// Sorts the entries that were written last, which begin at `starts`.
void sort_entries(const Layout& key, const std::vector<std::size_t>& starts, ByteWriter& out) {
    const Bytes unsorted = to_bytes(out.since(starts.front()));
    std::vector<ByteView> entries;
    entries.reserve(starts.size());
    for (std::size_t i = 0; i < starts.size(); ++i) {
        const std::size_t end = i + 1 < starts.size() ? starts[i + 1] : out.size();
        entries.emplace_back(unsorted.data() + (starts[i] - starts.front()), end - starts[i]);
    }
    std::ranges::sort(entries, [&](ByteView a, ByteView b) {
        ByteReader left{a};
        ByteReader right{b};
        const std::strong_ordering order = compare_keys(key, left, right);
        return std::is_eq(order) ? a.text() < b.text() : std::is_lt(order);
    });
    out.truncate(starts.front());
    for (const ByteView entry : entries) {
        out.put_bytes(entry);
    }
}

} // namespace

bool ObjectWriter::fail(Error error) {
    fault_ = {std::move(error)};
    return false;
}

bool ObjectWriter::fail_too_deep() {
    std::vector<const void*> targets = pointers_;
    std::ranges::sort(targets);
    if (std::ranges::adjacent_find(targets) != targets.end()) {
        return fail({ErrorCode::cycle, "shared pointers form a cycle, which cannot be saved"});
    }
    return fail(nested_too_deep(limits_));
}

bool ObjectWriter::failed_in(const Path& steps) {
    fault_.path.insert(fault_.path.begin(), steps.begin(), steps.end());
    return false;
}

void ObjectWriter::write_runs(const Codec& codec, const void* first, std::size_t count) {
    if (codec.plain) {
        out_.put_bytes({first, count * codec.binding->size});
    } else {
        copy_runs(codec, first, count, out_.claim(count * codec.layout->fixed_size));
    }
}

/// The kinds that most fields have, without the checks and the call of write().
inline bool ObjectWriter::write_part(const Codec& codec, const void* object) {
    if (codec.shape == Shape::string) {
        out_.put_string(as<std::string>(object));
    } else if (codec.shape == Shape::entity) {
        const entt::entity handle = as<entt::entity>(object);
        out_.put(handle == entt::null ? no_id : id_of_(handle));
    } else if (codec.is_vector_of_runs && codec.parts.front()->layout->fixed_depth < levels_) {
        const void* first = nullptr;
        const std::size_t count = codec.binding->view(object, first);
        out_.put_varint(count);
        if (count != 0) {
            write_runs(*codec.parts.front(), first, count);
        }
    } else {
        return write(codec, object);
    }
    return true;
}

inline bool ObjectWriter::write_step(const Step& step, const void* object) {
    const void* part = offset_by(object, step.offset);
    if (step.codec == nullptr) {
        out_.put_bytes({part, step.size});
        return true;
    }
    // The structs that were opened up on the way to this step are levels in a document all the same.
    bool ok = step.opened <= levels_ || fail_too_deep();
    if (ok) [[likely]] {
        levels_ -= step.opened;
        ok =
            step.accessor != nullptr ? write_through(*step.accessor, *step.codec, part) : write_part(*step.codec, part);
        levels_ += step.opened;
    }
    return ok || failed_in(step.path);
}

std::size_t ObjectWriter::write_rows(const Codec& codec, const void* first, std::size_t count,
                                     std::vector<std::size_t>* ends) {
    if (is_flat(codec, levels_)) {
        if (ends != nullptr) {
            ends->resize(ends->size() + count);
        }
        write_flat_rows(codec, first, count, ids_are_handles_ ? nullptr : &id_of_, out_,
                        ends != nullptr ? ends->data() + (ends->size() - count) : nullptr);
        return count;
    }
    std::size_t row = 0;
    for (; row < count && write(codec, offset_by(first, row * codec.binding->size)); ++row) {
        if (ends != nullptr) {
            ends->push_back(out_.size());
        }
    }
    return row;
}

bool ObjectWriter::write(const Codec& codec, const void* object) {
    if (codec.layout->fixed_depth > levels_) {
        return fail_too_deep();
    }
    if (codec.plain || codec.only_runs) {
        write_runs(codec, object, 1);
        return true;
    }
    switch (codec.shape) {
    case Shape::string:
    case Shape::entity:
        return write_part(codec, object);
    case Shape::bytes:
        out_.put_string(as<Bytes>(object));
        return true;
    case Shape::value:
        return write_value(as<Value>(object));
    case Shape::handle_value: {
        Value value = as<HandleValue>(object).value;
        map_references(value, [this](Id handle) { return id_of_(static_cast<entt::entity>(handle)); });
        return write_value(value);
    }
    case Shape::converted:
        return write_through(*codec.converter, *codec.parts.front(), object);
    case Shape::archive:
        write_archive(*codec.layout, as<StoredArchive>(object), out_);
        return archive_levels <= levels_ || fail_too_deep();
    case Shape::nothing:
        out_.put(std::byte{0});
        return true;
    default:
        break;
    }
    // The entries of a multimap are pairs in a list.
    const std::size_t cost = codec.shape == Shape::map && codec.binding->repeats_keys ? 2
                             : codec.layout->nests()                                  ? 1
                                                                                      : 0;
    if (cost > levels_) {
        return fail_too_deep();
    }
    levels_ -= cost;
    bool ok = false;
    if (codec.shape == Shape::described) {
        ok = write_struct(codec, object);
    } else if ((codec.layout->content & has_shared) == 0 || is_in_field_) {
        ok = write_nested(codec, object);
    } else {
        // Deltas and overrides take fields one by one, so each must stand by itself.
        is_in_field_ = true;
        ok = write_apart([&] { return write_nested(codec, object); });
        is_in_field_ = false;
    }
    levels_ += cost;
    return ok;
}

bool ObjectWriter::write_nested(const Codec& codec, const void* object) {
    const Binding& binding = *codec.binding;
    if (binding.view != nullptr) {
        const void* first = nullptr;
        const std::size_t count = binding.view(object, first);
        out_.put_varint(count);
        return write_elements(*codec.parts.front(), first, count);
    }
    switch (codec.shape) {
    case Shape::array:
        return write_elements(*codec.parts.front(), object, binding.length);
    case Shape::tuple:
        for (std::size_t i = 0; i < codec.parts.size(); ++i) {
            if (!write_part(*codec.parts[i], binding.hold(const_cast<void*>(object), i, nullptr))) {
                return failed_in({i});
            }
        }
        return true;
    case Shape::enumeration:
        return write_open_enum(codec, object);
    case Shape::optional:
    case Shape::pointer:
        return codec.is_shared ? write_shared(codec, object) : write_optional(codec, object);
    case Shape::variant: {
        std::size_t index = 0;
        const void* content = binding.held(object, index);
        return content != nullptr ? write_alternative(codec, index, content) : fail(reject("the variant is valueless"));
    }
    default:
        return write_container(codec, object);
    }
}

bool ObjectWriter::write_struct(const Codec& codec, const void* object) {
    if (codec.steps.empty()) {
        out_.put(std::byte{0});
    }
    return std::ranges::all_of(codec.steps, [&](const Step& step) { return write_step(step, object); });
}

bool ObjectWriter::write_through(const Accessor& accessor, const Codec& codec, const void* owner) {
    bool ok = true;
    const Result<void> read =
        accessor.read(owner, shared_.scenes, [&](const void* stored) { ok = write(codec, stored); });
    return read ? ok : fail(read.error());
}

bool ObjectWriter::write_elements(const Codec& element, const void* first, std::size_t count) {
    if ((element.plain || element.only_runs) && element.layout->fixed_depth <= levels_ && count != 0) {
        write_runs(element, first, count);
        return true;
    }
    for (std::size_t i = 0; i < count; ++i) {
        if (!write_part(element, offset_by(first, i * element.binding->size))) {
            return failed_in({i});
        }
    }
    return true;
}

bool ObjectWriter::write_container(const Codec& codec, const void* container) {
    const Binding& binding = *codec.binding;
    std::size_t count = 0;
    binding.for_each(container, [&](const void*, const void*) { ++count; });
    out_.put_varint(count);

    // An entry goes with the entity that its key names, and must take no object along that others lead to.
    const bool may_lose_entries = (codec.layout->content & has_shared) != 0 && codec.shape != Shape::list &&
                                  (codec.layout->element().content & (has_references | has_values)) != 0 &&
                                  (codec.layout->element().content & has_shared) == 0;
    // The numbers of unknown enum values, and so their order, depend on when this program met them.
    const bool may_sort =
        !binding.is_ordered || (codec.shape != Shape::list && codec.layout->element().fixed_size == 0 &&
                                codec.layout->element().kind != Kind::string);
    std::size_t unknown_keys = 0;
    std::vector<std::size_t> starts;
    std::size_t index = 0;
    bool ok = true;
    binding.for_each(container, [&](const void* element, const void* mapped) {
        if (may_sort) {
            starts.push_back(out_.size());
        }
        const auto write_entry = [&] {
            const std::size_t before = unknown_enum_values_;
            const bool has_key = write_part(*codec.parts.front(), element);
            unknown_keys += unknown_enum_values_ != before ? 1 : 0;
            return has_key && (mapped == nullptr || write_part(*codec.parts.back(), mapped));
        };
        if (ok && !(may_lose_entries ? write_apart(write_entry) : write_entry())) {
            ok = failed_in({index});
        }
        ++index;
    });
    if (ok && starts.size() > 1 && (!binding.is_ordered || unknown_keys > 1)) {
        sort_entries(codec.layout->element(), starts, out_);
    }
    return ok;
}

bool ObjectWriter::write_optional(const Codec& codec, const void* holder) {
    std::size_t unused = 0;
    const void* content = codec.binding->held(holder, unused);
    out_.put(content != nullptr);
    if (content == nullptr || codec.shape == Shape::optional) {
        return content == nullptr || write_part(*codec.parts.front(), content);
    }
    pointers_.push_back(content);
    const bool ok = write_pointee(codec, content);
    pointers_.pop_back();
    return ok;
}

std::size_t ObjectWriter::class_of(const Codec& pointer, const void* base) {
    if (is_stand_in(*pointer.type, base)) {
        return pointer.type->derived.size();
    }
    const Layout& variant = inner_layout(pointer.layout->element());
    const std::string name = pointer.type->name_of_derived(base);
    const Field* alternative = name != unknown_alternative ? variant.find_field(name) : nullptr;
    if (alternative == nullptr) {
        fail({ErrorCode::unknown_type, concat(quote(name), " is not a described class derived from ", variant.name)});
        return nowhere;
    }
    return static_cast<std::size_t>(alternative - variant.fields.data());
}

bool ObjectWriter::write_pointee(const Codec& pointer, const void* content) {
    if (pointer.type == nullptr) {
        return write_part(*pointer.parts.front(), content);
    }
    const std::size_t index = class_of(pointer, content);
    if (index == nowhere || levels_ == 0) {
        return index != nowhere && fail_too_deep();
    }
    const auto write_class = [&] {
        return write_alternative(pointer, index, derived_class(*pointer.type, index).from_base(content));
    };
    --levels_;
    // A program that lacks the class cannot look into it.
    const bool ok = pointer.type->is_open ? write_apart(write_class) : write_class();
    ++levels_;
    return ok;
}

bool ObjectWriter::write_open_enum(const Codec& codec, const void* object) {
    const Layout& closed = codec.layout->element();
    ByteReader number{{object, closed.fixed_size}};
    const std::uint64_t bits = read_enum_bits(closed, number);
    const std::string* name = closed.find_enumerator(bits) == nullptr ? codec.spare_values->name_of(bits) : nullptr;
    unknown_enum_values_ += name != nullptr ? 1 : 0;
    out_.put_varint(name != nullptr ? 1 : 0);
    name != nullptr ? out_.put_string(*name) : out_.put_bytes({object, closed.fixed_size});
    return true;
}

bool ObjectWriter::write_alternative(const Codec& codec, std::size_t index, const void* content) {
    out_.put_varint(index);
    return write_part(*codec.parts[index], content) || failed_in({"value"});
}

bool ObjectWriter::write_value(const Value& value) {
    if (std::optional<Fault> fault = find_unloadable(value, levels_, limits_)) {
        fault_ = std::move(*fault);
        return false;
    }
    encode_value(value, out_);
    return true;
}

} // namespace keepsake::detail
