#include "base/byte_io.hpp"
#include "base/checksum.hpp"
#include "base/text.hpp"
#include "seal/envelope.hpp"
#include "seal/start_sodium.hpp"
#include "store/damage.hpp"

#include <keepsake/seal.hpp>

#include <algorithm>

namespace keepsake {
namespace {

using namespace detail;

static_assert(Envelope::tag_size == crypto_aead_xchacha20poly1305_ietf_ABYTES);
static_assert(sizeof(Nonce) == crypto_aead_xchacha20poly1305_ietf_NPUBBYTES);
static_assert(sizeof(SealKey::Array) == crypto_kdf_KEYBYTES);

enum class Part : unsigned char { header, body };
using Tag = std::array<unsigned char, Envelope::tag_size>;

const unsigned char* raw(const std::byte* bytes) {
    return reinterpret_cast<const unsigned char*>(bytes);
}

unsigned char* raw(std::byte* bytes) {
    return reinterpret_cast<unsigned char*>(bytes);
}

SealKey::Array derive(const SealKey& key, std::uint64_t purpose) {
    SealKey::Array derived{};
    crypto_kdf_derive_from_key(derived.data(), derived.size(), purpose, "keepsake", key.bytes().data());
    return derived;
}

Error sealed_with_another_key() {
    return {ErrorCode::wrong_key, "the save is sealed with another key"};
}

Nonce nonce_of(const Envelope& envelope, Part part) {
    Nonce nonce = envelope.nonce;
    nonce.back() ^= static_cast<unsigned char>(part);
    return nonce;
}

/// Each tag covers the preamble, whose nonce is random, so parts of different saves cannot be put together.
class SodiumSealer final : public Sealer {
public:
    SodiumSealer(const SealKey& key, SealKind kind)
        : kind_{kind}, signing_key_{derive(key, 1)}, encryption_key_{derive(key, 2)},
          key_id_{load_unaligned<KeyId>(derive(key, 3).data())} {}

    Result<Bytes> seal(ByteView save) const override {
        const auto header_size = static_cast<std::size_t>(std::min<std::uint64_t>(size_to_inspect(save), save.size()));
        Envelope envelope{kind_, header_size, save.size() - header_size, key_id_};
        randombytes_buf(envelope.nonce.data(), envelope.nonce.size());
        Bytes sealed = envelope.encode();
        sealed.reserve(static_cast<std::size_t>(envelope.file_size()));
        append_part(envelope, Part::header, save.first(header_size), sealed);
        append_part(envelope, Part::body, save.subspan(header_size), sealed);
        return sealed;
    }

    Result<Bytes> unseal(ByteView sealed) const override { return open(sealed, Part::body); }
    Result<Bytes> unseal_header(ByteView start) const override { return open(start, Part::header); }

    Result<Bytes> unseal_unverified(ByteView sealed) const override {
        const Result<Envelope> envelope = Envelope::decode_mended(sealed);
        if (!envelope) {
            return unseal(sealed);
        }
        if (envelope->key_id != key_id_) {
            return sealed_with_another_key();
        }
        Bytes save;
        ByteReader in{sealed};
        const auto take = [&](std::uint64_t count) { return in.bytes(std::min<std::uint64_t>(count, in.left())); };
        take(Envelope::size);
        for (const Part part : {Part::header, Part::body}) {
            const ByteView content = take(part == Part::header ? envelope->header_size : envelope->body_size);
            take(Envelope::trailer_size);
            save.insert(save.end(), content.begin(), content.end());
            if (envelope->kind == SealKind::encrypted && !content.empty()) {
                // The cipher's key stream, whose block 0 went into the tag.
                crypto_stream_xchacha20_xor_ic(raw(save.data() + (save.size() - content.size())), raw(content.data()),
                                               content.size(), nonce_of(*envelope, part).data(), 1,
                                               encryption_key_.data());
            }
        }
        return save;
    }

    [[nodiscard]] std::uint64_t header_size(ByteView start) const override {
        if (!is_sealed(start)) {
            return std::max<std::uint64_t>(size_to_inspect(start), Envelope::size); // To tell whether it is a save.
        }
        const Result<Envelope> envelope = Envelope::decode(start);
        return envelope ? envelope->body_offset() : Envelope::size;
    }

private:
    [[nodiscard]] Tag sign(ByteView preamble, Part part, ByteView content) const {
        Tag tag{};
        crypto_generichash_state state;
        crypto_generichash_init(&state, signing_key_.data(), signing_key_.size(), tag.size());
        for (const ByteView piece : {preamble, ByteView{&part, 1}, content}) {
            crypto_generichash_update(&state, raw(piece.data()), piece.size());
        }
        crypto_generichash_final(&state, tag.data(), tag.size());
        return tag;
    }

