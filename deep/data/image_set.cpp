#include "deep/data/image_set.hpp"
