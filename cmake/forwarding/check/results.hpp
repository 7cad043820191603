#pragma once

#include "check/verdict/results.hpp"
