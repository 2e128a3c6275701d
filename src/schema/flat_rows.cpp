#include "schema/flat_rows.hpp"

#include "base/processor.hpp"

#include <keepsake/detail/binding.hpp>

#include <entt/entity/entity.hpp>

#include <algorithm>
#include <array>

namespace keepsake::detail {
namespace {

/// A ByteWriter's place, in registers: any store of a byte would make the compiler read a member again.
class WriteCursor {
public:
    explicit WriteCursor(ByteWriter& out) : out_{out} { aim(0); }
    WriteCursor(const WriteCursor&) = delete;
    WriteCursor& operator=(const WriteCursor&) = delete;
    ~WriteCursor() { out_.advance_to(at_); }

    [[nodiscard]] std::size_t size() const noexcept { return static_cast<std::size_t>(at_ - start_); }

    /// `count` bytes to fill. The `spare` ones after them may be overwritten too.
    std::byte* claim(std::size_t count, std::size_t spare = 0) {
        if (count + spare > static_cast<std::size_t>(end_ - at_)) [[unlikely]] {
            out_.advance_to(at_);
            aim(count + spare);
        }
        return std::exchange(at_, at_ + count);
    }

    void put_varint(std::size_t value) {
        for (; value >= 0x80; value >>= 7) {
            *claim(1) = static_cast<std::byte>(value | 0x80);
        }
        *claim(1) = static_cast<std::byte>(value);
    }

private:
    void aim(std::size_t count) {
        at_ = out_.room(count);
        start_ = at_ - out_.size();
        end_ = at_ + out_.left();
    }

    ByteWriter& out_;
    std::byte* start_ = nullptr;
    std::byte* at_ = nullptr;
    std::byte* end_ = nullptr;
};

// No processor can guess the length of a label or of a short list. So those take a fixed count of moves, which may
// overlap or repeat one another.

void put_text(const std::string& text, WriteCursor& out) {
    const std::size_t size = text.size();
    const char* from = text.data();
    if (size < 8 || size > 32) {
        out.put_varint(size);
        copy_bytes(out.claim(size), from, size);
        return;
    }
    std::byte* to = out.claim(1 + size);
    *to++ = static_cast<std::byte>(size);
    const std::size_t last = size - 8;
    const std::size_t third = (last + 2) / 3;
    for (const std::size_t at : {std::size_t{0}, third, last - third, last}) {
        std::memcpy(to + at, from + at, 8);
    }
}

class VectorWriter {
public:
    explicit VectorWriter(const Codec& vector) noexcept
        : view_{vector.binding->view}, element_{*vector.parts.front()},
          moves_words_{stride_ == word &&
                       (element_.plain || (element_.steps.size() == 1 && element_.steps.front().offset == 0))} {}

    void operator()(const void* vector, WriteCursor& out) const {
        const void* first = nullptr;
        const std::size_t count = view_(vector, first);
        if (!moves_words_ || count > short_list) {
            out.put_varint(count);
            copy_runs(element_, first, count, out.claim(count * row_size_));
            return;
        }
        std::byte* to = out.claim(1 + count * row_size_, short_list * word);
        *to++ = static_cast<std::byte>(count);
        // An empty vector has nothing to read, so the vector itself stands in for its elements.
        const std::array sources{vector, first};
        const void* from = sources[count != 0 ? 1 : 0];
        const std::size_t last = (count - (count != 0 ? 1 : 0)) * word;
        for (std::size_t at = 0; at < short_list * word; at += word, to += row_size_) {
            std::memcpy(to, offset_by(from, std::min(at, last)), word);
        }
    }

private:
    static constexpr std::size_t word = 8;
    static constexpr std::size_t short_list = 8;

