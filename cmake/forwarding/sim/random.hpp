#pragma once

#include "base/random.hpp"
