#pragma once

#include "check/claims/grid.hpp"
#include "check/verdict/finding.hpp"
