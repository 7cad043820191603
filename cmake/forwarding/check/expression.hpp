#pragma once

#include "check/language/expression.hpp"
