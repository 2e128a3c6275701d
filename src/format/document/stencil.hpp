#pragma once

#include "base/byte_io.hpp"
#include "layout/layout.hpp"

#include <vector>

namespace keepsake::detail {

/// The keys and brackets of a struct and of those nested in it, which are the same for each row. They are cut into the
/// pieces that come before each value, and the one after the last.
class Stencil {
public:
    struct Piece {
        std::size_t offset = 0;
        std::size_t size = 0;
        /// Of the value that follows; null for the last piece.
        const Layout* value = nullptr;
    };

    /// For a writer that does not indent.
    template <class Writer>
    Stencil(const Layout& layout, const Writer& like) {
        {
            ByteWriter bytes{text_};
            Writer out = like.lone_value(bytes);
            cut(layout, out);
            end_piece(nullptr, out.size());
        }
        text_.resize(text_.size() + short_piece);
    }

    [[nodiscard]] const std::vector<Piece>& pieces() const noexcept { return pieces_; }

    void put(const Piece& piece, ByteWriter& out) const {
        std::byte* to = out.room(piece.size + short_piece);
        std::memcpy(to, &text_[piece.offset], short_piece);
        if (piece.size > short_piece) [[unlikely]] {
            std::memcpy(to, &text_[piece.offset], piece.size);
        }
        out.advance_to(to + piece.size);
    }

private:
    /// This much is copied whatever the size, which spares a branch on it.
    static constexpr std::size_t short_piece = 32;

    template <class Writer>
    void cut(const Layout& layout, Writer& out) {
        if (layout.kind != Kind::structure || layout.fields.empty()) {
            end_piece(&layout, out.size());
            out.null();
            start_ = out.size();
            return;
        }
        out.begin_object(layout.fields.size());
        for (const Field& field : layout.fields) {
            out.key(field.key);
            cut(*field.layout, out);
        }
        out.end_object();
    }

    void end_piece(const Layout* value, std::size_t end) { pieces_.push_back({start_, end - start_, value}); }

    Bytes text_;
    std::vector<Piece> pieces_;
    std::size_t start_ = 0;
};

} // namespace keepsake::detail
