#include "content.hpp"
#include "git.hpp"
#include "version_control.hpp"

#include <keepsake/text.hpp>

#include <algorithm>

namespace cli {
namespace {

template <class Content>
ks::Result<ks::Bytes> as_json_text(ks::ByteView bytes) {
    Content content;
    if (const ks::Result<ks::DecodeReport> decoded = ks::decode(bytes, content); !decoded) {
        return decoded.error();
    }
    ks::Bytes text;
    const ks::Result<ks::SaveReport> encoded = ks::encode(content, text, {.format = ks::Format::json, .pretty = true});
    return encoded ? ks::Result<ks::Bytes>{std::move(text)} : encoded.error();
}

bool is_binary_byte(char c) {
    return static_cast<unsigned char>(c) < ' ' && c != '\t' && c != '\n' && c != '\r';
}

} // namespace

// Git gives up the whole log or blame at the first revision for which this fails, so only an I/O error does.
Exit run(const GitText& command) {
    const ks::Result<ks::Bytes> stored = is_absent_side(command.file) ? ks::Bytes{} : read_as_is(command.file);
    if (!stored && stored.error().code != ks::ErrorCode::limit_exceeded) {
        return fail(stored.error());
    }
    const ks::Result<ks::Bytes> save = unseal_input("the file", stored);
    ks::Result<ks::Bytes> text = save ? as_json_text<ks::Snapshot>(*save) : save;
    if (!text && save && is_delta(*save, text.error())) {
        text = as_json_text<ks::Delta>(*save);
    }
    if (text) {
        return print(*text);
    }
    if (stored && std::ranges::none_of(ks::ByteView{*stored}.text(), is_binary_byte)) {
        return print(*stored);
    }
    return print("not a valid save: " + ks::printable(text.error().message) + "\n");
}

} // namespace cli
