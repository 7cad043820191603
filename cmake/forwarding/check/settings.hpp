#pragma once

#include "check/verdict/finding.hpp"
#include "check/verdict/settings.hpp"
