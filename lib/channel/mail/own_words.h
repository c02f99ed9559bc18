// What the sender of a message wrote, apart from what their program quoted and signed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ldv::channel::mail {

// Without quotations, styles and scripts. `html` is UTF-8.
std::string text_of_html(const std::string& html);
// Undoes format=flowed (RFC 3676).
std::string join_flowed_lines(std::string_view text, bool delete_space);
// Trimmed, and none of them empty. A message of `our_address` that follows unquoted is left out.
std::vector<std::string> own_lines(std::string_view text, std::string_view our_address);

}  // namespace ldv::channel::mail