    decltype(Binding::view) view_;
    const Codec& element_;
    std::size_t stride_ = element_.binding->size;
    std::size_t row_size_ = element_.layout->fixed_size;
    bool moves_words_;
};

void put_texts(const Codec& vector, const void* field, WriteCursor& out) {
    const void* first = nullptr;
    const std::size_t count = vector.binding->view(field, first);
    out.put_varint(count);
    for (const std::string& text : std::span{static_cast<const std::string*>(first), count}) {
        put_text(text, out);
    }
}

Id own_id(entt::entity handle) noexcept {
    return handle == entt::null ? no_id : Id{entt::to_integral(handle)};
}

void put_own_ids(const void* first, std::size_t stride, std::size_t count, std::byte* to) noexcept {
    for (std::size_t row = 0; row < count; ++row) {
        store_unaligned(to + row * sizeof(Id), own_id(as<entt::entity>(offset_by(first, row * stride))));
    }
}

/// For a string or vector, whose content lies anywhere in a game that has run for a while. Most standard libraries keep
/// its address in the first word; with another, this does no harm.
void prefetch_content(const void* field) noexcept {
    prefetch(load_unaligned<const void*>(field));
}

/// Prefetches the content of a struct's first few strings and vectors.
class HeapFields {
public:
    explicit HeapFields(const Codec& codec) noexcept {
        for (const Step& step : codec.steps) {
            if (step.codec != nullptr && step.codec->shape != Shape::entity && count_ < offsets_.size()) {
                offsets_[count_++] = step.offset;
            }
        }
    }

