#pragma once

#include "check/search/falsify.hpp"
