// Rewrites the ways in which documents hold records as one: lists of objects with named fields.
#pragma once

#include "format/document.h"

namespace ldv::camera {

// Undoes KML's folders, lists of addresses or of key-value pairs, and rows that are arrays.
format::Node reshape(format::Node root);

}  // namespace ldv::camera
