#pragma once

#include "format/decoded.hpp"
#include "format/delta/value_view.hpp"

#include <memory>

namespace keepsake::detail {

/// A delta in JSON or MessagePack whose syntax has been checked. Its long lists stay in the input, and are read entry
/// by entry. That takes a second pass, because what the entries mean depends on `keepsake`, which comes last.
class DeltaDocument {
public:
    /// Null after an error. `source` has the format, and gets its locator. The input must outlive the document.
    [[nodiscard]] static std::unique_ptr<DeltaDocument> open(ByteView input, Decoded& source, Problems& problems);

    DeltaDocument() = default;
    DeltaDocument(const DeltaDocument&) = delete;
    DeltaDocument& operator=(const DeltaDocument&) = delete;
    virtual ~DeltaDocument() = default;

    /// The document, with the lists that stay in the input empty.
    [[nodiscard]] virtual const Value& head() const noexcept = 0;
    /// Visits the entries of such a list until `visit` returns false. A view lasts for its call.
    virtual void read_list(std::string_view key, FunctionRef<bool(ValueView)> visit) = 0;
};

} // namespace keepsake::detail
