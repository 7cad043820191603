#pragma once

#include "io/table/table.hpp"
