#pragma once

#include "sim/table/population.hpp"