    void operator()(const void* object) const noexcept {
        for (std::size_t i = 0; i < count_; ++i) {
            prefetch_content(offset_by(object, offsets_[i]));
        }
    }

private:
    std::array<std::size_t, 4> offsets_{};
    std::size_t count_ = 0;
};

/// `stride` bytes lie between one row's `first` and the next.
template <class Announce, class WriteRow>
KEEPSAKE_NOINLINE KEEPSAKE_FLATTEN void write_each(const void* first, std::size_t stride, std::size_t count,
                                                   ByteWriter& writer, std::size_t* ends, Announce announce,
                                                   WriteRow write_row) {
    constexpr std::size_t rows_ahead = 32;
    const std::size_t size = count * stride;
    const std::size_t lead = std::min(rows_ahead * stride, size);
    for (std::size_t at = 0; at < lead; at += stride) {
        announce(offset_by(first, at));
    }
    WriteCursor out{writer};
    for (std::size_t at = 0; at < size; at += stride) {
        if (at + lead < size) {
            announce(offset_by(first, at + lead));
        }
        write_row(offset_by(first, at), out);
        if (ends != nullptr) {
            *ends++ = out.size();
        }
    }
}

void read_vector(const Codec& vector, ByteReader& in, void* field) {
    const Codec& element = *vector.parts.front();
    const std::size_t count = in.count();
    void* first = vector.binding->resize(field, count, vector.factories);
    if (vector.is_vector_of_runs) {
        copy_runs_back(element, in.bytes(count * element.layout->fixed_size).data(), first, count);
        return;
    }
    for (std::string& text : std::span{static_cast<std::string*>(first), count}) {
        text = std::string{in.string().text()};
    }
}

} // namespace

bool is_flat(const Codec& codec, std::size_t levels) noexcept {
    const auto is_flat_step = [levels](const Step& step) {
        const Codec* field = step.codec;
        return field == nullptr || (step.accessor == nullptr && step.opened < levels &&
                                    (field->shape == Shape::string || field->shape == Shape::entity ||
                                     ((field->is_vector_of_runs || field->is_vector_of_strings) &&
                                      1 + step.opened + field->parts.front()->layout->fixed_depth < levels)));
    };
    return !codec.steps.empty() && levels != 0 && codec.layout->fixed_depth <= levels &&
           std::ranges::all_of(codec.steps, is_flat_step);
}

void copy_runs(const Codec& codec, const void* first, std::size_t count, std::byte* to) noexcept {
    const std::size_t stride = codec.binding->size;
    if (codec.plain || count == 0) {
        copy_bytes(to, first, count * stride);
        return;
    }
    for (const Step& run : codec.steps) {
        copy_strided(to, codec.layout->fixed_size, offset_by(first, run.offset), stride, run.size, count);
        to += run.size;
    }
}

KEEPSAKE_FLATTEN void write_flat_rows(const Codec& codec, const void* first, std::size_t count,
                                      const FunctionRef<Id(entt::entity)>* id_of, ByteWriter& out, std::size_t* ends) {
    const std::size_t stride = codec.binding->size;
    // A struct of one field needs no loop over its fields.
    if (const Step& only = codec.steps.front(); codec.steps.size() == 1 && only.codec != nullptr) {
        const void* fields = offset_by(first, only.offset);
        const auto announce = [](const void* field) { prefetch_content(field); };
        if (only.codec->shape == Shape::string) {
            write_each(fields, stride, count, out, ends, announce,
                       [](const void* field, WriteCursor& to) { put_text(as<std::string>(field), to); });
            return;
        }
        if (only.codec->is_vector_of_runs) {
            write_each(fields, stride, count, out, ends, announce, VectorWriter{*only.codec});
            return;
        }
        if (only.codec->shape == Shape::entity && id_of == nullptr && ends == nullptr) {
            std::byte* to = out.claim(count * sizeof(Id));
            // With a constant stride the compiler makes vector code of it.
            stride == sizeof(entt::entity) ? put_own_ids(fields, sizeof(entt::entity), count, to)
                                           : put_own_ids(fields, stride, count, to);
            return;
        }
    }
    write_each(first, stride, count, out, ends, HeapFields{codec},
               [id_of, steps = std::span{codec.steps}](const void* object, WriteCursor& to) {
                   for (const Step& step : steps) {
                       const void* field = offset_by(object, step.offset);
                       if (step.codec == nullptr) {
                           copy_bytes(to.claim(step.size), field, step.size);
                       } else if (step.codec->shape == Shape::string) {
                           put_text(as<std::string>(field), to);
                       } else if (step.codec->shape == Shape::entity) {
                           const entt::entity handle = as<entt::entity>(field);
                           store_unaligned(to.claim(sizeof(Id)), id_of == nullptr || handle == entt::null
                                                                     ? own_id(handle)
                                                                     : (*id_of)(handle));
                       } else if (step.codec->is_vector_of_strings) {
                           put_texts(*step.codec, field, to);
                       } else {
                           VectorWriter{*step.codec}(field, to);
                       }
                   }
               });
}

void copy_runs_back(const Codec& codec, const std::byte* from, void* first, std::size_t count) noexcept {
    const std::size_t stride = codec.binding->size;
    if (codec.plain || count == 0) {
        copy_bytes(first, from, count * stride);
        return;
    }
    for (const Step& run : codec.steps) {
        copy_strided(offset_by(first, run.offset), stride, from, codec.layout->fixed_size, run.size, count);
        from += run.size;
    }
}

KEEPSAKE_FLATTEN void read_flat_rows(const Codec& codec, ByteView rows, void* first, std::size_t count,
                                     FunctionRef<entt::entity(Id)> handle_of) {
    const std::size_t stride = codec.binding->size;
    if (codec.only_runs) {
        // In blocks, which stay in cache from one run to the next.
        constexpr std::size_t block = 128;
        for (std::size_t row = 0; row < count; row += block) {
            copy_runs_back(codec, &rows[row * codec.layout->fixed_size], offset_by(first, row * stride),
                           std::min(block, count - row));
        }
        return;
    }
    ByteReader in{rows};
    const std::span steps{codec.steps};
    for (std::size_t row = 0; row < count; ++row) {
        prefetch(in.position(), 1024);
        for (const Step& step : steps) {
            void* field = offset_by(first, row * stride + step.offset);
            if (step.codec == nullptr) {
                const ByteView run = in.bytes(step.size);
                copy_bytes(field, run.data(), run.size());
            } else if (step.codec->shape == Shape::string) {
                as<std::string>(field) = std::string{in.string().text()};
            } else if (step.codec->shape == Shape::entity) {
                const auto id = in.get<Id>();
                as<entt::entity>(field) = id == no_id ? entt::entity{entt::null} : handle_of(id);
            } else {
                read_vector(*step.codec, in, field);
            }
        }
    }
}

} // namespace keepsake::detail
