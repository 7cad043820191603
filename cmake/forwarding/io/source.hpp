#pragma once

#include "base/source.hpp"
