#pragma once

#include "sim/table/features.hpp"
