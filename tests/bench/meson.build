executable('still-terms', 'still_terms.cpp', dependencies: vision_dep, build_by_default: false)