    void append_part(const Envelope& envelope, Part part, ByteView content, Bytes& sealed) const {
        const std::size_t offset = sealed.size();
        sealed.resize(offset + content.size() + Envelope::trailer_size);
        const ByteView preamble{sealed.data(), Envelope::size};
        std::byte* const stored = sealed.data() + offset;
        if (envelope.kind == SealKind::encrypted) {
            crypto_aead_xchacha20poly1305_ietf_encrypt(raw(stored), nullptr, raw(content.data()), content.size(),
                                                       raw(preamble.data()), preamble.size(), nullptr,
                                                       nonce_of(envelope, part).data(), encryption_key_.data());
        } else {
            copy_bytes(stored, content.data(), content.size());
            store_unaligned(stored + content.size(), sign(preamble, part, content));
        }
        const ByteView summed{stored, content.size() + Envelope::tag_size};
        store_unaligned(stored + summed.size(), checksum(summed));
    }

    /// Appends the content to `save`. `sealed` must be long enough.
    Result<void> open_part(const Envelope& envelope, Part part, ByteView sealed, Bytes& save) const {
        const ByteView preamble = sealed.first(Envelope::size);
        ByteReader in{sealed};
        in.bytes(part == Part::header ? Envelope::size : envelope.body_offset());
        const ByteView content = in.bytes(part == Part::header ? envelope.header_size : envelope.body_size);
        const auto tag = in.get<Tag>();
        if (const ByteView summed = in.since(content.data()); checksum(summed) != in.get<std::uint64_t>()) {
            return seal_fails_checksum();
        }
        save.insert(save.end(), content.begin(), content.end());
        unsigned char* const copy = raw(save.data() + (save.size() - content.size()));
        const int status =
            envelope.kind == SealKind::encrypted
                ? crypto_aead_xchacha20poly1305_ietf_decrypt_detached(
                      copy, nullptr, raw(content.data()), content.size(), tag.data(), raw(preamble.data()),
                      preamble.size(), nonce_of(envelope, part).data(), encryption_key_.data())
                : crypto_verify_16(tag.data(), sign(preamble, part, content).data());
        if (status != 0) {
            return Error{ErrorCode::wrong_key, "the sealed save was edited: its seal does not match"};
        }
        return {};
    }

    /// Opens the parts up to `last`.
    Result<Bytes> open(ByteView sealed, Part last) const {
        if (!is_sealed(sealed)) {
            return has_damaged_header(sealed, {})
                       ? Error{ErrorCode::damaged, "the save is damaged: it is neither sealed nor a scene"}
                       : Error{ErrorCode::wrong_key, "the save is not sealed"};
        }
        const Result<Envelope> envelope = Envelope::decode(sealed);
        if (!envelope) {
            return envelope.error();
        }
        if (envelope->key_id != key_id_) {
            return sealed_with_another_key();
        }
        const std::uint64_t end = last == Part::header ? envelope->body_offset() : envelope->file_size();
        if (sealed.size() < end) {
            return seal_cut_short();
        }
        if (sealed.size() > end && last == Part::body) {
            return Error{ErrorCode::damaged,
                         concat("the sealed save has ", sealed.size() - end, " bytes after its end")};
        }
        Bytes save;
        save.reserve(static_cast<std::size_t>(end));
        Result<void> opened = open_part(*envelope, Part::header, sealed, save);
        if (opened && last == Part::body) {
            opened = open_part(*envelope, Part::body, sealed, save);
        }
        return opened ? Result<Bytes>{std::move(save)} : opened.error();
    }

    SealKind kind_;
    SealKey::Array signing_key_;
    SealKey::Array encryption_key_;
    KeyId key_id_;
};

} // namespace

std::shared_ptr<const Sealer> make_sealer(const SealKey& key, const SealOptions& options) {
    start_sodium();
    return std::make_shared<SodiumSealer>(key, options.encrypt ? SealKind::encrypted : SealKind::signed_only);
}

} // namespace keepsake
