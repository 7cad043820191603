#pragma once

#include "io/table/layout.hpp"
