# Doxygen's input filter. It gives a stock comment to members whose contract is the language's own, unless they have
# one, so that the headers need not. Line numbers stay as they are.

function stock(line,    name) {
    sub(/^ +(virtual |constexpr )?/, "", line)
    if (line ~ /^friend .* operator(==|<=>)\(.*= default;/) return "Compares member by member."
    if (line ~ /^~[A-Z]/) return "Frees what it owns."
    if (!match(line, /^[A-Z][A-Za-z0-9]*/)) return ""
    name = substr(line, 1, RLENGTH)
    line = substr(line, RLENGTH + 1)
    if (line ~ /^\(\)( noexcept)? = default;/) return "The default state."
    sub(/^& operator=/, "", line)
    if (line ~ "^\\(const " name "&( [a-z_]+)?\\)") return line ~ /= delete/ ? "It cannot be copied." : "Copies."
    if (line ~ "^\\(" name "&&( [a-z_]+)?\\)") {
        return line ~ /= delete/ ? "It cannot be moved." : "Moves. Afterwards, only assign to the source or destroy it."
    }
    return ""
}

{
    comment = previous ~ /^ *\/\/\// || $0 !~ /^ / ? "" : stock($0)
    print (comment == "" ? "" : "/** " comment " */") $0
    previous = $0
}
