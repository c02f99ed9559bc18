// Identifiers as people read them.
#pragma once

#include <string>
#include <string_view>

namespace ldv::channel::form {

// StationsForMe is "Stations for me", and patient_id "Patient ID". What is no identifier, such as
// a result column that is named by its SQL, stays as it is.
std::string title_of(std::string_view name);

// Whether a person who wrote `words` meant that identifier, or its title.
bool spells(std::string_view words, std::string_view name);

}  // namespace ldv::channel::form
