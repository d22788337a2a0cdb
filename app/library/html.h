#pragma once

#include <string>

// Pages that need no other file, and run no script.
namespace voxscope {

/// All that comes before a page's content. `style` is added to the shared one.
std::string page_start(std::string_view title, std::string_view style);

/// Anyone's words, as text within an element or an attribute.
std::string escaped(std::string_view words);

std::string base64(std::string_view bytes);

}  // namespace voxscope
