#include "base/byte_edits.hpp"

#include "base/differences.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace keepsake::detail {

namespace {

struct ByteEdit {
    std::uint64_t kept = 0;
    std::uint64_t dropped = 0;
    ByteView put;
};

ByteEdit read_byte_edit(ByteReader& in) noexcept {
    return {in.varint(), in.varint(), in.string()};
}

/// Joins neighbouring steps into as few edits as they make.
class EditWriter {
public:
    void keep(std::uint64_t count) {
        if (count != 0) {
            flush();
            kept_ += count;
        }
    }
    void replace(std::uint64_t dropped, ByteView put) {
        dropped_ += dropped;
        put_.insert(put_.end(), put.begin(), put.end());
    }
    [[nodiscard]] std::size_t size() const noexcept { return out_.size() + put_.size(); }
    [[nodiscard]] Bytes finish() {
        flush();
        return to_bytes(out_.since(0));
    }

private:
    void flush() {
        if (dropped_ != 0 || !put_.empty()) {
            out_.put_varint(std::exchange(kept_, 0));
            out_.put_varint(std::exchange(dropped_, 0));
            out_.put_string(put_);
            put_.clear();
        }
    }

    Bytes bytes_;
    ByteWriter out_{bytes_};
    std::uint64_t kept_ = 0;
    std::uint64_t dropped_ = 0;
    Bytes put_;
};

/// Where two runs that differ at their start agree again, and for how long.
struct Meeting {
    std::size_t before = 0;
    std::size_t after = 0;
    std::size_t length = 0;
};

/// Looks for the next meeting in ever larger windows, so that the search costs about as much as it passes over.
class MeetingFinder {
public:
    /// At the end of both if there is none within about `reach` bytes of `after`.
    Meeting next(ByteView before, ByteView after, std::size_t reach) {
        before_ = before;
        after_ = after;
        best_ = {};
        // Bytes were overwritten, or all that came or went did so here, or else the content has to say.
        const std::size_t shorter = std::min(before.size(), after.size());
        for (std::size_t window = 64; best_.length == 0; window *= 4) {
            try_in_step(0, 0, window);
            if (before.size() != after.size() && after.size() - shorter <= reach) {
                try_in_step(before.size() - shorter, after.size() - shorter, window);
            }
            if (window <= widest_search && best_.length < 4 * gram) {
                try_by_content(window);
            }
            if (window >= std::min(reach, after.size()) && (window >= before.size() || window >= widest_search)) {
                break;
            }
        }
        return best_.length != 0 ? best_ : Meeting{before.size(), after.size(), 0};
    }

private:
    /// So many bytes must agree.
    static constexpr std::size_t gram = 16;
    static constexpr std::size_t widest_search = std::size_t{1} << 18;

    bool offer(std::size_t left, std::size_t right) {
        if (!same_bytes(before_.data() + left, after_.data() + right, gram)) {
            return false;
        }
        for (; left != 0 && right != 0 && before_.data()[left - 1] == after_.data()[right - 1]; --left) {
            --right;
        }
        const Meeting found{left, right, common_start(before_.subspan(left), after_.subspan(right))};
        if (best_.length == 0 || found.length + best_.after > best_.length + found.after) {
            best_ = found;
        }
        return true;
    }

    void try_in_step(std::size_t left, std::size_t right, std::size_t window) {
        const std::size_t end = std::min({before_.size() - left, after_.size() - right, window});
        for (std::size_t at = 0; at + gram <= end && !offer(left + at, right + at);) {
            at += gram / 2;
        }
    }

    void try_by_content(std::size_t window) {
        const int bits = static_cast<int>(std::bit_width(window / gram));
        const auto slot_of = [&](const std::byte* at) {
            constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
            const std::uint64_t mixed =
                (load_unaligned<std::uint64_t>(at) * odd + load_unaligned<std::uint64_t>(at + 8)) * odd;
            return static_cast<std::size_t>(mixed >> (64 - bits));
        };
        places_.assign(std::size_t{1} << bits, 0);
        for (std::size_t count = std::min(before_.size(), window) / gram; count != 0; --count) {
            places_[slot_of(before_.data() + (count - 1) * gram)] = static_cast<std::uint32_t>(count);
        }
        for (std::size_t at = 0; at + gram <= std::min(after_.size(), window); ++at) {
            if (const std::size_t place = places_[slot_of(after_.data() + at)];
                place != 0 && offer((place - 1) * gram, at)) {
                return;
            }
        }
    }

