#pragma once

#include "cells.hpp"

#include <string>

namespace editor {

/// A coordinate, as the view shows it.
std::string number_text(double number);
/// Draws the text, unless something is in its way.
bool text_if_free(Cells& cells, ImVec2 at, ImU32 ink, const std::string& text);
/// The lines of the view, and their numbers.
void draw_grid(const Camera& camera, Cells& cells);

} // namespace editor
