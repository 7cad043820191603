#pragma once

#include "base/progress.hpp"
