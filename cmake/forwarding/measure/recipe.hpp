#pragma once

#include "measure/table/recipe.hpp"
