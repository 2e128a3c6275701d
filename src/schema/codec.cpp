#include "schema/codec.hpp"

#include <set>

namespace keepsake::detail {

namespace {

bool uses_setter(const Step& step) {
    return step.accessor != nullptr && step.accessor->copies_through_setter();
}

/// A setter may judge by another field, which still has its old value the first time round.
bool run_setters(const Codec& codec, void* to, void* from) {
    bool accepted = true;
    for (int round = 0; round < 2; ++round) {
        accepted = true;
        for (const Step& step : codec.steps) {
            accepted =
                (!uses_setter(step) || step.accessor->move(offset_by(to, step.offset), offset_by(from, step.offset))) &&
                accepted;
        }
    }
    return accepted;
}

} // namespace

bool any_within(const Codec& codec, bool (*holds)(const Codec&)) {
    std::set<const Codec*> seen;
    for (std::vector<const Codec*> pending{&codec}; !pending.empty();) {
        const Codec* next = pending.back();
        pending.pop_back();
        if (!seen.insert(next).second) {
            continue;
        }
        if (holds(*next)) {
            return true;
        }
        pending.insert(pending.end(), next->parts.begin(), next->parts.end());
        for (const Step& field : next->fields) {
            pending.push_back(field.codec);
        }
    }
    return false;
}

void move_step(const Step& step, void* to, void* from) {
    void* target = offset_by(to, step.offset);
    void* source = offset_by(from, step.offset);
    if (step.accessor != nullptr) {
        step.accessor->move(target, source);
    } else if (step.codec != nullptr) {
        move_described(*step.codec, target, source);
    } else {
        copy_bytes(target, source, step.size);
    }
}

void move_described(const Codec& codec, void* to, void* from) {
    if (codec.plain) {
        copy_bytes(to, from, codec.binding->size);
    } else if (codec.shape == Shape::described && (run_setters(codec, to, from) || codec.binding->move == nullptr)) {
        for (const Step& step : codec.steps) {
            if (!uses_setter(step)) {
                move_step(step, to, from);
            }
        }
    } else if (codec.shape == Shape::array) {
        const Codec& element = *codec.parts.front();
        for (std::size_t offset = 0; offset < codec.binding->size; offset += element.binding->size) {
            move_described(element, offset_by(to, offset), offset_by(from, offset));
        }
    } else {
        codec.binding->move(to, from);
    }
}

void move_unsaved(const Codec& codec, void* to, void* from) {
    move_described(codec, from, to);
    codec.binding->move(to, from);
}

} // namespace keepsake::detail
