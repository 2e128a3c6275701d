// As Qt's headers define them.
// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#define slots
#define signals public
#define emit
#define foreach(variable, container) for (variable : container)
#define forever for (;;)
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

#include "every_header.hpp"

#if !defined(slots) || !defined(signals) || !defined(emit) || !defined(foreach) || !defined(forever)
#error "A header took one of Qt's macros from the game."
#endif

int main() {
    keepsake::SaveSlots saves{keepsake::MemoryStorage{}};
    keepsake::InspectorOptions options;
    options.set_slots(&saves);
#undef slots
    return options.slots == &saves ? 0 : 1;
}
