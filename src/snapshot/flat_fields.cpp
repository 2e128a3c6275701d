#include "snapshot/flat_fields.hpp"

#include "snapshot/row_check.hpp"

#include <algorithm>
#include <set>

namespace keepsake::detail {
namespace {

/// A short description can nest structs so as to have billions of leaves. The packed format fixes these numbers.
constexpr std::size_t most_flat_fields = 256;
constexpr std::size_t deepest_flat_field = 8;

void add_differences(const Value& before, const Value& after, FieldPath& path, FieldPaths& found) {
    const auto visit = [&](const std::string& key, const Value* left, const Value* right) {
        path.push_back(key);
        if (left != nullptr && right != nullptr && left->kind() == Value::Kind::object &&
            right->kind() == Value::Kind::object && path.size() < deepest_flat_field) {
            add_differences(*left, *right, path, found);
        } else if (left == nullptr || right == nullptr || *left != *right) {
            found.push_back(path);
        }
        path.pop_back();
    };
    for (const auto& [key, member] : *after.get_if<Value::Object>()) {
        visit(key, before.find(key), &member);
    }
    for (const auto& [key, member] : *before.get_if<Value::Object>()) {
        if (!after.contains(key)) {
            visit(key, &member, nullptr);
        }
    }
}

} // namespace

const Value* find_field(const Value& value, const FieldPath& path) {
    const Value* found = &value;
    for (const std::string& key : path) {
        found = found != nullptr ? found->find(key) : nullptr;
    }
    return found;
}

void set_field(Value& value, const FieldPath& path, const Value* field) {
    Value* holder = &value;
    for (const std::string& key : path) {
        if (field == nullptr && (&key == &path.back() || !holder->contains(key))) {
            holder->erase(key);
            return;
        }
        if (holder->kind() != Value::Kind::object) {
            *holder = Value::Object{};
        }
        holder = &(*holder)[key];
    }
    *holder = *field;
}

FieldPaths differing_fields(const Value& before, const Value& after) {
    FieldPaths found;
    FieldPath path;
    add_differences(before, after, path, found);
    return found;
}

FlatFields::FlatFields(const Layout& root) {
    if (FieldPath path; root.kind == Kind::structure && !open(root, path, true)) {
        flat_fields_.clear();
        offset_ = 0;
        open(root, path = {}, false);
    }
}

bool FlatFields::open(const Layout& layout, FieldPath& path, bool nested) {
    for (const Field& field : layout.fields) {
        path.push_back(field.key);
        if (!nested || field.layout->kind != Kind::structure || field.layout->is_tag()) {
            flat_fields_.push_back({path, field.layout, offset_});
            offset_ += field.layout->fixed_size;
        } else if (path.size() == deepest_flat_field || !open(*field.layout, path, true)) {
            return false;
        }
        if (nested && flat_fields_.size() > most_flat_fields) {
            return false;
        }
        path.pop_back();
    }
    return true;
}

const FlatFields::Mask& FlatFields::mask_of(const FieldPaths& paths) const {
    Mask& mask = masks_[paths];
    if (mask.empty()) {
        const std::set<FieldPath> chosen{paths.begin(), paths.end()};
        for (const FlatField& leaf : flat_fields_) {
            mask.push_back(paths.empty() || chosen.contains(leaf.path) ? 1 : 0);
        }
    }
    return mask;
}

FieldPaths FlatFields::paths_of(const Mask& mask) const {
    FieldPaths paths;
    for (std::size_t i = 0; i < size(); ++i) {
        if (mask[i] != 0) {
            paths.push_back(flat_fields_[i].path);
        }
    }
    return paths;
}

void FlatFields::split(ByteView row, const Mask* held, std::vector<ByteView>& parts) const {
    parts.resize(size());
    ByteReader in{row};
    for (std::size_t i = 0; i < size(); ++i) {
        const std::byte* start = in.position();
        if (const Layout& layout = *flat_fields_[i].layout; held == nullptr || (*held)[i] != 0) {
            layout.fixed_size != 0 ? static_cast<void>(in.bytes(layout.fixed_size)) : skip_part(layout, in);
        }
        parts[i] = in.since(start);
    }
}

} // namespace keepsake::detail
