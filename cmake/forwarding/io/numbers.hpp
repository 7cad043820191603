#pragma once

#include "base/numbers.hpp"
