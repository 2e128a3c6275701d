#pragma once

#include "schema/codec.hpp"
#include "snapshot/shared_keys.hpp"

#include <map>
#include <memory>
#include <unordered_map>

namespace keepsake::detail {

// A shared object lies whole in each field that leads to it, under a key. So every row stands by itself, and whatever
// filters, compares or migrates rows needs to know nothing of sharing. Only the way between rows and objects does.

/// An object as the class that it really is.
struct Pointee {
    const Codec* codec = nullptr;
    void* object = nullptr;
    /// For a stand-in: its base class, and itself as that.
    const TypeDescription* base_type = nullptr;
    void* base = nullptr;
};

struct SharedObject : Pointee {
    /// Null for none.
    std::shared_ptr<void> owner = {};
};

/// Which of a scene's shared objects has which key. It keeps none of them alive.
class SharedKeys {
public:
    /// `outer` has the keys of the objects that this lacks.
    explicit SharedKeys(SharedKeys* outer = nullptr) noexcept
        : scenes{outer != nullptr ? outer->scenes : ConverterScenes{}}, outer_{outer} {}

    [[nodiscard]] bool empty() const noexcept { return by_key_.empty(); }
    /// A new one if it has none. An object that was bound without its codec gets that now.
    [[nodiscard]] std::uint64_t key_of(const SharedObject& object);
    /// Of the live object at this address; 0 if it has none.
    [[nodiscard]] std::uint64_t key_at(const void* object) const;
    [[nodiscard]] SharedObject find(std::uint64_t key) const;
    /// All that are alive and have their codec, in no order.
    [[nodiscard]] std::vector<SharedObject> all() const;
    /// Takes the key from any other object.
    void bind(std::uint64_t key, const SharedObject& object);
    /// Binds all of its own in the outer one.
    void pass_out() const;

    /// Where the objects live. Every way between rows and objects has the keys at hand, and so has these.
    ConverterScenes scenes;

private:
    struct Entry : Pointee {
        std::weak_ptr<void> owner;
    };

    SharedKeys* outer_;
    std::unordered_map<std::uint64_t, Entry> by_key_;
    std::map<std::pair<const void*, const Codec*>, std::uint64_t> by_address_;
    /// The size at which the dead are next swept out.
    std::size_t sweep_at_ = 64;
};

/// The shared objects of rows that are being read. Until commit(), no object that was there has changed.
class SharedArrival {
public:
    using Make = FunctionRef<SharedObject()>;

    /// An object whose key `live` knows stays the same object. With null all are new.
    explicit SharedArrival(SharedKeys* live) noexcept : live_{live}, keys_{live} {}
    /// All are new, and converters get these scenes.
    explicit SharedArrival(const ConverterScenes& scenes) noexcept : SharedArrival{nullptr} { keys_.scenes = scenes; }
    SharedArrival(const SharedArrival&) = delete;
    SharedArrival& operator=(const SharedArrival&) = delete;
    /// Without a commit it empties the new objects, whose cycles would keep them for ever.
    ~SharedArrival();

    /// The keys of the new objects, and through it those of the others.
    [[nodiscard]] SharedKeys& keys() noexcept { return keys_; }
    /// From now on every object is new, and forgets its key.
    void keep_apart() noexcept { live_ = nullptr; }

    /// The object of a key, if it is known. `is_wanted` may pass over a live one.
    [[nodiscard]] SharedObject find(std::uint64_t key, FunctionRef<bool(const Pointee&)> is_wanted);
    /// A new one for a key that has none.
    [[nodiscard]] SharedObject add(std::uint64_t key, Make make);

    enum class Outcome : std::uint8_t { taken, refused, in_conflict };
    /// Reads one of the copies that the rows have of an object. Of those that differ from a live object the first
    /// counts.
    Outcome fill(std::uint64_t key, Make make, FunctionRef<bool(void*)> read);

    /// A live object keeps these fields, whatever the rows say. The map must last until commit().
    void spare(const SharedFields& fields) noexcept { spared_ = &fields; }
    /// A live object keeps all its fields, and a new one those of its first copy, without a word.
    void spare_all() noexcept { spares_all_ = true; }

    /// Writes the live objects that differ, and gives the new ones their keys.
    void commit();

private:
    struct Entry {
        SharedObject object;
        bool is_live = false;
        bool is_filled = false;
        /// What the object holds, with no more than the keys of other shared ones.
        std::optional<Bytes> content = {};
        SharedObject update = {};
    };

    [[nodiscard]] Bytes content_of(const Pointee& object);
    void update(std::uint64_t key, const Pointee& live, const Pointee& copy) const;

    SharedKeys* live_;
    SharedKeys keys_;
    const SharedFields* spared_ = nullptr;
    bool spares_all_ = false;
    std::unordered_map<std::uint64_t, Entry> entries_;
    /// The new ones that could be on a cycle.
    std::vector<SharedObject> made_;
    /// A default-made object of each class, to empty others with.
    std::map<const Codec*, SharedObject> blanks_;
};

} // namespace keepsake::detail
