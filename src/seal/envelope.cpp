#include "seal/envelope.hpp"

#include "base/byte_io.hpp"
#include "base/checksum.hpp"
#include "base/text.hpp"

#include <keepsake/seal.hpp>

namespace keepsake::detail {
namespace {

constexpr std::uint16_t seal_version = 1;

} // namespace

Error seal_cut_short() {
    return {ErrorCode::damaged, "the sealed save is cut short"};
}

Error seal_fails_checksum() {
    return {ErrorCode::damaged, "the sealed save is damaged or was edited: it fails its checksum"};
}

Bytes Envelope::encode() const {
    Bytes bytes;
    {
        ByteWriter out{bytes};
        out.put_bytes(sealed_magic);
        out.put(seal_version);
        out.put(kind);
        out.put(header_size);
        out.put(body_size);
        out.put(key_id);
        out.put(nonce);
        out.put(checksum(out.since(0)));
    }
    return bytes;
}

Result<Envelope> Envelope::decode(ByteView start) {
    ByteReader in{start};
    in.bytes(sealed_magic.size());
    const auto version = in.get<std::uint16_t>();
    const Envelope envelope{in.get<SealKind>(), in.get<std::uint64_t>(), in.get<std::uint64_t>(), in.get<KeyId>(),
                            in.get<Nonce>()};
    const ByteView summed = in.since(start.data());
    if (in.get<std::uint64_t>() != checksum(summed) || !in.ok()) {
        return in.ok() ? seal_fails_checksum() : seal_cut_short();
    }
    if (version > seal_version) {
        return Error{
            ErrorCode::newer_format,
            concat("seal version ", version, " is newer than this program, which reads up to version ", seal_version)};
    }
    constexpr std::uint64_t beyond_any_file = std::uint64_t{1} << 62; // Sums of sizes below it cannot wrap.
    if (version == 0 || (envelope.kind != SealKind::signed_only && envelope.kind != SealKind::encrypted) ||
        envelope.header_size >= beyond_any_file || envelope.body_size >= beyond_any_file) {
        return Error{ErrorCode::wrong_key, "the sealed save was edited: its preamble is not valid"};
    }
    return envelope;
}

Result<Envelope> Envelope::decode_mended(ByteView start) {
    if (start.size() < size) {
        return seal_cut_short();
    }
    Bytes preamble = to_bytes(start.first(size));
    const ByteView summed{preamble.data(), size - checksum_size};
    for (std::byte& byte : preamble) {
        const std::byte found = byte;
        for (unsigned flips = 0; flips <= UINT8_MAX; ++flips) {
            byte = found ^ static_cast<std::byte>(flips);
            if (checksum(summed) == load_unaligned<std::uint64_t>(preamble.data() + summed.size()) &&
                is_sealed(preamble)) {
                return decode(preamble);
            }
        }
        byte = found;
    }
    return seal_fails_checksum();
}

} // namespace keepsake::detail

keepsake::Result<keepsake::SealOptions> keepsake::seal_options_of(ByteView sealed) {
    if (!is_sealed(sealed)) {
        return Error{ErrorCode::wrong_kind, "the save is not sealed"};
    }
    const Result<detail::Envelope> envelope = detail::Envelope::decode(sealed);
    if (!envelope) {
        return envelope.error();
    }
    return SealOptions{.encrypt = envelope->kind == detail::SealKind::encrypted};
}
