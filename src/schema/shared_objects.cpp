#include "schema/shared_objects.hpp"

#include "base/text.hpp"
#include "base/unwind.hpp"
#include "schema/object_writer.hpp"

#include <entt/entity/entity.hpp>

namespace keepsake::detail {

std::uint64_t SharedKeys::key_of(const SharedObject& object) {
    if (const auto known = by_address_.find({object.object, object.codec}); known != by_address_.end()) {
        const std::weak_ptr<void>& owner = by_key_.at(known->second).owner;
        // Else another object has the address now.
        if (!owner.expired() || !(owner.owner_before(object.owner) || object.owner.owner_before(owner))) {
            return known->second;
        }
    }
    if (outer_ != nullptr) {
        return outer_->key_of(object);
    }
    const auto unbound = by_address_.find({object.object, nullptr});
    const std::uint64_t key = unbound != by_address_.end() && !by_key_.at(unbound->second).owner.expired()
                                  ? unbound->second
                                  : new_shared_key();
    bind(key, object);
    return key;
}

std::uint64_t SharedKeys::key_at(const void* object) const {
    for (auto at = by_address_.lower_bound({object, nullptr}); at != by_address_.end() && at->first.first == object;
         ++at) {
        if (!by_key_.at(at->second).owner.expired()) {
            return at->second;
        }
    }
    return 0;
}

SharedObject SharedKeys::find(std::uint64_t key) const {
    const auto found = by_key_.find(key);
    return found != by_key_.end() ? SharedObject{found->second, found->second.owner.lock()} : SharedObject{};
}

std::vector<SharedObject> SharedKeys::all() const {
    std::vector<SharedObject> objects;
    for (const auto& [key, entry] : by_key_) {
        if (std::shared_ptr<void> owner = entry.owner.lock(); owner && entry.codec != nullptr) {
            objects.push_back({entry, std::move(owner)});
        }
    }
    return objects;
}

void SharedKeys::bind(std::uint64_t key, const SharedObject& object) {
    const auto forget_address = [&](std::uint64_t of, const Entry& entry) {
        if (const auto known = by_address_.find({entry.object, entry.codec});
            known != by_address_.end() && known->second == of) {
            by_address_.erase(known);
        }
    };
    if (by_key_.size() >= sweep_at_) {
        std::erase_if(by_key_, [&](const auto& entry) {
            const bool is_dead = entry.second.owner.expired();
            if (is_dead) {
                forget_address(entry.first, entry.second);
            }
            return is_dead;
        });
        sweep_at_ = 2 * by_key_.size() + 64;
    }
    Entry& entry = by_key_[key];
    forget_address(key, entry);
    entry = {object, object.owner};
    by_address_[{object.object, object.codec}] = key;
}

void SharedKeys::pass_out() const {
    for (const auto& [key, entry] : by_key_) {
        outer_->bind(key, {entry, entry.owner.lock()});
    }
}

SharedArrival::~SharedArrival() {
    for (const SharedObject& made : made_) {
        static_cast<void>(attempt([&] { made.codec->binding->move(made.object, blanks_.at(made.codec).object); }));
    }
}

SharedObject SharedArrival::find(std::uint64_t key, FunctionRef<bool(const Pointee&)> is_wanted) {
    if (const auto known = entries_.find(key); known != entries_.end()) {
        return known->second.object;
    }
    SharedObject live = live_ != nullptr ? live_->find(key) : SharedObject{};
    if (!live.owner || !is_wanted(live)) {
        return {};
    }
    entries_.emplace(key, Entry{live, true, true});
    return live;
}

SharedObject SharedArrival::add(std::uint64_t key, Make make) {
    SharedObject object = make();
    if ((object.codec->layout->content & has_shared) != 0 && object.codec->binding->move != nullptr) {
        if (!blanks_.contains(object.codec)) {
            blanks_.emplace(object.codec, make());
        }
        made_.push_back(object);
    }
    if (key != 0) {
        entries_.emplace(key, Entry{object});
        keys_.bind(key, object);
    }
    return object;
}

Bytes SharedArrival::content_of(const Pointee& object) {
    Bytes bytes;
    ByteWriter out{bytes};
    const Limits limits{.max_nesting = 4 * Limits{}.max_nesting};
    const auto id_of = [](entt::entity handle) { return Id{entt::to_integral(handle)}; };
    ObjectWriter writer{out, id_of, keys_, limits};
    writer.write_only_keys();
    static_cast<void>(writer.write(*object.codec, object.object));
    return to_bytes(out.since(0));
}

SharedArrival::Outcome SharedArrival::fill(std::uint64_t key, Make make, FunctionRef<bool(void*)> read) {
    // A reference to an element of this map lasts while `read` adds others.
    Entry& entry = entries_.at(key);
    if (!std::exchange(entry.is_filled, true)) {
        return read(entry.object.object) ? Outcome::taken : Outcome::refused;
    }
    SharedObject copy = make();
    if (!read(copy.object)) {
        return Outcome::refused;
    }
    if (spares_all_) {
        return Outcome::taken;
    }
    if (!entry.content) {
        entry.content = content_of(entry.object);
    }
    const Bytes content = content_of(copy);
    if (content == *entry.content) {
        return Outcome::taken;
    }
    if (entry.is_live && !entry.update.owner) {
        entry.update = std::move(copy);
        return Outcome::taken;
    }
    return entry.is_live && content == content_of(entry.update) ? Outcome::taken : Outcome::in_conflict;
}

void SharedArrival::update(std::uint64_t key, const Pointee& live, const Pointee& copy) const {
    const Codec& codec = *copy.codec;
    if (spared_ == nullptr || !spared_->contains(key)) {
        return move_described(codec, live.object, copy.object);
    }
    const std::vector<std::string>& spared = spared_->at(key);
    if (codec.shape != Shape::described && !contains(spared, "")) {
        move_described(codec, live.object, copy.object);
    }
    for (std::size_t field = 0; field < codec.fields.size(); ++field) {
        if (!contains(spared, codec.layout->fields[field].key)) {
            move_step(codec.fields[field], live.object, copy.object);
        }
    }
}

void SharedArrival::commit() {
    made_.clear();
    if (live_ != nullptr) {
        keys_.pass_out();
    }
    for (auto& [key, entry] : entries_) {
        if (const SharedObject copy = std::exchange(entry.update, {}); copy.owner) {
            entry.content.reset();
            update(key, entry.object, copy);
        }
    }
}

} // namespace keepsake::detail
