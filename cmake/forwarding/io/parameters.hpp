#pragma once

#include "base/parameters.hpp"