    ByteView before_;
    ByteView after_;
    Meeting best_;
    /// By its hash, the number of a gram of `before`, from 1.
    std::vector<std::uint32_t> places_;
};

} // namespace

std::optional<Bytes> find_edits(ByteView before, ByteView after, std::size_t most) {
    EditWriter edits;
    MeetingFinder finder;
    for (Meeting met{0, 0, common_start(before, after)};; met = finder.next(before, after, most - edits.size())) {
        if (edits.size() + met.after > most) {
            return std::nullopt;
        }
        edits.replace(met.before, after.first(met.after));
        edits.keep(met.length);
        before = before.subspan(met.before + met.length);
        after = after.subspan(met.after + met.length);
        if (edits.size() > most) {
            return std::nullopt;
        }
        if (before.empty() && after.empty()) {
            return edits.finish();
        }
    }
}

bool edits_fit(ByteView edits, std::uint64_t size) noexcept {
    ByteReader in{edits};
    while (in.left() != 0) {
        const ByteEdit edit = read_byte_edit(in);
        if (edit.kept > size || edit.dropped > size - edit.kept) {
            return false;
        }
        size -= edit.kept + edit.dropped;
    }
    return in.ok();
}

void write_edited(ByteView before, ByteView edits, ByteWriter& out) {
    ByteReader old{before};
    for (ByteReader in{edits}; in.left() != 0;) {
        const ByteEdit edit = read_byte_edit(in);
        out.put_bytes(old.bytes(edit.kept));
        old.bytes(edit.dropped);
        out.put_bytes(edit.put);
    }
    out.put_bytes(old.bytes(old.left()));
}

Bytes edited(ByteView before, ByteView edits) {
    Bytes after;
    {
        ByteWriter out{after};
        out.expect(before.size() + edits.size());
        write_edited(before, edits, out);
    }
    return after;
}

bool edit_in_place(std::span<std::byte> bytes, ByteView edits) noexcept {
    for (ByteReader in{edits}; in.left() != 0;) {
        if (const ByteEdit edit = read_byte_edit(in); edit.dropped != edit.put.size()) {
            return false;
        }
    }
    std::byte* at = bytes.data();
    for (ByteReader in{edits}; in.left() != 0;) {
        const ByteEdit edit = read_byte_edit(in);
        at = std::ranges::copy(edit.put, at + edit.kept).out;
    }
    return true;
}

Bytes reversed_edits(ByteView before, ByteView edits) {
    EditWriter back;
    ByteReader old{before};
    for (ByteReader in{edits}; in.left() != 0;) {
        const ByteEdit edit = read_byte_edit(in);
        back.keep(old.bytes(edit.kept).size());
        back.replace(edit.put.size(), old.bytes(edit.dropped));
    }
    return back.finish();
}

Bytes joined_edits(ByteView first, ByteView second) {
    EditWriter both;
    ByteReader earlier{first};
    ByteEdit current;
    // Goes over bytes of what the first edits give.
    const auto pass = [&](std::uint64_t count, bool keeps) {
        while (count != 0) {
            if (current.kept == 0 && current.dropped == 0 && current.put.empty()) {
                current = earlier.left() != 0 ? read_byte_edit(earlier) : ByteEdit{count, 0, {}};
            }
            const std::uint64_t old = std::min(count, current.kept);
            keeps ? both.keep(old) : both.replace(old, {});
            count -= old;
            current.kept -= old;
            if (current.kept == 0) {
                const auto put = static_cast<std::size_t>(std::min<std::uint64_t>(count, current.put.size()));
                both.replace(std::exchange(current.dropped, 0), current.put.first(keeps ? put : 0));
                current.put = current.put.subspan(put);
                count -= put;
            }
        }
    };
    for (ByteReader in{second}; in.left() != 0;) {
        const ByteEdit edit = read_byte_edit(in);
        pass(edit.kept, true);
        pass(edit.dropped, false);
        both.replace(0, edit.put);
    }
    for (bool more = true; more; current = read_byte_edit(earlier)) {
        both.keep(current.kept);
        both.replace(current.dropped, current.put);
        more = earlier.left() != 0;
    }
    return both.finish();
}

} // namespace keepsake::detail
